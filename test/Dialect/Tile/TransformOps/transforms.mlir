// RUN: split-file %s %t
// DEFINE: %{apply} = --transform-preload-library=transform-library-paths=%t/script.mlir --transform-interpreter
// DEFINE: %{gemm} = --arg random:100x200 --arg random:72x200 --arg zeros:100x72

// RUN: tile-opt %examples/gemm.mlir %{apply}=entry-point=split -o %t/split.mlir
// RUN: FileCheck %s --check-prefix=SPLIT < %t/split.mlir
// RUN: tile-run %t/split.mlir --device sim --check --against %examples/gemm.mlir %{gemm}
// SPLIT-COUNT-4: tile.dot {{.*}}x16xbf16>, {{.*}} -> tensor<128x256xf32>
// SPLIT-NOT:     tile.dot

// RUN: tile-opt %examples/gemm.mlir %{apply}=entry-point=pipeline -o %t/ring.mlir
// RUN: FileCheck %s --check-prefix=RING < %t/ring.mlir
// RUN: tile-run %t/ring.mlir --device sim --check --against %examples/gemm.mlir %{gemm}
// RING: tile.alloc : !tile.shared<3x128x64xbf16>
// RING: tile.async_copy

// RUN: tile-opt %examples/slice_registers.mlir %{apply}=entry-point=legalize -o %t/own.mlir
// RUN: tile-opt %examples/slice_registers.mlir --tile-legalize-slices --tile-remove-conversions | diff - %t/own.mlir
// RUN: tile-opt %examples/slice_registers.mlir | not diff - %t/own.mlir

// The plugin brings the ops to stock mlir-opt.
// RUN: mlir-opt --load-dialect-plugin=%plugin %examples/gemm.mlir %{apply}=entry-point=split | diff - %t/split.mlir

// RUN: not tile-opt %examples/gemm.mlir %{apply}=entry-point=uneven 2>&1 | FileCheck %s --check-prefix=UNEVEN
// UNEVEN: script.mlir:{{.*}} error: {{.*}}expected split to divide K = 64 into equal pieces, got 5
// UNEVEN: gemm.mlir:{{.*}} note: the payload op is here

// A failure that is suppressed leaves the kernel as it was.
// RUN: tile-opt %examples/gemm.mlir -o %t/same.mlir
// RUN: tile-opt %examples/gemm.mlir %{apply}=entry-point=suppressed | diff - %t/same.mlir

// RUN: not tile-opt %examples/gemm.mlir %{apply}=entry-point=no_loop 2>&1 | FileCheck %s --check-prefix=NO-LOOP
// NO-LOOP: error: expected 'scf.for', got 'tile.dot'

// RUN: not tile-opt %examples/gemm.mlir %{apply}=entry-point=no_kernel 2>&1 | FileCheck %s --check-prefix=NO-KERNEL
// NO-KERNEL: error: expected a kernel or an op that holds one, got 'tile.dot'

// RUN: not tile-opt %examples/gemm.mlir %{apply}=entry-point=stale 2>&1 | FileCheck %s --check-prefix=STALE
// STALE: error: {{.*}}handle invalidated by a previously executed transform op

//--- script.mlir
!any = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @find(%root: !any {transform.readonly}) -> (!any, !any, !any) {
    %kernel = transform.structured.match ops{["gpu.func"]} in %root : (!any) -> !any
    %loop = transform.structured.match ops{["scf.for"]} in %kernel : (!any) -> !any
    %dot = transform.structured.match ops{["tile.dot"]} in %kernel : (!any) -> !any
    transform.yield %kernel, %loop, %dot : !any, !any, !any
  }

  transform.named_sequence @split(%root: !any {transform.readonly}) {
    %kernel, %loop, %dot = transform.include @find failures(propagate) (%root) : (!any) -> (!any, !any, !any)
    %new = transform.tile.split_dot %dot by [1, 1, 4] in %kernel : (!any, !any) -> !any
    transform.yield
  }

  transform.named_sequence @pipeline(%root: !any {transform.readonly}) {
    %kernel, %loop, %dot = transform.include @find failures(propagate) (%root) : (!any) -> (!any, !any, !any)
    %new = transform.tile.pipeline %loop stages 3 in %kernel : (!any, !any) -> !any
    transform.yield
  }

  transform.named_sequence @legalize(%root: !any {transform.consumed}) {
    %new = transform.tile.legalize_slices %root : (!any) -> !any
    transform.yield
  }

  transform.named_sequence @uneven(%root: !any {transform.readonly}) {
    %kernel, %loop, %dot = transform.include @find failures(propagate) (%root) : (!any) -> (!any, !any, !any)
    %new = transform.tile.split_dot %dot by [1, 1, 5] in %kernel : (!any, !any) -> !any
    transform.yield
  }

  transform.named_sequence @suppressed(%root: !any {transform.readonly}) {
    transform.include @uneven failures(suppress) (%root) : (!any) -> ()
    transform.yield
  }

  transform.named_sequence @no_loop(%root: !any {transform.readonly}) {
    %kernel, %loop, %dot = transform.include @find failures(propagate) (%root) : (!any) -> (!any, !any, !any)
    %new = transform.tile.pipeline %dot stages 3 in %kernel : (!any, !any) -> !any
    transform.yield
  }

  transform.named_sequence @no_kernel(%root: !any {transform.readonly}) {
    %kernel, %loop, %dot = transform.include @find failures(propagate) (%root) : (!any) -> (!any, !any, !any)
    %new = transform.tile.legalize_slices %dot : (!any) -> !any
    transform.yield
  }

  transform.named_sequence @stale(%root: !any {transform.readonly}) {
    %kernel, %loop, %dot = transform.include @find failures(propagate) (%root) : (!any) -> (!any, !any, !any)
    %cut = transform.tile.split_dot %dot by [1, 1, 4] in %kernel : (!any, !any) -> !any
    %new = transform.tile.pipeline %loop stages 3 in %cut : (!any, !any) -> !any
    transform.yield
  }
}
