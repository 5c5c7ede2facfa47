tile_add_library(TileLspServerTool MLIR
  DocumentScreen.cpp
  LspServerTool.cpp

  USES
  TileOptTool
  TileToolSupport
)
