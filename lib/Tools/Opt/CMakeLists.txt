tile_add_library(TileOptTool MLIR
  OptTool.cpp

  USES
  TileCompiler
  TileToolSupport
)
