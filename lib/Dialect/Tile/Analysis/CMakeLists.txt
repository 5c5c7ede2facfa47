tile_add_library(TileAnalysis MLIR
  Facts.cpp
  HostView.cpp
  KernelAnalysis.cpp
  OpPlans.cpp

  USES
  TileDialect
  TilePlan
  TileRuntime
)
