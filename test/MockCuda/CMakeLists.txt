add_library(TileMockCuda SHARED MockCuda.cpp)
target_include_directories(TileMockCuda INTERFACE .)
set_target_properties(TileMockCuda PROPERTIES OUTPUT_NAME cuda SOVERSION 1
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
set_property(GLOBAL APPEND PROPERTY TILE_TESTED_TARGETS TileMockCuda)
