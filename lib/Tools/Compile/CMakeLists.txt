tile_add_library(TileCompileTool MLIR
  CompileTool.cpp
  Report.cpp

  USES
  TileCompiler
  TileReport
  TileToolSupport
)
