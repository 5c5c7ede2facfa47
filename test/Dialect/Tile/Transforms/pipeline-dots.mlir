// On mma.sync, reads and refills stand between the steps of the dot, and a trip
// has one barrier and no branch.
//
// RUN: tile-opt %examples/gemm.mlir --tile-stage-loads --tile-select-copies --tile-select-dots \
// RUN:   --tile-assign-layouts --tile-pipeline --tile-expand-conversions --tile-lower-async \
// RUN:   --tile-allocate-shared --tile-insert-barriers \
// RUN:   | grep -vE 'arith|subview|transpose|stage|commit' | FileCheck %s
// RUN: tile-compile %examples/gemm.mlir --target sm_80 | FileCheck %s --check-prefix PTX
// RUN: sed 's/%%sum : !left/%%sum {via = "mma_sync"} : !left/' %examples/gemm.mlir \
// RUN:   | tile-compile - --target sm_90a | FileCheck %s --check-prefix PTX

// CHECK:      scf.for
// CHECK:      scf.for
// CHECK-NEXT:   tile.wait_group cp_async 2
// CHECK-NEXT:   gpu.barrier
// CHECK-NEXT:   tile.local_load {{.*}} -> tensor<128x16xbf16
// CHECK-NEXT:   tile.local_load {{.*}} -> tensor<16x256xbf16
// CHECK-NEXT:   tile.dot %arg{{[0-9]+}}, %arg{{[0-9]+}}, %arg
// CHECK-NEXT:   tile.local_load
// CHECK-NEXT:   tile.local_load
// CHECK-NEXT:   tile.dot %
// CHECK-NEXT:   tile.local_load
// CHECK-NEXT:   tile.local_load
// CHECK-NEXT:   tile.cp_async
// CHECK-NEXT:   tile.dot %
// CHECK-NEXT:   tile.local_load
// CHECK-NEXT:   tile.local_load
// CHECK-NEXT:   tile.cp_async
// CHECK-NEXT:   tile.dot %
// CHECK-NEXT:   scf.yield
// CHECK:      scf.if
// CHECK-NEXT:   tile.dot %

// PTX:          bar.sync
// PTX-NOT:      {{bra|bar.sync}}
// PTX:          cp.async.commit_group
// PTX-NOT:      {{bra|bar.sync}}
// PTX:          cp.async.commit_group
// PTX-NOT:      bar.sync
// PTX:          bra
