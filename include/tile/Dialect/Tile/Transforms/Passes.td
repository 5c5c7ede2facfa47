//===- Passes.td - Passes on the tile dialect --------------*- tablegen -*-===//

#ifndef TILE_PASSES_TD
#define TILE_PASSES_TD

include "tile/Dialect/Tile/Transforms/AsyncPasses.td"
include "tile/Dialect/Tile/Transforms/LayoutPasses.td"
include "tile/Dialect/Tile/Transforms/PipelinePasses.td"
include "tile/Dialect/Tile/Transforms/PrintPasses.td"
include "tile/Dialect/Tile/Transforms/SetupPasses.td"
include "tile/Dialect/Tile/Transforms/SlicePasses.td"

#endif // TILE_PASSES_TD
