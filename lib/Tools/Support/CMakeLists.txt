tile_add_library(TileToolSupport
  CommandLine.cpp
  Output.cpp
)
set_property(SOURCE CommandLine.cpp PROPERTY COMPILE_DEFINITIONS
  TILE_VERSION="${PROJECT_VERSION}")
