# With libFuzzer a target fuzzes. Without, it runs the files that it is given.
tile_add_library(TileFuzzTarget Target.cpp USES TileExplain TileHostData)
if(TILE_SANITIZERS MATCHES fuzzer)
  target_compile_definitions(TileFuzzTarget PRIVATE TILE_HAS_LIBFUZZER)
  target_link_options(TileFuzzTarget INTERFACE -fsanitize=fuzzer)
endif()

add_custom_target(tile-parser-fuzzers)
foreach(parser AccessList Bundle CuteText LayoutText Npy TritonDump)
  tile_add_executable(Fuzz${parser} ${parser}.cpp USES TileFuzzTarget)
  set_target_properties(Fuzz${parser} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  add_dependencies(tile-parser-fuzzers Fuzz${parser})
endforeach()
