# RUN: %python %s
"""The 128-byte swizzle is Sw<3,4,3> over bytes; each answer says what it counts."""

from pathlib import Path

import numpy as np
from by_value import assert_equal, get_devices, make_random
from inline_kernel import compile_kernel, write_kernel
from layout_tool import ask, run
from refusals import assert_refused

OVER_BYTES = "Sw<3,4,3>"
OVER_ELEMENTS = {4: "Sw<3,5,3>", 8: "Sw<3,4,3>", 16: "Sw<3,3,3>", 32: "Sw<3,2,3>"}


def get_rows(bits: int) -> str:
    return f"(8,{1024 // bits}):({1024 // bits},1)"


def get_spellings(bits: int) -> list[str]:
    return [
        f"{OVER_ELEMENTS[bits]} o {get_rows(bits)}",
        f"{OVER_BYTES} o smem_ptr[{bits}b](unset) o {get_rows(bits)}",
        f"smem_ptr[{bits}b](0x400) o {OVER_ELEMENTS[bits]} o _0 o {get_rows(bits)}",
        f"#ttg.nvmma_shared<{{swizzlingByteWidth = 128, elementBitWidth = {bits}}}>",
    ]


def assert_states_unit(bits: int, *arguments: str) -> None:
    said = " ".join(run(*arguments).split())
    unit = f"counts elements of {bits} bits; over bytes it is {OVER_BYTES}"
    assert f"{OVER_ELEMENTS[bits]} {unit}" in said, said


def test_show(bits: int, layout: str) -> None:
    command = ["show", layout, f"--shape=8x{1024 // bits}", f"--dtype=i{bits}"]
    assert_states_unit(bits, *command)
    for row, byte in (1, 0), (6, 84):
        answer = ask(*command, f"--element={row},{8 * byte // bits}")
        assert answer["byte_address"] == 128 * row + (byte ^ 16 * row)
    assert answer["swizzle"] == {"elements": OVER_ELEMENTS[bits], "bytes": OVER_BYTES}


def test_other_commands() -> None:
    plain, pointer, *_ = get_spellings(16)
    assert_states_unit(16, "cute", "tile_to_shape", pointer, "(16,64)")
    assert "counts elements, not bytes" in run("cute", "eval", plain)
    assert (
        ask("cute", "eval", pointer)["values"] == ask("cute", "eval", plain)["values"]
    )
    copy = ["copy", "--atom=ldmatrix.x4", "--mma=m16n8k16", "--shape=16x64"]
    assert_states_unit(16, *copy, "--shared", pointer)
    columns = ["(32,1):(1,0)", "(32,64):(64,1)", "--values=1x8", "--shape=32x64"]
    assert_states_unit(16, "wavefronts", *columns)
    for command in ["show", pointer], [*copy, "--shared", pointer]:
        assert_refused(["tile-layout", *command, "--dtype=i8"], "", "8 bits", "16")


def write_copy(layout: str) -> Path:
    return write_kernel(
        "%src: !array {tile.align = 16}, %dst: !array",
        """%b = tile.alloc : !buffer
        %k = tile.async_copy %src[%c0, %c0], %b {via = "tma"} : !array -> !buffer
        tile.async_wait %k
        %t = tile.local_load %b : !buffer -> tensor<16x64xf16>
        tile.store %t, %dst[%c0, %c0] : tensor<16x64xf16> -> !array""",
        array="memref<16x64xf16>",
        buffer=f'!tile.shared<16x64xf16, #tile.cute<"{layout}">>',
    )


def test_kernels() -> None:
    """TMA writes its own swizzle, so a wrong unit would scramble the rows."""
    src = make_random((16, 64), np.float16)
    for layout in get_spellings(16)[:2]:
        for device in get_devices(["sm_90a"]):
            assert_equal(device.run(write_copy(layout), src, 0 * src)[1], src)
    for layout, cause in [
        (f"{OVER_BYTES} o {get_rows(16)}", "TMA"),
        (f"{OVER_BYTES} o smem_ptr[8b] o {get_rows(16)}", "elements of 16 bits"),
    ]:
        result = compile_kernel(write_copy(layout))
        assert result.returncode == 1 and cause in result.stderr, result.stderr


for width in OVER_ELEMENTS:
    for spelling in get_spellings(width):
        test_show(width, spelling)
test_other_commands()
test_kernels()
