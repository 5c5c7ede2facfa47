tile_tablegen(tile/Conversion/TileToNVVM/Passes.td
  tile/Conversion/TileToNVVM/Passes.h.inc -gen-pass-decls -name TileToNVVM)

tile_add_library(TileToNVVM MLIR
  Atomics.cpp
  Barriers.cpp
  Buffers.cpp
  Casts.cpp
  Combine.cpp
  ConvertLayout.cpp
  CpAsync.cpp
  Dot.cpp
  Elementwise.cpp
  Emitter.cpp
  ExactArithmetic.cpp
  Fields.cpp
  FloatOps.cpp
  ForeignOps.cpp
  Fragment.cpp
  Frame.cpp
  GlobalMemory.cpp
  KernelManifest.cpp
  KernelToLLVM.cpp
  LoadStore.cpp
  LoopCounters.cpp
  Math.cpp
  MemoryAccess.cpp
  Patterns.cpp
  PlainCopy.cpp
  Print.cpp
  Refusals.cpp
  Requirements.cpp
  Shapes.cpp
  SharedMemory.cpp
  Slices.cpp
  SmallFloats.cpp
  TensorMaps.cpp
  TileToNVVM.cpp
  Tma.cpp
  TmaCopy.cpp
  WarpRoles.cpp
  Wgmma.cpp
  WindowAccess.cpp

  USES
  TileAnalysis
)
