tile_add_library(TileAnalysis MLIR
  Facts.cpp
  ForeignLayouts.cpp
  HostView.cpp
  KernelAnalysis.cpp
  Masks.cpp
  OpPlans.cpp
  PerThreadOps.cpp
  WgmmaPlans.cpp
  TmaPlans.cpp

  USES
  TileDialect
  TilePlan
  TileRuntime
)
