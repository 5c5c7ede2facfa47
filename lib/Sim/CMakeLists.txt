tile_add_library(TileSim MLIR
  BlockRunner.cpp
  Buffers.cpp
  CheckedMemory.cpp
  Cluster.cpp
  DecodeCluster.cpp
  DecodeFp8.cpp
  DecodeMemory.cpp
  DecodeNVVM.cpp
  DecodeValues.cpp
  DecodeWarpgroup.cpp
  Decoder.cpp
  ExecuteBarriers.cpp
  ExecuteCluster.cpp
  ExecuteMBarriers.cpp
  ExecuteMemory.cpp
  ExecuteTma.cpp
  ExecuteWarp.cpp
  ExecuteWarpgroup.cpp
  ExecuteWgmma.cpp
  Fields.cpp
  FloatFunctions.cpp
  GlobalMemory.cpp
  IntegerFunctions.cpp
  Ordering.cpp
  Print.cpp
  Reduction.cpp
  ShareSlots.cpp
  Simulator.cpp

  USES
  TileHardware
  TileRuntime
  Threads::Threads
)
# Results must not depend on whether the host has fused multiply-adds.
target_compile_options(TileSim PRIVATE -ffp-contract=off)
