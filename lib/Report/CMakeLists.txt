tile_add_library(TileReport MLIR
  Collect.cpp
  Deny.cpp
  Explain.cpp

  USES
  TileAnalysis
  TileExplain
)
