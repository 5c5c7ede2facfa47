# LLVM IR and MLIR share many names, such as Value.
set_property(SOURCE WgmmaRegisters.cpp PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)

tile_add_library(TileCompiler MLIR
  Backend.cpp
  Bytecode.cpp
  BytecodeLimits.cpp
  CompileKernel.cpp
  Fp8Constants.cpp
  Input.cpp
  Libdevice.cpp
  Lower.cpp
  Pipeline.cpp
  Promises.cpp
  Ptxas.cpp
  Source.cpp
  Spellings.cpp
  TextLimits.cpp
  Tokens.cpp
  Trial.cpp
  WgmmaOrder.cpp
  WgmmaRegisters.cpp
  Workarounds.cpp

  USES
  TileToNVVM
  TileToTile
  TileTransformOps
  TileTransforms
)
