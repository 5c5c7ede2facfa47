tile_add_library(TileLayoutTool
  Command.cpp
  Cute.cpp
  LayoutTool.cpp
  Plans.cpp
  Show.cpp

  USES
  TileExplain
  TileToolSupport
)
