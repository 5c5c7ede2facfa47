tile_add_library(TileFuzzTool
  FuzzTool.cpp
  Workers.cpp

  USES
  TileFuzz
  TileToolSupport
)
