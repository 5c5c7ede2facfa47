// Valid IR that is no ordinary kernel, for any-order.py.

// -----

gpu.module @empty {}

// -----

func.func private @declared(memref<8xf32> {tile.align = 16}) attributes {tile.num_warps = 2}
func.func @no_tile_op(%t: tensor<?xf32>) -> tensor<?xf32> attributes {tile.num_warps = 2} {
  return %t : tensor<?xf32>
}

// -----

#a = #tile.blocked<{sizePerThread = [1, 4], threadsPerWarp = [4, 8], warpsPerCTA = [4, 1], order = [1, 0]}>
#b = #tile.blocked<{sizePerThread = [4, 1], threadsPerWarp = [8, 4], warpsPerCTA = [1, 4], order = [0, 1]}>
func.func @tiles_in_and_out(%t: tensor<64x64xf16, #a>, %c: tensor<64x64xf32>) -> (tensor<64x8xf16, #b>, tensor<64x64xf32>) {
  %u = tile.convert_layout %t : tensor<64x64xf16, #a> -> tensor<64x64xf16, #b>
  %s = tile.extract_slice %u[0, 8] : tensor<64x64xf16, #b> -> tensor<64x8xf16, #b>
  %d = tile.dot %t, %u, %c {split = [1, 2, 2]} : tensor<64x64xf16, #a>, tensor<64x64xf16, #b> -> tensor<64x64xf32>
  tile.print "t" %t : tensor<64x64xf16, #a>
  return %s, %d : tensor<64x8xf16, #b>, tensor<64x64xf32>
}

// -----

func.func @buffers_in_and_out(%m: memref<64x64xf16> {tile.align = 16}, %b: !tile.shared<64x64xf16>,
                              %c: tensor<64x64xf32>, %i: index) -> (!tile.shared<64x64xf16>, !tile.token) {
  %k = tile.async_copy %m[%i, %i], %b : memref<64x64xf16> -> !tile.shared<64x64xf16>
  tile.async_wait %k
  %t = tile.local_load %b : !tile.shared<64x64xf16> -> tensor<64x64xf16>
  %d = tile.dot %t, %b, %c {split = [1, 1, 2]} : tensor<64x64xf16>, !tile.shared<64x64xf16> -> tensor<64x64xf32>
  %e = tile.dot %b, %b, %d {via = "wgmma"} : !tile.shared<64x64xf16>, !tile.shared<64x64xf16> -> tensor<64x64xf32>
  %l = tile.async_store %b, %m[%i, %i] {via = "tma"} : !tile.shared<64x64xf16> -> memref<64x64xf16>
  return %b, %l : !tile.shared<64x64xf16>, !tile.token
}

// -----

func.func @buffer_argument(%m: memref<64x64xf16> {tile.align = 16}, %b: !tile.shared<64x64xf16>, %i: index) {
  %own = tile.alloc : !tile.shared<64x64xf16>
  %first = arith.cmpi eq, %i, %i : index
  %either = arith.select %first, %own, %b : !tile.shared<64x64xf16>
  %k = tile.async_copy %m[%i, %i], %either : memref<64x64xf16> -> !tile.shared<64x64xf16>
  tile.async_wait %k
  %t = tile.local_load %b : !tile.shared<64x64xf16> -> tensor<64x64xf16>
  tile.local_store %t, %either : tensor<64x64xf16> -> !tile.shared<64x64xf16>
  return
}

// -----

