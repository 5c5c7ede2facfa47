tile_add_library(TileRunTool MLIR
  Arguments.cpp
  Options.cpp
  RunTool.cpp
  Statistics.cpp

  USES
  TileExecution
  TileToolSupport
)
