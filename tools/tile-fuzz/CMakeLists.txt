tile_add_executable(tile-fuzz MLIR tile-fuzz.cpp USES TileFuzzTool)
