find_package(GTest REQUIRED)

# tile_add_unit_test(<name> [MLIR] <sources>... [USES <libraries>...])
function(tile_add_unit_test name)
  tile_add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE GTest::gtest_main)
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/test/Unit)
  set_target_properties(${name} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test/Unit)
endfunction()

configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)

add_subdirectory(Conversion)
add_subdirectory(Cute)
add_subdirectory(Hardware)
add_subdirectory(HostData)
add_subdirectory(Layout)
add_subdirectory(Runtime)
add_subdirectory(Slice)
add_subdirectory(Search)
add_subdirectory(Sim)
add_subdirectory(Plan)
