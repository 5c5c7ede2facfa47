tile_add_executable(tile-foreign-opt MLIR Inputs/ForeignOpt.cpp USES TileCompiler)

add_executable(tile-capi-test Inputs/capi.c)
target_link_libraries(tile-capi-test PRIVATE TileCAPIDialect
  ${LLVM_LIBRARY_DIR}/libMLIRCAPIIR.a MLIR LLVM)
set_property(GLOBAL APPEND PROPERTY TILE_TESTED_TARGETS tile-capi-test)

set_target_properties(tile-foreign-opt tile-capi-test PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
