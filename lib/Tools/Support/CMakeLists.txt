tile_add_library(TileToolSupport
  CommandLine.cpp
  Input.cpp
  Output.cpp
)
target_compile_definitions(TileToolSupport PRIVATE
  TILE_VERSION="${PROJECT_VERSION}")
