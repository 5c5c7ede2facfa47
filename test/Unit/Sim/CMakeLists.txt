tile_add_unit_test(SimTests MLIR
  ArithmeticTest.cpp
  CheckTest.cpp
  ClusterTest.cpp
  InstructionTest.cpp
  SimTest.cpp
  SpecializationTest.cpp
  TmaTest.cpp
  WgmmaTest.cpp

  USES
  TileSim
)
target_include_directories(SimTests PRIVATE ${PROJECT_SOURCE_DIR}/lib/Sim)
