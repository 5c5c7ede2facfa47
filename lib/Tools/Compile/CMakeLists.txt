tile_add_library(TileCompileTool MLIR
  CompileTool.cpp

  USES
  TileCompiler
  TileToolSupport
)
