// RUN: tile-opt %s --tile-set-target=target=sm_90a --tile-stage-stores --tile-stage-stores | FileCheck %s
// RUN: tile-opt %s --tile-stage-stores | FileCheck %s --check-prefix=SM80

// SM80-NOT: tile.async_store

!array = memref<?x?xbf16>
!sums = memref<?x?xf32>
!a = tensor<128x64xbf16>
!b = tensor<64x256xbf16>
!sum = tensor<128x256xf32>
!result = tensor<128x256xbf16>

// Four pieces take turns in two buffers, and the last two are waited for in the
// next iteration.
// CHECK-LABEL: @persistent
// CHECK:      %[[EVEN:.*]] = tile.alloc : !tile.shared<128x64xbf16>
// CHECK-NEXT: %[[ODD:.*]] = tile.alloc : !tile.shared<128x64xbf16>
// CHECK:      %[[LAST:.*]]:2 = scf.for {{.*}} iter_args(%[[P:.*]] = %{{.*}}, %[[Q:.*]] = %{{.*}}) ->
// CHECK:        tile.dot
// CHECK:        tile.async_wait %[[P]], %[[Q]]
// CHECK-NEXT:   tile.local_store %{{.*}}, %[[EVEN]]
// CHECK-NEXT:   %[[K0:.*]] = tile.async_store %[[EVEN]], {{.*}} {tile.may_fall_back, via = "tma"}
// CHECK-NOT:    tile.async_wait
// CHECK:        %[[K1:.*]] = tile.async_store %[[ODD]]
// CHECK:        tile.async_wait %[[K0]]
// CHECK:        %[[K2:.*]] = tile.async_store %[[EVEN]]
// CHECK:        tile.async_wait %[[K1]]
// CHECK:        %[[K3:.*]] = tile.async_store %[[ODD]]
// CHECK-NEXT:   scf.yield %[[K2]], %[[K3]]
// CHECK:      tile.async_wait %[[LAST]]#0, %[[LAST]]#1
func.func @persistent(%c: !array {tile.align = 16}, %a: !a, %b: !b, %zero: !sum, %n: index) {
  %c0 = arith.constant 0 : index
  %c128 = arith.constant 128 : index
  scf.for %m = %c0 to %n step %c128 {
    %sum = tile.dot %a, %b, %zero : !a, !b -> !sum
    %result = arith.truncf %sum : !sum to !result
    tile.store %result, %c[%m, %c0] : !result -> !array
  }
  return
}

// CHECK-LABEL: @reads_the_array
// CHECK:      scf.for
// CHECK-NEXT:   tile.async_wait
// CHECK-NEXT:   tile.load
// CHECK-COUNT-8: tile.async_store {{.*}} {reduce = "add", {{.*}} : !tile.shared<128x32xf32>
func.func @reads_the_array(%c: !sums {tile.align = 16}, %a: !a, %b: !b, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    %old = tile.load %c[%c0, %c0] : !sums -> !sum
    %sum = tile.dot %a, %b, %old : !a, !b -> !sum
    tile.atomic_add %sum, %c[%c0, %c0] : !sum -> !sums
  }
  return
}

// CHECK-LABEL: @little_room
// CHECK-COUNT-2: tile.alloc : !tile.shared<128x32xbf16>
func.func @little_room(%c: !array {tile.align = 16}, %a: !a, %b: !b, %zero: !sum) {
  %c0 = arith.constant 0 : index
  %other = tile.alloc : !tile.shared<208x1024xi8>
  %sum = tile.dot %a, %b, %zero : !a, !b -> !sum
  %result = arith.truncf %sum : !sum to !result
  tile.store %result, %c[%c0, %c0] : !result -> !array
  return
}

// CHECK-LABEL: @left_alone
// CHECK-NOT: tile.async_store
func.func @left_alone(%c: !sums {tile.align = 16}, %unaligned: !sums, %a: !a, %b: !b, %zero: !sum, %j: index) {
  %c0 = arith.constant 0 : index
  %sum = tile.dot %a, %b, %zero : !a, !b -> !sum
  tile.store %zero, %c[%c0, %c0] : !sum -> !sums
  tile.store %sum, %c[%c0, %c0] {tile.keep} : !sum -> !sums
  tile.store %sum, %c[%c0, %j] : !sum -> !sums
  tile.store %sum, %unaligned[%c0, %c0] : !sum -> !sums
  return
}
