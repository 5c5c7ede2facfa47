tile_add_library(TileExecution MLIR
  RunOnGpu.cpp
  RunOnHost.cpp
  Values.cpp

  USES
  TileCompiler
  TileHostData
  TileInterpreter
  TileSim
)
