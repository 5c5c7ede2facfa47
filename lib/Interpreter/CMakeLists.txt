# A dot's inner loop is nearly all of a long run.
set_source_files_properties(Dot.cpp PROPERTIES COMPILE_OPTIONS -O2
  SKIP_PRECOMPILE_HEADERS ON SKIP_UNITY_BUILD_INCLUSION ON)

tile_add_library(TileInterpreter MLIR
  Accesses.cpp
  Affine.cpp
  Block.cpp
  Casts.cpp
  Combine.cpp
  Dot.cpp
  Elementwise.cpp
  Interpreter.cpp
  Memory.cpp
  Print.cpp
  Values.cpp
  Views.cpp
  Windows.cpp

  USES
  TileDialect
)
