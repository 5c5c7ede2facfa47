# A compiler outside TileLayout's tree. See docs/embedding.md.
cmake_minimum_required(VERSION 3.25)
project(Demo LANGUAGES C CXX)

find_package(TileLayout REQUIRED CONFIG)
add_executable(demo-compile Compiler.cpp Demo.cpp)
target_link_libraries(demo-compile PRIVATE TileLayout::Compiler)

list(APPEND CMAKE_MODULE_PATH ${LLVM_CMAKE_DIR} ${MLIR_CMAKE_DIR})
include(TableGen)
include(AddLLVM)
include(AddMLIR)
include_directories(SYSTEM ${MLIR_INCLUDE_DIRS} ${TileLayout_INCLUDE_DIRS}
  ${PROJECT_BINARY_DIR})
set(LLVM_TARGET_DEFINITIONS Demo.td)
foreach(part IN ITEMS dialect attrdef op)
  mlir_tablegen(Demo.${part}.h.inc -gen-${part}-decls -dialect=demo)
  mlir_tablegen(Demo.${part}.cpp.inc -gen-${part}-defs -dialect=demo)
endforeach()
add_public_tablegen_target(DemoGenerated)
add_dependencies(demo-compile DemoGenerated)

set(DEMO_TARGET sm_80 CACHE STRING "The GPU to compile for")
add_custom_command(OUTPUT kernel.h kernel.mlir kernel.tile
  COMMAND demo-compile ${DEMO_TARGET} DEPENDS demo-compile)
add_custom_target(demo-kernel ALL DEPENDS kernel.h)

# The launchers need neither MLIR nor LLVM.
find_package(CUDAToolkit QUIET)
if(TARGET CUDA::cuda_driver)
  add_executable(launch-with-driver launch_with_driver.c)
  add_dependencies(launch-with-driver demo-kernel)
  target_link_libraries(launch-with-driver PRIVATE CUDA::cuda_driver)

  add_executable(launch-with-runtime launch_with_runtime.c)
  target_link_libraries(launch-with-runtime PRIVATE TileLayout::Runtime
    CUDA::cuda_driver)
else()
  message(STATUS "Without the CUDA Toolkit the launchers are left out")
endif()
