// Narrow floats as constants, fills, scalars and loop-carried tiles, and how they print.

// DEFINE: %{run} = tile-run %s --arg zeros --arg 2.0 --arg zeros
// RUN: %{run} --device ref | FileCheck %s
// RUN: %{run} --device sim --check | FileCheck %s

gpu.module @kernels {
  gpu.func @k(%scales: memref<3xf8E8M0FNU>, %scale: f8E8M0FNU, %nibbles: memref<2x3xf4E2M1FN>) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c3 = arith.constant 3 : index

    // CHECK:      e4m3: 5xf8E4M3FN
    // CHECK-NEXT: -0 0.0019531 1.125 448 nan
    %e4m3 = arith.constant dense<[-0.0, 0.001953125, 1.125, 448.0, 0xFF]> : tensor<5xf8E4M3FN>
    tile.print "e4m3" %e4m3 : tensor<5xf8E4M3FN>
    // CHECK:      e5m2: 3xf8E5M2
    // CHECK-NEXT: 1.75 57344 -inf
    %e5m2 = arith.constant dense<[1.75, 57344.0, 0xFC]> : tensor<3xf8E5M2>
    tile.print "e5m2" %e5m2 : tensor<3xf8E5M2>

    // CHECK:      scales: 4xf8E8M0FNU
    // CHECK-NEXT: 5.8775e-39 0.5 5.8775e-39 2
    %half = arith.constant 0.5 : f8E8M0FNU
    memref.store %half, %scales[%c1] : memref<3xf8E8M0FNU>
    %filled = tile.load %scales[%c0] fill %scale : memref<3xf8E8M0FNU> -> tensor<4xf8E8M0FNU>
    tile.print "scales" %filled : tensor<4xf8E8M0FNU>

    // CHECK:      turned: 3x3xf4E2M1FN
    // CHECK-NEXT: [ 0] 0 1.5 4
    // CHECK-NEXT: [ 1] 0.5 2 6
    // CHECK-NEXT: [ 2] 1 3 -6
    %all = arith.constant dense<[[0.0, 0.5, 1.0], [1.5, 2.0, 3.0], [4.0, 6.0, -6.0]]> : tensor<3x3xf4E2M1FN>
    %turned = scf.for %i = %c0 to %c3 step %c1 iter_args(%t = %all) -> tensor<3x3xf4E2M1FN> {
      %next = tile.transpose %t : tensor<3x3xf4E2M1FN> -> tensor<3x3xf4E2M1FN>
      scf.yield %next : tensor<3x3xf4E2M1FN>
    }
    tile.print "turned" %turned : tensor<3x3xf4E2M1FN>

    // The second row starts inside a byte.
    // CHECK:      stored: 2x3xf4E2M1FN
    // CHECK-NEXT: [ 0] 0 0 0
    // CHECK-NEXT: [ 1] 0 1.5 4
    tile.store %turned, %nibbles[%c1, %c0] : tensor<3x3xf4E2M1FN> -> memref<2x3xf4E2M1FN>
    %stored = tile.load %nibbles[%c0, %c0] : memref<2x3xf4E2M1FN> -> tensor<2x3xf4E2M1FN>
    tile.print "stored" %stored : tensor<2x3xf4E2M1FN>
    gpu.return
  }
}
