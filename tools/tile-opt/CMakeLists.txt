tile_add_executable(tile-opt MLIR tile-opt.cpp USES TileOptTool)
