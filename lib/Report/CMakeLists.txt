tile_add_library(TileReport MLIR
  Collect.cpp
  CollectExchanges.cpp
  Deny.cpp
  ElementAccesses.cpp
  Explain.cpp

  USES
  TileAnalysis
  TileExplain
)
