if(TARGET TileCompiler AND TARGET TileSim)
  tile_add_executable(tile-run MLIR tile-run.cpp USES TileRunTool)
endif()
