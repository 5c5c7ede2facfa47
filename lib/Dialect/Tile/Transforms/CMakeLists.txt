tile_tablegen(tile/Dialect/Tile/Transforms/Passes.td
  tile/Dialect/Tile/Transforms/Passes.h.inc -gen-pass-decls -name Tile)