#a = #tile.blocked<{sizePerThread = [1, 4], threadsPerWarp = [4, 8], warpsPerCTA = [4, 1], order = [1, 0]}>
gpu.module @kernels {
  gpu.func @blocks(%m: memref<64x64xf16> {tile.align = 16}, %out: memref<64x64xf32> {tile.align = 16}, %again: i1) kernel {
    %c0 = arith.constant 0 : index
    %zero = arith.constant dense<0.0> : tensor<64x64xf32>
    %b = tile.alloc : !tile.shared<64x64xf16>
    %k = tile.async_copy %m[%c0, %c0], %b : memref<64x64xf16> -> !tile.shared<64x64xf16>
    cf.br ^wait
  ^loop(%sum: tensor<64x64xf32>):
    %u = tile.convert_layout %t : tensor<64x64xf16, #a> -> tensor<64x64xf16>
    %s = tile.extract_slice %t[0, 8] : tensor<64x64xf16, #a> -> tensor<64x8xf16, #a>
    %d = tile.dot %u, %t, %sum {split = [1, 1, 2]} : tensor<64x64xf16>, tensor<64x64xf16, #a> -> tensor<64x64xf32>
    tile.store %d, %out[%c0, %c0] : tensor<64x64xf32> -> memref<64x64xf32>
    cf.cond_br %again, ^loop(%d : tensor<64x64xf32>), ^end
  ^wait:
    tile.async_wait %k
    %t = tile.local_load %b : !tile.shared<64x64xf16> -> tensor<64x64xf16, #a>
    cf.br ^loop(%zero : tensor<64x64xf32>)
  ^unreachable:
    %self = tile.transpose %self : !tile.shared<64x64xf16> -> !tile.shared<64x64xf16>
    %v = tile.local_load %self : !tile.shared<64x64xf16> -> tensor<64x64xf16, #a>
    %w = tile.convert_layout %w : tensor<64x64xf16, #a> -> tensor<64x64xf16, #a>
    %x = tile.dot %v, %w, %x {split = [2, 1, 1]} : tensor<64x64xf16, #a>, tensor<64x64xf16, #a> -> tensor<64x64xf32>
    cf.br ^end
  ^end:
    gpu.return
  }
}

// -----

#a = #tile.blocked<{sizePerThread = [1, 4], threadsPerWarp = [4, 8], warpsPerCTA = [4, 1], order = [1, 0]}>
#b = #tile.blocked<{sizePerThread = [4, 1], threadsPerWarp = [8, 4], warpsPerCTA = [1, 4], order = [0, 1]}>
gpu.module @kernels {
  gpu.func @other_regions(%m: memref<64x64xf32> {tile.align = 16}, %i: index) kernel {
    %b = tile.alloc : !tile.shared<64x64xf32>
    %t = scf.execute_region -> tensor<64x64xf32, #a> {
      %l = tile.load %m[%i, %i] : memref<64x64xf32> -> tensor<64x64xf32, #a>
      scf.yield %l : tensor<64x64xf32, #a>
    }
    %u = scf.index_switch %i -> tensor<64x64xf32, #b>
    default {
      %c = tile.convert_layout %t : tensor<64x64xf32, #a> -> tensor<64x64xf32, #b>
      scf.yield %c : tensor<64x64xf32, #b>
    }
    scf.forall (%j) in (2) {
      tile.local_store %u, %b : tensor<64x64xf32, #b> -> !tile.shared<64x64xf32>
    }
    affine.for %j = 0 to 4 {
      %k = tile.async_copy %m[%j, %i], %b : memref<64x64xf32> -> !tile.shared<64x64xf32>
      tile.async_wait %k
    }
    gpu.return
  }
}

// -----

#a = #tile.blocked<{sizePerThread = [1], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
gpu.module @kernels {
  gpu.func @tensor_ops(%m: memref<128xf32>, %i: index) kernel {
    %t = tile.load %m[%i] : memref<128xf32> -> tensor<128xf32, #a>
    %x = tensor.extract %t[%i] : tensor<128xf32, #a>
    %u = tensor.insert %x into %t[%i] : tensor<128xf32, #a>
    tile.store %u, %m[%i] : tensor<128xf32, #a> -> memref<128xf32>
    gpu.return
  }
}

// -----

