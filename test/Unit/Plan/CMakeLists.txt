tile_add_unit_test(PlanTests
  AccessTest.cpp

  USES
  TilePlan
)
