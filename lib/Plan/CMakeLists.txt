tile_add_library(TilePlan
  Candidates.cpp
  Copy.cpp
  Dot.cpp
  GlobalAccess.cpp
  Instructions.cpp
  Search.cpp
  SharedAccess.cpp
  SharedView.cpp
  Slice.cpp
  SliceRepair.cpp
  Tma.cpp

  USES
  TileHardware
)