#a = #tile.blocked<{sizePerThread = [1], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
gpu.module @kernels {
  gpu.func @no_tiles(%x: f32, %n: index, %z: complex<f32>) kernel attributes {tile.num_warps = 4} {
    %dynamic = tensor.splat %x[%n] : tensor<?xf32>
    %sum = arith.addf %dynamic, %dynamic : tensor<?xf32>
    %unranked = tensor.cast %sum : tensor<?xf32> to tensor<*xf32>
    %negated = arith.negf %unranked : tensor<*xf32>
    gpu.return
  }
  gpu.func @wide_elements() kernel attributes {tile.num_warps = 4} {
    %wide = arith.constant dense<1> : tensor<128xi128, #a>
    %float = arith.sitofp %wide : tensor<128xi128, #a> to tensor<128xf80, #a>
    gpu.return
  }
}

// -----

#a = #tile.blocked<{sizePerThread = [1], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
gpu.module @kernels {
  gpu.func @odd_constants(%m: memref<128xi32>, %i: index) kernel {
    %t = arith.constant sparse<[[1]], [7]> : tensor<128xi32, #a>
    tile.store %t, %m[%i] : tensor<128xi32, #a> -> memref<128xi32>
    %wide = arith.constant dense<1> : tensor<128xi128, #a>
    %none = arith.constant dense<> : tensor<0xf32>
    gpu.return
  }
}

// -----

#a = #tile.blocked<{sizePerThread = [1, 1], threadsPerWarp = [1, 32], warpsPerCTA = [4, 1], order = [1, 0]}>
#b = #tile.blocked<{sizePerThread = [1, 1], threadsPerWarp = [32, 1], warpsPerCTA = [1, 4], order = [0, 1]}>
gpu.module @kernels {
  gpu.func @huge(%m: memref<?x?xf16> {tile.align = 16}, %out: memref<?x?xf32> {tile.align = 16}, %i: index) kernel {
    %t = tile.load %m[%i, %i] : memref<?x?xf16> -> tensor<4096x4096xf16, #a>
    %u = tile.convert_layout %t : tensor<4096x4096xf16, #a> -> tensor<4096x4096xf16, #b>
    %s = tile.extract_slice %u[0, 1] : tensor<4096x4096xf16, #b> -> tensor<4096x16xf16, #a>
    %zero = arith.constant dense<0.0> : tensor<4096x4096xf32, #a>
    %d = tile.dot %t, %u, %zero {split = [1, 1, 2]} : tensor<4096x4096xf16, #a>, tensor<4096x4096xf16, #b> -> tensor<4096x4096xf32, #a>
    tile.store %d, %out[%i, %i] : tensor<4096x4096xf32, #a> -> memref<?x?xf32>
    gpu.return
  }
}

// -----

#wide = #tile.blocked<{sizePerThread = [1, 4], threadsPerWarp = [8, 8], warpsPerCTA = [4, 1], order = [1, 0]}>
gpu.module @kernels {
  gpu.func @lanes64(%m: memref<?x64xf16> {tile.align = 16}, %out: memref<64x64xf32> {tile.align = 16}, %n: index)
      kernel attributes {tile.num_warps = 4, tile.warp_size = 64} {
    %c0 = arith.constant 0 : index
    %c64 = arith.constant 64 : index
    %zero = arith.constant dense<0.0> : tensor<64x64xf32>
    %sum = scf.for %i = %c0 to %n step %c64 iter_args(%c = %zero) -> tensor<64x64xf32> {
      %b = tile.alloc : !tile.shared<64x64xf16>
      %k = tile.async_copy %m[%i, %c0], %b {layout = #wide} : memref<?x64xf16> -> !tile.shared<64x64xf16>
      tile.async_wait %k
      %t = tile.local_load %b : !tile.shared<64x64xf16> -> tensor<64x64xf16, #wide>
      %d = tile.dot %t, %b, %c {split = [1, 1, 2]} : tensor<64x64xf16, #wide>, !tile.shared<64x64xf16> -> tensor<64x64xf32>
      scf.yield %d : tensor<64x64xf32>
    } {tile.stages = 2}
    tile.store %sum, %out[%c0, %c0] : tensor<64x64xf32> -> memref<64x64xf32>
    gpu.return
  }
}

// -----

#a = #tile.blocked<{sizePerThread = [1], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @callee(%t: tensor<128xf32, #a>) -> tensor<128xf32, #a> {
      gpu.return %t : tensor<128xf32, #a>
    }
    func.func private @sink(tensor<128xf32, #a>, !tile.shared<128xf32>)
    gpu.func @calls(%m: memref<128xf32>, %i: index) kernel {
      %t = tile.load %m[%i] : memref<128xf32> -> tensor<128xf32, #a>
      %b = tile.alloc : !tile.shared<128xf32>
      func.call @sink(%t, %b) : (tensor<128xf32, #a>, !tile.shared<128xf32>) -> ()
      gpu.return
    }
  }
  func.func @host(%m: memref<128xf32>, %n: index) {
    gpu.launch_func @kernels::@calls blocks in (%n, %n, %n) threads in (%n, %n, %n) args(%m : memref<128xf32>, %n : index)
    gpu.launch blocks(%x, %y, %z) in (%gx = %n, %gy = %n, %gz = %n) threads(%i, %j, %k) in (%bx = %n, %by = %n, %bz = %n) {
      %t = tile.load %m[%x] : memref<128xf32> -> tensor<128xf32>
      gpu.terminator
    }
    return
  }
}

