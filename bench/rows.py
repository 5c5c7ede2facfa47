"""The softmax and layer norm examples beside Triton and a copy, in GB/s.

Both sides take a row a block, in f16, and are tuned over the same warp counts.
The bytes counted are one read and one write of the matrix.
"""

from collections.abc import Iterator

import harness
import torch
import triton
import triton.language as tl
from harness import Case, Variant
from torch import Tensor

ELEMENTS = 2**28
WIDTHS = [1024, 4096, 16384]
WARPS = [4, 8, 2, 16]


@triton.jit  # type: ignore[untyped-decorator]
def triton_softmax(src: tl.tensor, dst: tl.tensor, n: int, width: tl.constexpr) -> None:
    columns = tl.arange(0, width)
    offsets = tl.program_id(0) * n + columns
    x = tl.load(src + offsets, columns < n, float("-inf")).to(tl.float32)
    powers = tl.exp(x - tl.max(x, 0))
    tl.store(dst + offsets, powers * (1 / tl.sum(powers, 0)), columns < n)


@triton.jit  # type: ignore[untyped-decorator]
def triton_layer_norm(
    src: tl.tensor,
    weight: tl.tensor,
    bias: tl.tensor,
    dst: tl.tensor,
    n: int,
    width: tl.constexpr,
) -> None:
    columns = tl.arange(0, width)
    inside = columns < n
    offsets = tl.program_id(0) * n + columns
    x = tl.load(src + offsets, inside, 0.0).to(tl.float32)
    centred = tl.where(inside, x - tl.sum(x, 0) / n, 0.0)
    normal = centred * tl.rsqrt(tl.sum(centred * centred, 0) / n + 1e-5)
    w = tl.load(weight + columns, inside).to(tl.float32)
    b = tl.load(bias + columns, inside).to(tl.float32)
    tl.store(dst + offsets, normal * w + b, inside)


def make_example(name: str, width: int, warps: int) -> Variant:
    source = harness.read_example(name, warps, {}, {}).replace("<4096x", f"<{width}x")

    def run(*arrays: Tensor) -> Tensor:
        kernel = harness.compile_kernel(source, may_spill=True)
        kernel.launch(*arrays, grid=(len(arrays[0]),))
        return arrays[-1]

    return run


def make_triton(name: str, width: int, warps: int) -> Variant:
    kernel = triton_softmax if name == "softmax" else triton_layer_norm

    def run(*arrays: Tensor) -> Tensor:
        kernel[(len(arrays[0]),)](*arrays, width, width, num_warps=warps)
        return arrays[-1]

    return run


def softmax(src: Tensor, _: Tensor) -> Tensor:
    return src.softmax(1, dtype=torch.float32)


def layer_norm(src: Tensor, weight: Tensor, bias: Tensor, _: Tensor) -> Tensor:
    return torch.layer_norm(
        src.float(), src.shape[1:], weight[0].float(), bias[0].float()
    )


def make_case(name: str, width: int) -> Case:
    rows = ELEMENTS // width
    heights = [rows, rows] if name == "softmax" else [rows, 1, 1, rows]
    # A thread holds 8 to 128 elements.
    choices = {f"{w} warps": w for w in WARPS if 8 <= width // (32 * w) <= 128}
    return Case(
        "rows",
        f"{name} {width}",
        "GB/s",
        4e-9 * ELEMENTS,
        lambda: [
            torch.randn(h, width, dtype=torch.half, device="cuda") for h in heights
        ],
        softmax if name == "softmax" else layer_norm,
        2**-10,
        {
            "TileLayout": {n: make_example(name, width, w) for n, w in choices.items()},
            "Triton": {n: make_triton(name, width, w) for n, w in choices.items()},
            "Copy": {"its own": harness.copy},
        },
    )


def get_cases() -> Iterator[Case]:
    return (make_case(n, width) for n in ("softmax", "layer_norm") for width in WIDTHS)
