tile_add_executable(tile-lsp-server MLIR tile-lsp-server.cpp
  USES TileLspServerTool)
