tile_add_unit_test(HardwareTests
  OccupancyTest.cpp
  WavefrontsTest.cpp

  USES
  TileHardware
)
