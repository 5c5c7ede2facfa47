// RUN: tile-compile %s --target sm_80 --report text --no-remarks | FileCheck %s
// RUN: tile-compile - --target sm_80 --report html < %s | FileCheck %s --check-prefix=HTML
// RUN: tile-compile %s --report json --emit ptx -o %t.ptx | FileCheck %s --check-prefix=JSON
// RUN: grep -q '.entry columns' %t.ptx

// RUN: not tile-compile %s --deny conflicts -o %t.denied 2>&1 | FileCheck %s --check-prefix=CONFLICTS
// RUN: not tile-compile %s --deny conversions -o %t.denied 2>&1 | FileCheck %s --check-prefix=CONVERSIONS
// RUN: not test -e %t.denied
// RUN: tile-compile %examples/ldmatrix.mlir --deny conflicts,conversions | grep -q ldmatrix

// RUN: not tile-compile %s --report text --emit ptx 2>&1 | FileCheck %s --check-prefix=BOTH
// BOTH: error: the report and the code would both go to standard output
// RUN: tile-opt %s --tile-lower-to-nvvm | not tile-compile - --report text 2>&1 | FileCheck %s --check-prefix=LOWERED
// LOWERED: error: cannot report on a kernel that is already lowered

#rows = #tile.blocked<{sizePerThread = [1, 4], threadsPerWarp = [4, 8], warpsPerCTA = [2, 1], order = [1, 0]}>
#columns = #tile.blocked<{sizePerThread = [1, 1], threadsPerWarp = [32, 1], warpsPerCTA = [1, 2], order = [0, 1]}>
!buffer = !tile.shared<32x32xf32, #tile.cute<"(32,32):(32,1)">>

// CHECK:      Kernel columns on sm_80
// CHECK:      threads 64
// CHECK-NEXT: shared memory {{[0-9]+}} of 166912 bytes
// CHECK:      with conflicts 1 op
// CHECK-NEXT: with conversions 1 op
// JSON:       "conflicts": 1,
// JSON-NEXT:  "conversions": 1,
gpu.module @kernels {
  gpu.func @columns(%a: memref<32x32xf32> {tile.align = 16}) kernel attributes {tile.num_warps = 2} {
    %c0 = arith.constant 0 : index
    %buffer = tile.alloc : !buffer
    // CHECK: [[@LINE+1]] tile.load ld.global.v4.b32 4 16 64/64{{$}}
    %rows = tile.load %a[%c0, %c0] : memref<32x32xf32> -> tensor<32x32xf32, #rows>
    // CHECK-NEXT: [[@LINE+1]] tile.local_store st.shared.v4.b32 4 16 16/16{{$}}
    tile.local_store %rows, %buffer : tensor<32x32xf32, #rows> -> !buffer
    // CHECK-NEXT: [[#LOAD:@LINE+4]] tile.local_load ld.shared.b32 16 4 512/16 !
    // CONFLICTS: :[[@LINE+3]]:16: error: bank conflicts are denied, but this ld.shared.b32 takes 32 wavefronts where 1 would do
    // CONFLICTS: note: The cause is the shared side.
    // CONFLICTS-NOT: error
    %columns = tile.local_load %buffer {tile.keep} : !buffer -> tensor<32x32xf32, #columns> // </pre><b>
    // CHECK-NEXT: [[@LINE+3]] tile.convert_layout st{{.*}} shared
    // CONVERSIONS: :[[@LINE+2]]:13: error: conversions are denied, but this one goes through shared memory
    // CONVERSIONS: note: A conversion that tile.keep holds in place: tile.local_load on line [[@LINE-3]] gives
    %back = tile.convert_layout %columns {tile.keep} : tensor<32x32xf32, #columns> -> tensor<32x32xf32, #rows>
    tile.store %back, %a[%c0, %c0] : tensor<32x32xf32, #rows> -> memref<32x32xf32>
    gpu.return
  }
}

// CHECK:      Shared memory
// CHECK-DAG:  4096 {{[#.]+}} buffer !tile.shared<32x32xf32,
// CHECK-DAG:  {{[#.]+}} scratch
// CHECK:      Line [[#LOAD]]: ld.shared.b32
// CHECK-NEXT: %columns = tile.local_load
// CHECK:      32 wavefronts where 1 would do

// HTML: <pre>%columns = tile.local_load {{.*}} // &lt;/pre&gt;&lt;b&gt;</pre>
