//===- AsyncPasses.td - Passes that order memory -----------*- tablegen -*-===//

#ifndef TILE_ASYNC_PASSES_TD
#define TILE_ASYNC_PASSES_TD

include "mlir/Pass/PassBase.td"

def LowerAsyncPass : Pass<"tile-lower-async"> {
  let summary = "Turns tokens into groups and mbarriers";
  let dependentDialects = ["::tile::TileDialect"];
}

def AllocateSharedPass : Pass<"tile-allocate-shared"> {
  let summary = "Gives each buffer its bytes";
  let dependentDialects = ["::tile::TileDialect"];
}

def InsertBarriersPass : Pass<"tile-insert-barriers"> {
  let summary = "Inserts the barriers and proxy fences that program order needs";
  let dependentDialects = ["::tile::TileDialect"];
}

#endif // TILE_ASYNC_PASSES_TD
