tile_tablegen(tile/Dialect/Tile/Transforms/Passes.td
  tile/Dialect/Tile/Transforms/Passes.h.inc -gen-pass-decls -name Tile)

tile_add_library(TileTransforms MLIR
  AccessCost.cpp
  AssignLayouts/AssignLayouts.cpp
  AssignLayouts/BufferChoices.cpp
  AssignLayouts/BuildGraph.cpp
  AssignLayouts/LayoutGraph.cpp
  AssignLayouts/Relations.cpp
  AssignLayouts/ShapeRelations.cpp
  CheckKernels.cpp
  CheckLifetimes.cpp
  CheckUniformity.cpp
  DecomposeOps.cpp
  ExpandConversions.cpp
  ExpandPrints.cpp
  PerformanceRemarks.cpp
  LegalizeSlices.cpp
  RemoveConversions/BorderCosts.cpp
  RemoveConversions/Links.cpp
  RemoveConversions/RemoveConversions.cpp
  RemoveConversions/TileGroups.cpp
  RetargetWarps.cpp
  Slicing.cpp
  SplitDot/CutCopies.cpp
  SplitDot/SplitDot.cpp
  SplitDot/TokenBundles.cpp
  SelectCopies.cpp
  SelectDots.cpp
  SetTarget.cpp
  SharedBudget.cpp
  SimplifyKernels.cpp
  SliceRoutes.cpp
  TileConverter.cpp
  Synchronisation/AccessGraph.cpp
  Synchronisation/AllocateShared.cpp
  Synchronisation/Conflicts.cpp
  Synchronisation/Footprint.cpp
  Synchronisation/IndexForm.cpp
  Synchronisation/InsertBarriers.cpp
  Synchronisation/LowerAsync.cpp
  Synchronisation/TokenFlow.cpp

  USES
  TileAnalysis
)
