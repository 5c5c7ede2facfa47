tile_add_library(TileCompiler MLIR
  Backend.cpp
  Input.cpp
  Lower.cpp
  Pipeline.cpp
  Promises.cpp
  Ptxas.cpp

  USES
  TileToNVVM
  TileTransforms
)
