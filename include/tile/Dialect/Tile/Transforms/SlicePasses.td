//===- SlicePasses.td - Passes that cut tiles --------------*- tablegen -*-===//

#ifndef TILE_SLICE_PASSES_TD
#define TILE_SLICE_PASSES_TD

include "mlir/Pass/PassBase.td"

def SplitDotPass : Pass<"tile-split-dot"> {
  let summary = "Cuts dots, and what feeds them, into slices";
  let dependentDialects = ["::tile::TileDialect"];
}

def LegalizeSlicesPass : Pass<"tile-legalize-slices"> {
  let summary = "Reshapes layouts until each slice is a choice of registers";
  let dependentDialects = ["::tile::TileDialect"];
}

def RemoveConversionsPass : Pass<"tile-remove-conversions"> {
  let summary = "Pushes conversions into their producers and consumers";
  let dependentDialects = ["::tile::TileDialect"];
}

def RetargetWarpsPass : Pass<"tile-retarget-warps"> {
  let summary = "Turns each 64-lane warp into two of 32 lanes";
  let dependentDialects = ["::tile::TileDialect"];
}

#endif // TILE_SLICE_PASSES_TD
