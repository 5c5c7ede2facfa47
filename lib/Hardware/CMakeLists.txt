tile_add_library(TileHardware
  Occupancy.cpp
  Target.cpp
  Wavefronts.cpp

  USES
  TileLayout
)
