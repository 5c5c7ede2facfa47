tile_add_library(TilePlan
  Copy.cpp
  Dot.cpp
  GlobalAccess.cpp
  Instructions.cpp
  SharedAccess.cpp
  SharedView.cpp
  Slice.cpp
  SliceRepair.cpp
  Tma.cpp

  USES
  TileHardware
)
