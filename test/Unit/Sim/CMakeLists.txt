tile_add_unit_test(SimTests MLIR
  ArithmeticTest.cpp
  CheckTest.cpp
  InstructionTest.cpp
  SimTest.cpp
  TmaTest.cpp

  USES
  TileSim
)
target_include_directories(SimTests PRIVATE ${PROJECT_SOURCE_DIR}/lib/Sim)
