# cuda.h and the mock declare the same functions differently.
set_property(SOURCE CudaHeaderTest.cpp PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)

tile_add_unit_test(RuntimeTests
  CudaHeaderTest.cpp
  GpuTest.cpp
  LaunchTest.cpp
  ManifestTest.cpp

  USES
  TileCAPIRuntime
  TileMockCuda
)
target_include_directories(RuntimeTests PRIVATE ${PROJECT_SOURCE_DIR}/lib/Runtime)
# The mock must win over a real driver on LD_LIBRARY_PATH.
target_link_options(RuntimeTests PRIVATE LINKER:--disable-new-dtags)

find_package(CUDAToolkit 13 QUIET)
if(CUDAToolkit_FOUND)
  target_include_directories(RuntimeTests SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
endif()
