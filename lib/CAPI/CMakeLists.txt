tile_add_library(TileCAPIRuntime
  Runtime.cpp

  USES
  TileRuntime
)

# tile_add_c_library(<name> API <libraries>... UPSTREAM <archives>...)
# A shared library that holds its own copy of LLVM and exports only our C API,
# so that it can share a process with another LLVM, such as Triton's.
function(tile_add_c_library name)
  cmake_parse_arguments(ARG "" "" "API;UPSTREAM" ${ARGN})
  add_library(${name} SHARED ${PROJECT_BINARY_DIR}/Empty.cpp)
  set(exports ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/Exports.map)
  target_link_libraries(${name} PRIVATE "$<LINK_LIBRARY:WHOLE_ARCHIVE,${ARG_API}>"
    "$<LINK_GROUP:RESCAN,${ARG_UPSTREAM}>" Threads::Threads ${CMAKE_DL_LIBS})
  target_link_options(${name} PRIVATE
    LINKER:--version-script=${exports},--gc-sections,--as-needed,-z,defs)
  set_target_properties(${name} PROPERTIES LINK_DEPENDS ${exports})
endfunction()

set(support LLVMSupport LLVMDemangle)
list(TRANSFORM support REPLACE .+ ${LLVM_LIBRARY_DIR}/lib\\0.a)
tile_add_c_library(TileRuntimeShared API TileCAPIRuntime UPSTREAM ${support})
set_target_properties(TileRuntimeShared PROPERTIES OUTPUT_NAME TileRuntime)
set_property(GLOBAL APPEND PROPERTY TILE_TESTED_TARGETS TileRuntimeShared)
