# RUN: %python %s
"""An instruction that the target lacks is refused with the cause and a remedy."""

from refusals import assert_accepted, assert_refused, write_kernel

ARRAY = "memref<?x?xf32> {tile.align = 16}"
BUFFER, HALVES, SUMS = (
    "!tile.shared<4x32xf32>",
    "tensor<64x64xf16>",
    "tensor<64x64xf32>",
)
STORE = "memref.store %f, %a[%c0, %c0] : memref<?x?xf32>"
BODIES = {
    "TMA": f"""%b = tile.alloc : {BUFFER}
        %k = tile.async_copy %a[%c0, %c0], %b {{via = "tma"}} : memref<?x?xf32> -> {BUFFER}
        tile.async_wait %k""",
    "wgmma": f"""%x = arith.constant dense<1.0> : {HALVES}
        %z = arith.constant dense<1.0> : {SUMS}
        %d = tile.dot %x, %x, %z {{via = "wgmma"}} : {HALVES}, {HALVES} -> {SUMS}
        tile.store %d, %a[%c0, %c0] : {SUMS} -> memref<?x?xf32>""",
    "elect.sync": f"""%i = nvvm.elect.sync -> i1
        %f = arith.uitofp %i : i1 to f32
        {STORE}""",
    "setmaxnreg": "nvvm.setmaxregister decrease 40",
    "clusters": "nvvm.cluster.arrive",
    # Only LLVM knows of this one.
    "llvm.nvvm.fence.proxy.async": (
        'llvm.call_intrinsic "llvm.nvvm.fence.proxy.async"() : () -> ()'
    ),
}
for cause, body in BODIES.items():
    kernel = write_kernel(body, ARRAY, "tile.num_warps = 4")
    assert_accepted(["tile-compile", "-", "--target", "sm_90a"], kernel)
    assert_refused(["tile-compile", "-"], kernel, cause, "compile for")
