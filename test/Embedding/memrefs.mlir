// Memrefs may come from any op, and a host compiler may use the shared bytes that
// it reserves. Each kernel copies its first argument, in a way of its own.
//
// RUN: split-file %s %t
// DEFINE: %{check} = tile-run --device sim --arg iota --arg zeros --against %t/copy.mlir
// RUN: %{check} %t/views.mlir
// RUN: %{check} %t/global.mlir
// RUN: %{check} %t/reserved.mlir
// RUN: tile-compile %t/global.mlir | FileCheck %s --check-prefix=GLOBAL
// RUN: tile-compile %t/reserved.mlir | FileCheck %s --check-prefix=RESERVED
// RUN: tile-opt %t/views.mlir --tile-lower-to-nvvm | FileCheck %s --check-prefix=VIEWS
// RUN: tile-opt %t/host.mlir --tile-lower-to-nvvm --allow-unregistered-dialect | FileCheck %s --check-prefix=HOST

//--- copy.mlir
gpu.module @kernels {
  gpu.func @k(%src: memref<8x64xf32>, %dst: memref<8x64xf32>) kernel {
    %c0 = arith.constant 0 : index
    %t = tile.load %src[%c0, %c0] : memref<8x64xf32> -> tensor<8x64xf32>
    tile.store %t, %dst[%c0, %c0] : tensor<8x64xf32> -> memref<8x64xf32>
    gpu.return
  }
}

//--- views.mlir
// VIEWS: written = false{{.*}}written = true
// VIEWS: llvm.load {{.*}} -> vector<4xi32>
gpu.module @kernels {
  gpu.func @k(%src: memref<8x64xf32>, %dst: memref<8x64xf32>) kernel {
    %c0 = arith.constant 0 : index
    %flat = memref.collapse_shape %src [[0, 1]] : memref<8x64xf32> into memref<512xf32>
    %rows = memref.expand_shape %flat [[0, 1]] output_shape [4, 128] : memref<512xf32> into memref<4x128xf32>
    %from = memref.assume_alignment %rows, 16 : memref<4x128xf32>
    %base, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %dst
      : memref<8x64xf32> -> memref<f32>, index, index, index, index, index
    %cast = memref.reinterpret_cast %base to offset: [0], sizes: [4, 128], strides: [128, 1]
      : memref<f32> to memref<4x128xf32>
    %to = memref.assume_alignment %cast, 16 : memref<4x128xf32>
    %t = tile.load %from[%c0, %c0] : memref<4x128xf32> -> tensor<4x128xf32>
    tile.store %t, %to[%c0, %c0] : tensor<4x128xf32> -> memref<4x128xf32>
    gpu.return
  }
}

//--- global.mlir
// GLOBAL: .global {{.*}} ones
gpu.module @kernels {
  memref.global "private" constant @ones : memref<8x64xf32> = dense<1.0>
  gpu.func @k(%src: memref<8x64xf32>, %dst: memref<8x64xf32>) kernel {
    %c0 = arith.constant 0 : index
    %ones = memref.get_global @ones : memref<8x64xf32>
    %a = tile.load %src[%c0, %c0] : memref<8x64xf32> -> tensor<8x64xf32>
    %b = tile.load %ones[%c0, %c0] : memref<8x64xf32> -> tensor<8x64xf32>
    %t = arith.mulf %a, %b : tensor<8x64xf32>
    tile.store %t, %dst[%c0, %c0] : tensor<8x64xf32> -> memref<8x64xf32>
    gpu.return
  }
}

//--- reserved.mlir
// RESERVED: ld.shared
!own = memref<128xf32, #gpu.address_space<workgroup>>
gpu.module @kernels {
  gpu.func @k(%src: memref<8x64xf32>, %dst: memref<8x64xf32>) kernel
      attributes {tile.shared_bytes = 512} {
    %c0 = arith.constant 0 : index
    %c64 = arith.constant 64 : index
    %thread = gpu.thread_id x
    %row = arith.divui %thread, %c64 : index
    %column = arith.remui %thread, %c64 : index
    %bytes = gpu.dynamic_shared_memory : memref<?xi8, #gpu.address_space<workgroup>>
    %own = memref.view %bytes[%c0][] : memref<?xi8, #gpu.address_space<workgroup>> to !own
    %x = memref.load %src[%row, %column] : memref<8x64xf32>
    memref.store %x, %own[%thread] : !own

    %b = tile.alloc : !tile.shared<8x64xf32>
    %t = tile.load %src[%c0, %c0] : memref<8x64xf32> -> tensor<8x64xf32>
    %negated = arith.negf %t : tensor<8x64xf32>
    tile.local_store %negated, %b : tensor<8x64xf32> -> !tile.shared<8x64xf32>
    %u = tile.local_load %b : !tile.shared<8x64xf32> -> tensor<8x64xf32>
    %v = arith.negf %u : tensor<8x64xf32>
    tile.store %v, %dst[%c0, %c0] : tensor<8x64xf32> -> memref<8x64xf32>

    %y = memref.load %own[%thread] : !own
    memref.store %y, %dst[%row, %column] : memref<8x64xf32>
    gpu.return
  }
}

//--- host.mlir
// What only the host compiler can lower stays, and so does all that is no kernel.
// HOST: memref.global "private" @table
// HOST: gpu.func @other() kernel {
// HOST-NEXT: memref.get_global @table
// HOST-NEXT: arith.constant dense<1> : tensor<4xi32>
// HOST-NEXT: arith.addi
// HOST: llvm.func @k({{.*}}written = true
// HOST-DAG: "host.view"
// HOST-DAG: memref.get_global @table
gpu.module @kernels {
  memref.global "private" @table : memref<64xf32> = uninitialized
  gpu.func @other() kernel {
    %table = memref.get_global @table : memref<64xf32>
    %one = arith.constant dense<1> : tensor<4xi32>
    %two = arith.addi %one, %one : tensor<4xi32>
    gpu.return
  }
  gpu.func @k(%dst: memref<8x8xf32>) kernel {
    %c0 = arith.constant 0 : index
    %table = memref.get_global @table : memref<64xf32>
    %view = "host.view"(%dst) : (memref<8x8xf32>) -> memref<64xf32>
    %t = tile.load %table[%c0] : memref<64xf32> -> tensor<64xf32>
    tile.store %t, %view[%c0] : tensor<64xf32> -> memref<64xf32>
    gpu.return
  }
}
