//===- LayoutPasses.td - Passes that choose ----------------*- tablegen -*-===//

#ifndef TILE_LAYOUT_PASSES_TD
#define TILE_LAYOUT_PASSES_TD

include "mlir/Pass/PassBase.td"

def CheckKernelsPass : Pass<"tile-check-kernels"> {
  let summary = "Checks the rules that span more than one op";
  let dependentDialects = ["::tile::TileDialect"];
}

def SelectDotsPass : Pass<"tile-select-dots"> {
  let summary = "Chooses the instruction of each dot";
  let dependentDialects = ["::tile::TileDialect"];
}

def SelectCopiesPass : Pass<"tile-select-copies"> {
  let summary = "Chooses TMA, cp.async or plain accesses for each copy";
  let dependentDialects = ["::tile::TileDialect"];
}

def AssignLayoutsPass : Pass<"tile-assign-layouts"> {
  let summary = "Chooses every layout that is left out";
  let dependentDialects = ["::tile::TileDialect"];
}

def ExpandConversionsPass : Pass<"tile-expand-conversions"> {
  let summary = "Makes data movement and its scratch explicit";
  let dependentDialects = ["::tile::TileDialect"];
}

#endif // TILE_LAYOUT_PASSES_TD
