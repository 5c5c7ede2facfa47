tile_add_library(TileRuntime
  CheckLaunch.cpp
  CompiledKernel.cpp
  CudaDriver.cpp
  ElementType.cpp
  Gpu.cpp
  GpuKernel.cpp
  Launch.cpp
  Manifest.cpp
  ManifestJSON.cpp
  TensorMapCache.cpp

  USES
  ${CMAKE_DL_LIBS}
)
