tile_add_unit_test(CuteTests
  CuteTest.cpp

  USES
  TileLayout
)
