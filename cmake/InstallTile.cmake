# What `cmake --install` writes. Every header and target name here is public
# for ever; docs/embedding.md lists them.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(public_headers
  tile-c/Dialect.h
  tile-c/Runtime.h
  tile/Compiler/CompileKernel.h
  tile/Compiler/Pipeline.h
  tile/Compiler/Registration.h
  tile/Conversion/TileToNVVM/ForeignOps.h
  tile/Conversion/TileToNVVM/Passes.h
  tile/Conversion/ToTile/Passes.h
  tile/Dialect/Tile/IR/Kernel.h
  tile/Dialect/Tile/IR/Layouts.h
  tile/Dialect/Tile/IR/TileAttrs.h
  tile/Dialect/Tile/IR/TileDialect.h
  tile/Dialect/Tile/IR/TileInterfaces.h
  tile/Dialect/Tile/IR/TileInterfaces.td
  tile/Dialect/Tile/IR/TileOps.h
  tile/Dialect/Tile/Transforms/Passes.h
  tile/Layout/BitMatrix.h
  tile/Layout/CuteAlgebra.h
  tile/Layout/CuteConversion.h
  tile/Layout/CuteLayout.h
  tile/Layout/CuteText.h
  tile/Layout/LayoutSpec.h
  tile/Layout/LayoutText.h
  tile/Layout/SharedLayout.h
  tile/Layout/ThreadLayout.h
  tile/Layout/TileShape.h
  tile/Runtime/CompiledKernel.h
  tile/Runtime/Manifest.h
  tile/Support/LLVM.h
)
foreach(header IN LISTS public_headers)
  file(STRINGS ${PROJECT_SOURCE_DIR}/include/${header} generated
    REGEX "^#include \"tile/.*\\.inc\"")
  list(TRANSFORM generated REPLACE "#include \"(.*)\""
    ${PROJECT_BINARY_DIR}/include/\\1)
  cmake_path(GET header PARENT_PATH folder)
  install(FILES ${PROJECT_SOURCE_DIR}/include/${header} ${generated}
    DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/${folder})
endforeach()

# Installs the static library `target` and those that it uses. They are private
# unless they have been given an EXPORT_NAME.
function(tile_install_library target)
  if(NOT TARGET ${target})
    return()
  endif()
  get_target_property(is_imported ${target} IMPORTED)
  get_target_property(is_installed ${target} TILE_IS_INSTALLED)
  if(is_imported OR is_installed)
    return()
  endif()
  set_target_properties(${target} PROPERTIES TILE_IS_INSTALLED ON)
  get_target_property(name ${target} EXPORT_NAME)
  if(NOT name)
    set_target_properties(${target} PROPERTIES EXPORT_NAME Private_${target})
  endif()
  install(TARGETS ${target} EXPORT TileLayoutTargets
    ARCHIVE DESTINATION ${CMAKE_INSTALL_LIBDIR}/TileLayout
    INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  get_target_property(uses ${target} LINK_LIBRARIES)
  foreach(used IN LISTS uses)
    tile_install_library(${used})
  endforeach()
endfunction()

set_target_properties(TileCAPIDialect PROPERTIES EXPORT_NAME CAPI)
set_target_properties(TileCompiler PROPERTIES EXPORT_NAME Compiler)
set_target_properties(TileDialect PROPERTIES EXPORT_NAME Dialect)
set_target_properties(TileLayout PROPERTIES EXPORT_NAME Layout)
set_target_properties(TileRuntimeShared PROPERTIES EXPORT_NAME Runtime)
tile_install_library(TileCAPIDialect)
install(TARGETS TileRuntimeShared EXPORT TileLayoutTargets
  INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})

# The tools find MLIR where they were linked with it, wherever the prefix moves.
file(GLOB tools RELATIVE ${PROJECT_SOURCE_DIR}/tools
  ${PROJECT_SOURCE_DIR}/tools/tile-*)
set_target_properties(${tools} TilePlugin PROPERTIES
  INSTALL_RPATH_USE_LINK_PATH ON)
set_target_properties(TilePlugin PROPERTIES EXPORT_NAME Plugin)
install(TARGETS ${tools} TilePlugin EXPORT TileLayoutTargets
  LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})

set(package ${CMAKE_INSTALL_LIBDIR}/cmake/TileLayout)
install(EXPORT TileLayoutTargets NAMESPACE TileLayout:: DESTINATION ${package})
configure_package_config_file(cmake/TileLayoutConfig.cmake.in
  package/TileLayoutConfig.cmake INSTALL_DESTINATION ${package}
  PATH_VARS CMAKE_INSTALL_INCLUDEDIR NO_SET_AND_CHECK_MACRO)
write_basic_package_version_file(package/TileLayoutConfigVersion.cmake
  COMPATIBILITY AnyNewerVersion)
install(DIRECTORY ${PROJECT_BINARY_DIR}/package/ DESTINATION ${package})
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR})
