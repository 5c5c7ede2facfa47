tile_add_library(TileRuntime
  CheckLaunch.cpp
  CompiledKernel.cpp
  ElementType.cpp
  Launch.cpp
  Manifest.cpp
  ManifestJSON.cpp
)
