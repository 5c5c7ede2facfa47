tile_add_library(TileLspServerTool MLIR
  LspServerTool.cpp

  USES
  TileOptTool
  TileToolSupport
)
