tile_add_unit_test(HardwareTests
  WavefrontsTest.cpp

  USES
  TileHardware
)
