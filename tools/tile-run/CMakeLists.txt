tile_add_executable(tile-run MLIR tile-run.cpp USES TileRunTool)
