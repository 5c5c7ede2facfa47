# RUN: %python %s > %t.mlir
# RUN: tile-opt %t.mlir --tile-lower-async | FileCheck %s
# RUN: tile-run %t.mlir --device sim --target sm_90a --check --arg iota --arg zeros
# CHECK: tile.mbarrier_init {{.*}} : !tile.shared<32xi64>
"""Prints a kernel with more TMA loads in flight than there are mbarriers."""

NUM_LOADS = 35

print(f"""\
!array = memref<{4 * NUM_LOADS}xi32>
!buffer = !tile.shared<4xi32>
gpu.module @kernels {{
gpu.func @many(%src: !array, %dst: !array) kernel {{""")
for i in range(NUM_LOADS):
    print(f"""\
%c{i} = arith.constant {4 * i} : index
%b{i} = tile.alloc : !buffer
%k{i} = tile.async_copy %src[%c{i}], %b{i} {{via = "tma"}} : !array -> !buffer""")
for i in range(NUM_LOADS):
    print(f"""\
tile.async_wait %k{i}
%t{i} = tile.local_load %b{i} : !buffer -> tensor<4xi32>
tile.store %t{i}, %dst[%c{i}] : tensor<4xi32> -> !array""")
print("gpu.return } }")
