// RUN: tile-opt %s --tile-lower-to-nvvm | FileCheck %s

// CHECK-LABEL: func.func @host
// CHECK-DAG: %[[THREADS:.*]] = arith.constant 64 : index
// CHECK-DAG: %[[BYTES:.*]] = arith.constant 256 : i32
// CHECK: threads in (%[[THREADS]], %c1{{.*}}, %c1{{.*}}) dynamic_shared_memory_size %[[BYTES]]
module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @k() kernel attributes {tile.num_warps = 2} {
      %b = tile.alloc {tile.keep} : !tile.shared<64xf32>
      gpu.return
    }
  }
  func.func @host(%n: index) {
    gpu.launch_func @kernels::@k blocks in (%n, %n, %n) threads in (%n, %n, %n)
    return
  }
}
