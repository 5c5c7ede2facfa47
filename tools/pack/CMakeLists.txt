# The self-contained build that scripts/pack ships: one library with its own
# copy of LLVM and MLIR, and a launcher for each tool. It links the objects of
# the ordinary build, so it costs one link.
set(pack ${PROJECT_BINARY_DIR}/pack/tilelayout)
set(tools Compile Fuzz Layout LspServer Opt Run)

# MLIR's CMake targets lead to its shared library, so name the archives by path.
file(GLOB mlir_archives ${LLVM_LIBRARY_DIR}/libMLIR*.a)
execute_process(COMMAND ${LLVM_TOOLS_BINARY_DIR}/llvm-config --link-static
    --libfiles bitwriter frontendopenmp irreader linker nvptx passes supportlsp
  OUTPUT_VARIABLE llvm_archives)
separate_arguments(llvm_archives UNIX_COMMAND "${llvm_archives}")

set(api TileCAPIRuntime TilePythonBridge)
foreach(tool IN LISTS tools)
  list(APPEND api Tile${tool}Tool)
  string(REGEX REPLACE "[A-Z]" "-\\0" name ${tool})
  string(TOLOWER tile${name} name)
  add_executable(packed-${name} EXCLUDE_FROM_ALL Launcher.cpp)
  target_compile_definitions(packed-${name} PRIVATE
    TILE_TOOL_ENTRY=run${tool}Tool)
  target_link_libraries(packed-${name} PRIVATE TileLayoutPacked)
  target_link_options(packed-${name} PRIVATE -s LINKER:--as-needed)
  set_target_properties(packed-${name} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}
    BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH $ORIGIN/../lib)
  # With the tool's own OUTPUT_NAME, `ninja tile-opt` would mean the launcher.
  add_custom_command(OUTPUT ${pack}/bin/${name} DEPENDS packed-${name}
    COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_FILE:packed-${name}>
      ${pack}/bin/${name})
  list(APPEND launchers ${pack}/bin/${name})
endforeach()
add_custom_target(tile-pack-tools DEPENDS ${launchers})
add_custom_target(tile-pack DEPENDS tile-pack-tools
  COMMAND ${PROJECT_SOURCE_DIR}/scripts/build-python ${pack})

tile_add_c_library(TileLayoutPacked API ${api}
  UPSTREAM ${mlir_archives} ${llvm_archives})
target_link_libraries(TileLayoutPacked PRIVATE z zstd)
# The Python package keys its cache on the build id.
target_link_options(TileLayoutPacked PRIVATE LINKER:--build-id=sha1 -s -static-libgcc
  -static-libstdc++ LINKER:-z,pack-relative-relocs)
set_target_properties(TileLayoutPacked PROPERTIES OUTPUT_NAME TileLayout
  LIBRARY_OUTPUT_DIRECTORY ${pack}/lib EXCLUDE_FROM_ALL ON SKIP_BUILD_RPATH ON
  LINK_LIBRARY_OVERRIDE_TileCompileTool WHOLE_ARCHIVE
  LINK_LIBRARY_OVERRIDE_TileOptTool WHOLE_ARCHIVE)
