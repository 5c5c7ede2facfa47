tile_tablegen(tile/Dialect/Tile/Transforms/Passes.td
  tile/Dialect/Tile/Transforms/Passes.h.inc -gen-pass-decls -name Tile)

tile_add_library(TileTransforms MLIR
  AssignLayouts/AssignLayouts.cpp
  AssignLayouts/BufferChoices.cpp
  AssignLayouts/BuildGraph.cpp
  AssignLayouts/LayoutGraph.cpp
  AssignLayouts/Relations.cpp
  CheckKernels.cpp
  CheckLifetimes.cpp
  CheckUniformity.cpp
  ExpandConversions.cpp
  PerformanceRemarks.cpp
  SelectCopies.cpp
  SelectDots.cpp
  SharedBudget.cpp
  SliceRoutes.cpp
  TileConverter.cpp
  AccessGraph.cpp
  AllocateShared.cpp
  Conflicts.cpp
  Footprint.cpp
  IndexForm.cpp
  InsertBarriers.cpp
  LowerAsync.cpp
  TokenFlow.cpp

  USES
  TileAnalysis
)
