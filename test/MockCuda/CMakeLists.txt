add_library(TileMockCuda SHARED MockCuda.cpp)
target_include_directories(TileMockCuda INTERFACE .)
set_target_properties(TileMockCuda PROPERTIES OUTPUT_NAME cuda SOVERSION 1
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
set_property(GLOBAL APPEND PROPERTY TILE_TESTED_TARGETS TileMockCuda)
# Like the real driver, it names the types of its C functions otherwise than we do.
if(TILE_SANITIZERS)
  target_compile_options(TileMockCuda PRIVATE -fno-sanitize=function)
endif()
