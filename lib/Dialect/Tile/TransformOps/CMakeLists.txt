set(ops tile/Dialect/Tile/TransformOps/TileTransformOps)
tile_tablegen(${ops}.td ${ops}.h.inc -gen-op-decls)
tile_tablegen(${ops}.td ${ops}.cpp.inc -gen-op-defs)

tile_add_library(TileTransformOps MLIR
  TileTransformOps.cpp

  USES
  TileTransforms
)
