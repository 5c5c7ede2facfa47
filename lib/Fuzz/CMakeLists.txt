tile_add_library(TileFuzzGenerator
  Arithmetic.cpp
  Arrays.cpp
  Buffers.cpp
  ControlFlow.cpp
  Copies.cpp
  Dots.cpp
  KernelWriter.cpp
  Layouts.cpp
  Masked.cpp
  Pipelines.cpp
  Shapes.cpp
  Text.cpp
  Tiles.cpp

  USES
  TileHardware
  TileHostData
  TileLayout
)

tile_add_library(TileFuzz MLIR
  Check.cpp
  Coverage.cpp
  PassOrders.cpp
  Reduce.cpp

  USES
  TileExecution
  TileFuzzGenerator
  TilePlan
)
