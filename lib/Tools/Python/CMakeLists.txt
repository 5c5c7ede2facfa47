tile_add_library(TilePythonBridge MLIR
  Calls.cpp
  Layouts.cpp
  Program.cpp
  Site.cpp
  Values.cpp

  USES
  TileCompileTool
  TileExecution
  TileExplain
)