// -----

// Ops outside any function.
%b = tile.alloc : !tile.shared<8xf32>
%t = tile.local_load %b : !tile.shared<8xf32> -> tensor<8xf32>

// -----

gpu.module @kernels {
  gpu.func @no_conversion(%p: i1) kernel attributes {tile.num_warps = 1} {
    %m = gpu.alloc () : memref<4xf32>
    cf.assert %p, "expected true"
    gpu.return
  }
}

// -----

// A kernel that claims to be lowered.
gpu.module @kernels {
  gpu.func @false_manifest() kernel attributes {tile.manifest = {}} {
    %b = tile.alloc : !tile.shared<8xf32>
    gpu.return
  }
}

// -----

gpu.module @kernels {
  gpu.func @either_shape(%m: memref<8xf32>, %i: index, %p: i1) kernel {
    %small = tile.alloc : !tile.shared<8xf32>
    %large = tile.alloc : !tile.shared<32xf32>
    %b = scf.if %p -> !tile.shared<8xf32> {
      scf.yield %small : !tile.shared<8xf32>
    } else {
      %view = tile.subview %large[8] : !tile.shared<32xf32> -> !tile.shared<8xf32>
      scf.yield %view : !tile.shared<8xf32>
    }
    %t = tile.load %m[%i] : memref<8xf32> -> tensor<8xf32>
    tile.local_store %t, %b : tensor<8xf32> -> !tile.shared<8xf32>
    gpu.return
  }
}

// -----

func.func @other_tensors(%dynamic: tensor<?xf8E4M3FN>, %encoded: tensor<64xf32, "x">, %scale: tensor<64xf8E8M0FNU>)
    -> (tensor<?xi1>, tensor<64xf4E2M1FN, "x">) attributes {tile.num_warps = 1} {
  %normal = math.isnormal %dynamic : tensor<?xf8E4M3FN>
  %small = arith.scaling_truncf %encoded, %scale : tensor<64xf32, "x">, tensor<64xf8E8M0FNU> to tensor<64xf4E2M1FN, "x">
  return %normal, %small : tensor<?xi1>, tensor<64xf4E2M1FN, "x">
}

// -----

// Its lowering needs a dialect that it does not mention.
gpu.module @kernels {
  gpu.func @to_fp8(%in: memref<128xf32>, %out: memref<128xf8E4M3FN>, %i: index) kernel {
    %wide = tile.load %in[%i] : memref<128xf32> -> tensor<128xf32>
    %narrow = arith.truncf %wide : tensor<128xf32> to tensor<128xf8E4M3FN>
    tile.store %narrow, %out[%i] : tensor<128xf8E4M3FN> -> memref<128xf8E4M3FN>
    gpu.return
  }
}
