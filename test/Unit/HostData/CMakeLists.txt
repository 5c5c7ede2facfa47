tile_add_unit_test(HostDataTests
  HostDataTest.cpp

  USES
  TileHostData
)
