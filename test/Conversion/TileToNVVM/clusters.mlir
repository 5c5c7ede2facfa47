// RUN: tile-opt %s --split-input-file --verify-diagnostics --tile-lower-to-nvvm | FileCheck %s

// CHECK-LABEL: llvm.func @pairs
// CHECK-SAME: nvvm.cluster_dim = array<i32: 2, 1, 1>
// CHECK-SAME: cluster = [2, 1, 1]
// CHECK-LABEL: func.func @host
// CHECK: %[[TWO:.*]] = arith.constant 2 : index
// CHECK: clusters in (%[[TWO]], %c1{{.*}}, %c1{{.*}}) blocks in
module attributes {gpu.container_module, tile.target = "sm_90a"} {
  gpu.module @kernels {
    gpu.func @pairs() kernel attributes {tile.num_warps = 4, known_cluster_size = array<i32: 2, 1, 1>} {
      gpu.return
    }
  }
  func.func @host(%n: index) {
    gpu.launch_func @kernels::@pairs blocks in (%n, %n, %n) threads in (%n, %n, %n)
    return
  }
}

// -----

module attributes {gpu.container_module, tile.target = "sm_90a"} {
  gpu.module @kernels {
    gpu.func @alone() kernel attributes {tile.num_warps = 4} {
      gpu.return
    }
  }
  func.func @host(%n: index) {
    // expected-error @below {{expected the kernel's clusters of [1, 1, 1] blocks}}
    gpu.launch_func @kernels::@alone clusters in (%n, %n, %n) blocks in (%n, %n, %n) threads in (%n, %n, %n)
    return
  }
}

// -----

module attributes {tile.target = "sm_89"} {
  gpu.module @kernels {
    // expected-error @below {{clusters need sm_90a, but the target is sm_89}}
    gpu.func @old() kernel attributes {tile.num_warps = 4, known_cluster_size = array<i32: 2, 1, 1>} {
      gpu.return
    }
  }
}

// -----

gpu.module @kernels {
  // expected-error @below {{expected a cluster of 1 to 8 blocks, got [4, 2, 2]}}
  gpu.func @large() kernel attributes {tile.num_warps = 4, known_cluster_size = array<i32: 4, 2, 2>} {
    gpu.return
  }
  // expected-error @below {{expected a cluster of 1 to 8 blocks, got [2, 0, 1]}}
  gpu.func @empty() kernel attributes {tile.num_warps = 4, known_cluster_size = array<i32: 2, 0, 1>} {
    gpu.return
  }
}
