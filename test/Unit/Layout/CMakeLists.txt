tile_add_unit_test(LayoutTests
  AlgebraTest.cpp
  KindsTest.cpp

  USES
  TileLayout
)
