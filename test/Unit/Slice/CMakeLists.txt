tile_add_unit_test(SliceTests
  SliceTest.cpp

  USES
  TilePlan
)
