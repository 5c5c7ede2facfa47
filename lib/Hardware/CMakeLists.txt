tile_add_library(TileHardware
  Target.cpp
  Wavefronts.cpp

  USES
  TileLayout
)
