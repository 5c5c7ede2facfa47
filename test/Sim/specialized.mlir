// A small GEMM with wgmma, a producer warp and multicast. Each kind of instruction
// that orders its work is deleted in turn, and the simulator says what is missing.
//
// DEFINE: %{run} = tile-run - --device sim --grid 2 --arg small:128x320 --arg small:32x320 --arg zeros:128x32
// RUN: tile-opt %s --tile-lower-to-nvvm=target=sm_90a --mlir-print-debuginfo > %t
// RUN: %{run} --against %s < %t
//
// RUN: grep -v nvvm.wgmma.fence %t | not %{run} 2>&1 | FileCheck %s --check-prefix=FENCE
// RUN: grep -v nvvm.wgmma.commit %t | not %{run} 2>&1 | FileCheck %s --check-prefix=WAIT
// RUN: grep -v 'nvvm.wgmma.wait.* 0' %t | not %{run} 2>&1 | FileCheck %s --check-prefix=WAIT
// RUN: sed 's/\(nvvm.wgmma.wait.*\) 1 /\1 2 /' %t | not %{run} 2>&1 | FileCheck %s --check-prefix=WAIT
// RUN: grep -v nvvm.bar.warp.sync %t | not %{run} 2>&1 | FileCheck %s --check-prefix=LAPPED
// RUN: grep -v 'nvvm.mbarrier.arrive %' %t | not %{run} 2>&1 | FileCheck %s --check-prefix=DEADLOCK
// RUN: grep -v 'nvvm.cluster.[aw]' %t | not %{run} 2>&1 | FileCheck %s --check-prefix=CLUSTER
// RUN: sed 's/nvvm.cluster.arrive /nvvm.cluster.arrive.relaxed /' %t | not %{run} 2>&1 | FileCheck %s --check-prefix=EXITED
// WAIT: error: missing wait
// LAPPED: error: lapped mbarrier
// DEADLOCK: error: deadlock: {{.*}} of an mbarrier
// CLUSTER: error: {{.*}}mbarrier
// EXITED: error: exited block

!array = memref<?x?xf16>
!sum = tensor<64x32xf32>

gpu.module @kernels {
  gpu.func @gemm(%a: !array {tile.align = 16}, %b: !array {tile.align = 16}, %c: memref<?x?xf32>)
      kernel attributes {tile.specialize_warps = true, known_cluster_size = array<i32: 2, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c64 = arith.constant 64 : index
    %block = gpu.block_id x
    %m = arith.muli %block, %c64 : index
    %depth = memref.dim %a, %c1 : !array
    %zero = arith.constant dense<0.0> : !sum
    %product = scf.for %k = %c0 to %depth step %c64 iter_args(%sum = %zero) -> !sum {
      %left = tile.load %a[%m, %k] : !array -> tensor<64x64xf16>
      %right = tile.load %b[%c0, %k] : !array -> tensor<32x64xf16>
      %turned = tile.transpose %right : tensor<32x64xf16> -> tensor<64x32xf16>
      // FENCE: specialized.mlir:[[#@LINE+1]]:{{[0-9]+}}: error: missing wgmma.fence
      %more = tile.dot %left, %turned, %sum {via = "wgmma"} : tensor<64x64xf16>, tensor<64x32xf16> -> !sum
      scf.yield %more : !sum
    } {tile.stages = 3}
    tile.store %product, %c[%m, %c0] : !sum -> memref<?x?xf32>
    gpu.return
  }
}
