find_package(Python3 REQUIRED COMPONENTS Interpreter)

add_subdirectory(Embedding)
add_subdirectory(MockCuda)
add_subdirectory(Parsers)
add_subdirectory(Unit)

configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
get_property(tested_targets GLOBAL PROPERTY TILE_TESTED_TARGETS)
add_custom_target(check-tile
  COMMAND ${LLVM_TOOLS_BINARY_DIR}/lit -sv ${CMAKE_CURRENT_BINARY_DIR}
    ${CMAKE_CURRENT_BINARY_DIR}/Unit
  DEPENDS ${tested_targets} tile-pack USES_TERMINAL)
