tile_add_library(TileHardware
  Target.cpp

  USES
  TileLayout
)
