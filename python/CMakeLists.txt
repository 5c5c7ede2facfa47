# The Python package. It is a project of its own, so that one packed build of the
# C++ serves any number of interpreters: only the small extension is built here.
cmake_minimum_required(VERSION 3.25)

cmake_path(GET CMAKE_CURRENT_SOURCE_DIR PARENT_PATH root)
set(TILE_PACK_DIR "" CACHE PATH
  "A packed build to use; by default, that of this checkout is built first")

if(NOT TILE_PACK_DIR)
  set(TILE_PACK_DIR ${root}/build/pack/tilelayout)
  execute_process(COMMAND ${root}/scripts/setup --check RESULT_VARIABLE status)
  if(status)
    message(FATAL_ERROR "Install the packages above, and try again.")
  endif()
  execute_process(COMMAND ${root}/scripts/build tile-pack-tools
    COMMAND_ERROR_IS_FATAL ANY)
endif()

find_program(CMAKE_CXX_COMPILER NAMES clang++-22 $ENV{CXX} c++)
project(TileLayoutPython LANGUAGES CXX)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module
  OPTIONAL_COMPONENTS Development.SABIModule)
# CMake 3.25 lacks this target, by which nanobind knows the stable ABI's headers.
if(NOT TARGET Python::SABIModule)
  add_library(Python::SABIModule INTERFACE IMPORTED)
  target_link_libraries(Python::SABIModule INTERFACE Python::Module)
  set(Python_SOSABI abi3)
endif()
find_package(nanobind 3.1 CONFIG REQUIRED)

nanobind_add_module(_native STABLE_ABI NOMINSIZE NB_SUPPRESS_WARNINGS
  NB_DOMAIN tilelayout native/Arguments.cpp native/Module.cpp)
target_include_directories(_native PRIVATE ${root}/lib/Tools/Python)
target_link_libraries(_native PRIVATE ${TILE_PACK_DIR}/lib/libTileLayout.so)
# The unwinder stays shared: glibc ends a thread with libgcc_s, and a second copy
# would abort at the frames of this module.
target_link_options(_native PRIVATE -static-libstdc++
  LINKER:--exclude-libs,ALL)
# A host's libstdc++ must not stand in for half of ours: what its `new` gave
# would reach our `delete`.
target_link_options(_native PRIVATE LINKER:-Bsymbolic)
# The library lies within the package in a wheel, and above it in a packed build.
set_target_properties(_native PROPERTIES BUILD_WITH_INSTALL_RPATH ON
  INSTALL_RPATH $<IF:$<BOOL:${SKBUILD}>,$ORIGIN/lib,$ORIGIN/../../lib>)

install(TARGETS _native DESTINATION tilelayout)
if(SKBUILD)
  install(DIRECTORY ${TILE_PACK_DIR}/bin ${TILE_PACK_DIR}/lib
    DESTINATION tilelayout USE_SOURCE_PERMISSIONS)
else()
  install(DIRECTORY tilelayout DESTINATION . PATTERN __pycache__ EXCLUDE)
endif()
