"""The transpose example beside Triton and a plain copy, in GB/s read and written.

The example is retyped and retiled as text, and has no layout written. Both sides
are tuned over the same tiles and warp counts.
"""

import re
from collections.abc import Iterator

import harness
import torch
import triton
import triton.language as tl
from harness import Case, Variant
from torch import Tensor

SIZE = 16384
TYPES = {"i8": torch.int8, "f16": torch.float16, "f32": torch.float32}

# The extent of the square tile, and warps.
CHOICES = [(64, 4), (128, 8), (32, 2), (32, 4), (64, 8), (128, 4), (128, 16)]


@triton.jit  # type: ignore[untyped-decorator]
def triton_kernel(
    src: tl.tensor, dst: tl.tensor, n: tl.tensor, tile: tl.constexpr
) -> None:
    columns = tl.program_id(0) * tile + tl.arange(0, tile)
    rows = tl.program_id(1) * tile + tl.arange(0, tile)
    inside = (rows < n)[:, None] & (columns < n)[None, :]
    values = tl.load(src + rows[:, None] * n + columns[None, :], inside)
    tl.store(dst + columns[None, :] * n + rows[:, None], values, inside)


def make_example(element: str, tile: int, warps: int) -> Variant:
    text = harness.read_example("transpose", warps, {}, {})
    text = re.sub(r"(%\w+: memref<\S+>)", r"\1 {tile.align = 16}", text)
    text = text.replace("64", str(tile)).replace("f32", element)

    def run(src: Tensor, dst: Tensor) -> Tensor:
        kernel = harness.compile_kernel(text, may_spill=True)
        kernel.launch(src, dst, grid=[triton.cdiv(SIZE, tile)] * 2)
        return dst

    return run


def make_triton(tile: int, warps: int) -> Variant:
    def run(src: Tensor, dst: Tensor) -> Tensor:
        grid = (triton.cdiv(SIZE, tile),) * 2
        triton_kernel[grid](src, dst, SIZE, tile, num_warps=warps)
        return dst

    return run


def make_case(element: str) -> Case:
    def make_arrays() -> list[Tensor]:
        src = torch.randint(-128, 128, (SIZE, SIZE), dtype=torch.int8, device="cuda")
        src = src.to(TYPES[element])
        return [src, torch.empty_like(src)]

    names = {f"{tile}x{tile}, {warps} warps": (tile, warps) for tile, warps in CHOICES}
    return Case(
        "transpose",
        element,
        "GB/s",
        2e-9 * SIZE**2 * TYPES[element].itemsize,
        make_arrays,
        lambda src, _: src.T,
        0,
        {
            "TileLayout": {n: make_example(element, *c) for n, c in names.items()},
            "Triton": {n: make_triton(*c) for n, c in names.items()},
            "Copy": {"its own": harness.copy},
        },
    )


def get_cases() -> Iterator[Case]:
    return map(make_case, TYPES)
