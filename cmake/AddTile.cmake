# How this project's libraries, tools and generated files are declared.

# Without a build type the code is optimised and keeps its assertions. -O1
# builds much faster than -O2; a library with hot loops asks for more.
add_compile_options($<$<CONFIG:>:-O1> -fno-exceptions -ffunction-sections
  -fdata-sections -fno-semantic-interposition -fvisibility-inlines-hidden
  -Wall -Wextra -Wno-unused-parameter -Wno-missing-field-initializers
  $<$<BOOL:${TILE_WERROR}>:-Werror>)
if(CMAKE_CXX_COMPILER_ID MATCHES Clang)
  # A time stamp in a precompiled header would defeat ccache, and so would the
  # header's absolute path, which CMake passes along without need.
  add_compile_options("SHELL:-Xclang -fno-pch-timestamp")
  set(CMAKE_CXX_COMPILE_OPTIONS_USE_PCH -Xclang -include-pch -Xclang <PCH_FILE>)
endif()
if(TILE_SANITIZERS)
  add_compile_options(-fsanitize=${TILE_SANITIZERS} -fno-sanitize-recover=all
    -fno-omit-frame-pointer -gline-tables-only -D_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=${TILE_SANITIZERS})
endif()
# One shared runtime serves the tools, the plugin and the Python package.
# libFuzzer needs the static one.
if(TILE_SANITIZERS MATCHES address AND NOT TILE_SANITIZERS MATCHES fuzzer)
  execute_process(COMMAND ${CMAKE_CXX_COMPILER}
      -print-file-name=libclang_rt.asan-${CMAKE_SYSTEM_PROCESSOR}.so
    OUTPUT_VARIABLE TILE_ASAN_RUNTIME OUTPUT_STRIP_TRAILING_WHITESPACE)
  cmake_path(GET TILE_ASAN_RUNTIME PARENT_PATH runtime_folder)
  add_link_options(-shared-libsan LINKER:-rpath,${runtime_folder})
endif()
include_directories(${PROJECT_SOURCE_DIR}/include)
include_directories(SYSTEM ${PROJECT_BINARY_DIR}/include ${LLVM_INCLUDE_DIRS}
  ${MLIR_INCLUDE_DIRS})

# Upstream headers are most of the compile time, so each set is parsed once.
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/Empty.cpp CONTENT "")
function(tile_add_precompiled_header name)
  add_library(TilePrecompiled${name} OBJECT ${PROJECT_BINARY_DIR}/Empty.cpp)
  file(STRINGS ${PROJECT_SOURCE_DIR}/cmake/Precompiled${name}.txt headers
    REGEX "^<")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS
    ${PROJECT_SOURCE_DIR}/cmake/Precompiled${name}.txt)
  target_precompile_headers(TilePrecompiled${name} PRIVATE ${headers})
  # The precompiled file holds its own path. With pch_external_checksum ccache
  # hashes this description instead, which is the same in every checkout.
  file(CONFIGURE CONTENT "${LLVM_PACKAGE_VERSION} ${headers}" OUTPUT
    CMakeFiles/TilePrecompiled${name}.dir/cmake_pch.hxx.pch.sum)
endfunction()
tile_add_precompiled_header(LLVM)
tile_add_precompiled_header(MLIR)

add_custom_target(TileGenerated)

# tile_tablegen(<input.td> <output> <mlir-tblgen flags>...)
# Both paths are relative to include/, in the source and the build tree.
function(tile_tablegen input output)
  set(path ${PROJECT_BINARY_DIR}/include/${output})
  cmake_path(GET path PARENT_PATH folder)
  file(MAKE_DIRECTORY ${folder})
  list(TRANSFORM MLIR_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE upstream)
  add_custom_command(OUTPUT ${path} DEPFILE ${path}.d
    COMMAND ${LLVM_TOOLS_BINARY_DIR}/mlir-tblgen ${ARGN} ${upstream}
      -I${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/include/${input}
      --write-if-changed -o ${path} -d ${path}.d
    DEPENDS ${PROJECT_SOURCE_DIR}/include/${input} VERBATIM)
  string(MAKE_C_IDENTIFIER ${output} target)
  add_custom_target(${target} DEPENDS ${path})
  add_dependencies(TileGenerated ${target})
endfunction()

function(tile_use_precompiled_header target uses_mlir)
  if(uses_mlir)
    target_precompile_headers(${target} REUSE_FROM TilePrecompiledMLIR)
    add_dependencies(${target} TileGenerated)
  else()
    target_precompile_headers(${target} REUSE_FROM TilePrecompiledLLVM)
  endif()
endfunction()

# Most of a file's time goes into headers and templates that its neighbours use
# too. This replaces the list `sources` by files that each include a batch. With
# CMake's own UNITY_BUILD their paths are absolute, which defeats ccache. A
# source that already has SKIP_UNITY_BUILD_INCLUSION stays apart.
function(tile_batch_sources name sources)
  list(LENGTH ${sources} count)
  if(NOT TILE_UNITY_BUILD OR count LESS 2)
    return()
  endif()
  math(EXPR num_batches "(${count} + 9) / 10")
  set(index 0)
  set(files)
  foreach(source IN LISTS ${sources})
    get_source_file_property(is_apart ${source} SKIP_UNITY_BUILD_INCLUSION)
    if(is_apart)
      list(APPEND files ${source})
      continue()
    endif()
    math(EXPR batch "${index} * ${num_batches} / ${count}")
    math(EXPR index "${index} + 1")
    cmake_path(ABSOLUTE_PATH source)
    cmake_path(RELATIVE_PATH source BASE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
    string(APPEND text_${batch} "#include \"${source}\"\n")
  endforeach()
  foreach(number RANGE ${batch})
    set(file ${CMAKE_CURRENT_BINARY_DIR}/${name}.${number}.unity.cpp)
    file(CONFIGURE OUTPUT ${file} CONTENT "${text_${number}}")
    list(APPEND files ${file})
  endforeach()
  set(${sources} ${files} PARENT_SCOPE)
endfunction()

# tile_add_library(<name> [MLIR] <sources>... [USES <libraries>...])
# A library names no upstream library, so that the same objects link against
# the shared MLIR and into the self-contained build.
function(tile_add_library name)
  cmake_parse_arguments(ARG "MLIR" "" "USES" ${ARGN})
  tile_batch_sources(${name} ARG_UNPARSED_ARGUMENTS)
  add_library(${name} STATIC ${ARG_UNPARSED_ARGUMENTS})
  target_link_libraries(${name} PUBLIC ${ARG_USES})
  tile_use_precompiled_header(${name} ${ARG_MLIR})
endfunction()

# tile_add_executable(<name> [MLIR] <sources>... [USES <libraries>...])
function(tile_add_executable name)
  cmake_parse_arguments(ARG "MLIR" "" "USES" ${ARGN})
  tile_batch_sources(${name} ARG_UNPARSED_ARGUMENTS)
  add_executable(${name} ${ARG_UNPARSED_ARGUMENTS})
  # Executables take the libraries' flags, to share their precompiled headers.
  set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE OFF)
  target_compile_options(${name} PRIVATE -fPIC)
  target_link_libraries(${name} PRIVATE ${ARG_USES} $<$<BOOL:${ARG_MLIR}>:MLIR>
    LLVM)
  set_property(GLOBAL APPEND PROPERTY TILE_TESTED_TARGETS ${name})
  tile_use_precompiled_header(${name} ${ARG_MLIR})
endfunction()
