cmake_minimum_required(VERSION 3.25)
project(TileLayout VERSION 0.1.0 LANGUAGES C CXX)

option(TILE_WERROR "Treat compiler warnings as errors" OFF)
option(TILE_UNITY_BUILD "Compile sources in batches, for a quick first build" OFF)
option(TILE_BUILD_TESTS "Build the unit tests and the check-tile target" ON)
set(TILE_SANITIZERS "" CACHE STRING "What to pass to -fsanitize")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

find_package(MLIR 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22/lib/cmake/mlir)
find_package(Threads REQUIRED)

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(AddTile)

add_subdirectory(lib)
add_subdirectory(tools)

# What a user needs: so far, all that the tests would run is the product.
get_property(product GLOBAL PROPERTY TILE_TESTED_TARGETS)
add_custom_target(tile-tools DEPENDS ${product})

include(InstallTile)

if(TILE_BUILD_TESTS)
  add_subdirectory(test)
endif()
