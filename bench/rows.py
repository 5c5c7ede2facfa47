"""Times the softmax and layer norm examples beside Triton and a copy, in GB/s.

Both sides take a row a block, in f16, and are tuned over the same warp counts.
The bytes counted are one read and one write of the matrix.
"""

import argparse
from collections.abc import Callable
from pathlib import Path

import harness
import torch
import triton
import triton.language as tl
from torch import Tensor

ELEMENTS = 2**28
WIDTHS = [1024, 4096, 16384]
WARPS = [2, 4, 8, 16]


def triton_softmax(src: tl.tensor, dst: tl.tensor, n: int, width: tl.constexpr) -> None:
    columns = tl.arange(0, width)
    offsets = tl.program_id(0) * n + columns
    x = tl.load(src + offsets, columns < n, float("-inf")).to(tl.float32)
    powers = tl.exp(x - tl.max(x, 0))
    tl.store(dst + offsets, powers * (1 / tl.sum(powers, 0)), columns < n)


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


def make_example(name: str, arrays: list[Tensor], warps: int) -> harness.Contender:
    rows, width = arrays[0].shape
    source = (harness.ROOT / "examples" / f"{name}.mlir").read_text()
    source = source.replace("<4096x", f"<{width}x")
    source = source.replace("num_warps = 4", f"num_warps = {warps}")
    kernel = harness.compile_kernel(source, may_spill=True)
    return lambda _: kernel.launch(
        *arrays, grid=(rows,), stream=torch.cuda.current_stream()
    )


def make_triton(name: str, arrays: list[Tensor], warps: int) -> harness.Contender:
    rows, width = arrays[0].shape
    kernel = triton.jit(triton_softmax if name == "softmax" else triton_layer_norm)
    return lambda _: kernel[(rows,)](*arrays, width, width, num_warps=warps)


def compare(name: str, width: int) -> dict[str, object]:
    src = torch.randn(ELEMENTS // width, width, dtype=torch.float16, device="cuda")
    dst = torch.empty_like(src)
    if name == "softmax":
        arrays, expected = [src, dst], src.float().softmax(1)
    else:
        weight, bias = torch.randn(2, 1, width, dtype=torch.float16, device="cuda")
        arrays = [src, weight, bias, dst]
        expected = torch.layer_norm(
            src.float(), [width], weight[0].float(), bias[0].float()
        )

    def tune(
        make: Callable[[str, list[Tensor], int], harness.Contender],
    ) -> harness.Contender:
        # A thread holds 8 to 128 elements.
        fitting = [warps for warps in WARPS if 8 <= width // (32 * warps) <= 128]
        trial = {str(warps): make(name, arrays, warps) for warps in fitting}
        for contender in trial.values():
            dst.fill_(float("nan"))
            contender(0)
            torch.testing.assert_close(dst.float(), expected, rtol=2e-3, atol=1e-5)
        seconds = harness.measure(trial, rounds=3)
        return trial[min(seconds, key=seconds.__getitem__)]

    seconds = harness.measure(
        {
            "TileLayout": tune(make_example),
            "Triton": tune(make_triton),
            "Copy": harness.make_copy(src, dst),
        }
    )
    return {
        "Kernel": name,
        "Columns": width,
        **{who: round(4e-9 * ELEMENTS / time) for who, time in seconds.items()},
        "Against Triton": seconds["Triton"] / seconds["TileLayout"],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--json", type=Path, help="also write the figures here")
    options = parser.parse_args()
    names = ["softmax", "layer_norm"]
    rows = [compare(name, width) for name in names for width in WIDTHS]
    harness.report(rows, options.json)


if __name__ == "__main__":
    main()
