tile_add_library(TileExecution MLIR
  HiddenFaults.cpp
  RunOnGpu.cpp
  RunOnHost.cpp
  Values.cpp

  USES
  TileCompiler
  TileHostData
  TileInterpreter
  TileSim
)
