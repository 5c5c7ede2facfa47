//===- PrintPasses.td - Passes that prepare prints ---------*- tablegen -*-===//

#ifndef TILE_PRINT_PASSES_TD
#define TILE_PRINT_PASSES_TD

include "mlir/Pass/PassBase.td"

def ExpandPrintsPass : Pass<"tile-expand-prints"> {
  let summary = "Makes each print of a tile a print of a buffer";
  let description = [{
    One thread prints a table, so it must reach every element. A print of a tile
    becomes a fresh buffer, a store of the tile to it, and a print of the
    buffer. Later passes lay that buffer out and place its barriers as they do
    for any other.
  }];
  let dependentDialects = ["::tile::TileDialect"];
}

#endif // TILE_PRINT_PASSES_TD
