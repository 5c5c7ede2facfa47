// RUN: tile-compile %s --kernel weights --target sm_80 --emit ptx -o - | FileCheck %s --check-prefix=INT4 \
// RUN:   --implicit-check-not=cvt.rn --implicit-check-not=shfl --implicit-check-not=st.shared
// RUN: tile-compile %s --kernel fp8 --target sm_89 --emit ptx -o - | FileCheck %s --check-prefix=SM89
// RUN: tile-compile %s --kernel fp8 --target sm_86 --emit ptx -o - | FileCheck %s --check-prefix=SM86 \
// RUN:   --implicit-check-not=e4m3

gpu.module @kernels {
  // A lane's 32 weights come packed, and take one lop3 for each pair.
  // INT4: cp.async.cg
  // INT4: ldmatrix.sync.aligned.m8n8.x4
  // INT4-COUNT-16: lop3.b32
  // INT4-NOT: lop3.b32
  // INT4: mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32
  gpu.func @weights(%w: memref<16x64xi4> {tile.align = 16}, %s: memref<16x1xbf16>,
                    %x: memref<8x64xbf16> {tile.align = 16}, %y: memref<16x8xf32>)
      kernel attributes {tile.num_warps = 1} {
    %c0 = arith.constant 0 : index
    %buffer = tile.alloc : !tile.shared<16x64xi4>
    %copied = tile.async_copy %w[%c0, %c0], %buffer : memref<16x64xi4> -> !tile.shared<16x64xi4>
    tile.async_wait %copied
    %packed = tile.local_load %buffer : !tile.shared<16x64xi4> -> tensor<16x64xi4>
    %bytes = arith.extsi %packed : tensor<16x64xi4> to tensor<16x64xi8>
    %numbers = arith.sitofp %bytes : tensor<16x64xi8> to tensor<16x64xbf16>
    %scale = tile.load %s[%c0, %c0] : memref<16x1xbf16> -> tensor<16x1xbf16>
    %scales = tile.broadcast %scale : tensor<16x1xbf16> -> tensor<16x64xbf16>
    %a = arith.mulf %numbers, %scales : tensor<16x64xbf16>
    %inputs = tile.load %x[%c0, %c0] : memref<8x64xbf16> -> tensor<8x64xbf16>
    %b = tile.transpose %inputs : tensor<8x64xbf16> -> tensor<64x8xbf16>
    %zero = arith.constant dense<0.0> : tensor<16x8xf32>
    %sum = tile.dot %a, %b, %zero : tensor<16x64xbf16>, tensor<64x8xbf16> -> tensor<16x8xf32>
    tile.store %sum, %y[%c0, %c0] : tensor<16x8xf32> -> memref<16x8xf32>
    gpu.return
  }

  // SM89: mma.sync.aligned.m16n8k32.row.col.f32.e4m3.e5m2.f32
  // SM89: cvt.rn.satfinite.e4m3x2.f32
  // SM86: mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32
  gpu.func @fp8(%x: memref<16x32xf8E4M3FN>, %y: memref<32x8xf8E5M2>, %z: memref<16x8xf8E4M3FN>)
      kernel attributes {tile.num_warps = 1} {
    %c0 = arith.constant 0 : index
    %a = tile.load %x[%c0, %c0] : memref<16x32xf8E4M3FN> -> tensor<16x32xf8E4M3FN>
    %b = tile.load %y[%c0, %c0] : memref<32x8xf8E5M2> -> tensor<32x8xf8E5M2>
    %zero = arith.constant dense<0.0> : tensor<16x8xf32>
    %sum = tile.dot %a, %b, %zero : tensor<16x32xf8E4M3FN>, tensor<32x8xf8E5M2> -> tensor<16x8xf32>
    %narrow = arith.truncf %sum : tensor<16x8xf32> to tensor<16x8xf8E4M3FN>
    tile.store %narrow, %z[%c0, %c0] : tensor<16x8xf8E4M3FN> -> memref<16x8xf8E4M3FN>
    gpu.return
  }
}
