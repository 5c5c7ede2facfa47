tile_add_unit_test(PlanTests
  AccessTest.cpp
  TmaTest.cpp

  USES
  TilePlan
)
