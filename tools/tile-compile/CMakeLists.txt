tile_add_executable(tile-compile MLIR tile-compile.cpp USES TileCompileTool)
