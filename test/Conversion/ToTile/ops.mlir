// What decides the speed of a converted kernel, and which functions are converted.

// RUN: tile-opt %s --convert-to-tile | FileCheck %s
// RUN: tile-opt %s --convert-to-tile --convert-to-tile | FileCheck %s
// RUN: mlir-opt --load-dialect-plugin=%plugin %s --pass-pipeline='builtin.module(convert-to-tile)' | FileCheck %s
// RUN: tile-opt %s --convert-to-tile | tile-compile - --kernel gemm --target sm_80 | FileCheck %s --check-prefix=PTX
// RUN: not tile-compile %s --kernel gemm 2>&1 | FileCheck %s --check-prefix=REMEDY

// PTX: mma.sync
// REMEDY: error: 'vector.transfer_read' is not supported in a kernel; {{.*}} run tile-opt --convert-to-tile first

!array = memref<?x?xf16>
!sum = vector<64x64xf32>
#by_transpose = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n, k)>,
                 affine_map<(m, n, k) -> (m, n)>]
#rows = #tile.blocked<{sizePerThread = [1, 1], threadsPerWarp = [4, 8], warpsPerCTA = [4, 1], order = [1, 0]}>

gpu.module @kernels {
  // The dot takes the narrow operands, and a padding of zero needs no fill.
  // CHECK-LABEL: @gemm
  // CHECK:      scf.for {{.*}} iter_args(%[[SUM:.*]] = %{{.*}}) -> (tensor<64x64xf32>)
  // CHECK-NEXT:   %[[A:.*]] = tile.load %arg0[{{.*}}] : memref<?x?xf16> -> tensor<64x32xf16>
  // CHECK-NEXT:   %[[B:.*]] = tile.load %arg1[{{.*}}] : memref<?x?xf16> -> tensor<64x32xf16>
  // CHECK-NEXT:   %[[BT:.*]] = tile.transpose %[[B]]
  // CHECK-NEXT:   %[[MORE:.*]] = tile.dot %[[A]], %[[BT]], %[[SUM]]
  // CHECK-NEXT:   scf.yield %[[MORE]]
  // CHECK:      tile.store
  gpu.func @gemm(%a: !array {tile.align = 16}, %b: !array {tile.align = 16},
                 %c: memref<?x?xf32>, %depth: index) kernel {
    %c0 = arith.constant 0 : index
    %c32 = arith.constant 32 : index
    %pad = arith.constant 0.0 : f16
    %zero = arith.constant dense<0.0> : !sum
    %product = scf.for %k = %c0 to %depth step %c32 iter_args(%sum = %zero) -> !sum {
      %p = vector.transfer_read %a[%c0, %k], %pad : !array, vector<64x32xf16>
      %q = vector.transfer_read %b[%c0, %k], %pad : !array, vector<64x32xf16>
      %wide_p = arith.extf %p : vector<64x32xf16> to vector<64x32xf32>
      %wide_q = arith.extf %q : vector<64x32xf16> to vector<64x32xf32>
      %more = vector.contract {indexing_maps = #by_transpose, iterator_types = ["parallel", "parallel", "reduction"]}
          %wide_p, %wide_q, %sum : vector<64x32xf32>, vector<64x32xf32> into !sum
      scf.yield %more : !sum
    }
    vector.transfer_write %product, %c[%c0, %c0] : !sum, memref<?x?xf32>
    gpu.return
  }

  // CHECK-LABEL: @negative_zero
  // CHECK: tile.load {{.*}} fill
  gpu.func @negative_zero(%a: memref<?xf32>, %b: memref<?xf32>, %i: index) kernel {
    %pad = arith.constant -0.0 : f32
    %v = vector.transfer_read %a[%i], %pad : memref<?xf32>, vector<64xf32>
    vector.transfer_write %v, %b[%i] : vector<64xf32>, memref<?xf32>
    gpu.return
  }

  // A window of an array that changes is cut from the array as it was.
  // CHECK-LABEL: @written_since
  // CHECK:      %[[OLD:.*]] = tile.load {{.*}} -> tensor<64xf32>
  // CHECK-NEXT: memref.store
  // CHECK-NEXT: tile.extract_slice %[[OLD]][32]
  gpu.func @written_since(%a: memref<64xf32>, %x: f32, %i: index) kernel {
    %whole = bufferization.to_tensor %a : memref<64xf32> to tensor<64xf32>
    memref.store %x, %a[%i] : memref<64xf32>
    %half = tensor.extract_slice %whole[32] [32] [1] : tensor<64xf32> to tensor<32xf32>
    tile.store %half, %a[%i] : tensor<32xf32> -> memref<64xf32>
    gpu.return
  }

  // CHECK-LABEL: @written_layout
  // CHECK:      %[[SUM:.*]] = tile.dot {{.*}} -> tensor<16x16xf32>
  // CHECK-NEXT: tile.convert_layout %[[SUM]] : tensor<16x16xf32> -> tensor<16x16xf32, #
  gpu.func @written_layout(%a: memref<?x?xf32>, %i: index) kernel {
    %t = tile.load %a[%i, %i] : memref<?x?xf32> -> tensor<16x16xf32, #rows>
    %u = linalg.matmul ins(%t, %t : tensor<16x16xf32, #rows>, tensor<16x16xf32, #rows>)
        outs(%t : tensor<16x16xf32, #rows>) -> tensor<16x16xf32, #rows>
    tile.store %u, %a[%i, %i] : tensor<16x16xf32, #rows> -> memref<?x?xf32>
    gpu.return
  }

  // CHECK-LABEL: @per_thread
  // CHECK: vector.transfer_write
  gpu.func @per_thread(%a: memref<?x4xf32>, %v: vector<4xf32>) kernel {
    %c0 = arith.constant 0 : index
    %i = gpu.thread_id x
    vector.transfer_write %v, %a[%i, %c0] : vector<4xf32>, memref<?x4xf32>
    gpu.return
  }
}

// CHECK-LABEL: @host
// CHECK: linalg.matmul
func.func @host(%t: tensor<8x8xf32>) -> tensor<8x8xf32> {
  %u = linalg.matmul ins(%t, %t : tensor<8x8xf32>, tensor<8x8xf32>) outs(%t : tensor<8x8xf32>) -> tensor<8x8xf32>
  return %u : tensor<8x8xf32>
}
