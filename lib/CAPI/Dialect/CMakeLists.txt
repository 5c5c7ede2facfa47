tile_add_library(TileCAPIDialect MLIR
  Dialect.cpp

  USES
  TileCompiler
)
set_property(GLOBAL APPEND PROPERTY TILE_TESTED_TARGETS TileCAPIDialect)
