tile_add_unit_test(ConversionTests
  ConversionTest.cpp
  SwizzleTest.cpp

  USES
  TilePlan
)
