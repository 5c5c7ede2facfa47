"""Times the transpose example beside Triton and a plain copy, in GB/s.

The example is retyped and retiled as text, and has no layout written. Its
figures and Triton's are the best of the same tiles and warp counts.
"""

import argparse
import re
from collections.abc import Callable
from pathlib import Path

import harness
import torch
import triton
import triton.language as tl
from torch import Tensor

Transpose = Callable[[Tensor, Tensor], object]

TYPES = {"i8": torch.int8, "f16": torch.float16, "f32": torch.float32}

# The extent of the square tile, and warps.
CONFIGURATIONS = [(32, 2), (32, 4), (64, 4), (64, 8), (128, 4), (128, 8), (128, 16)]


def triton_source(
    src: tl.tensor, dst: tl.tensor, n: tl.tensor, tile: tl.constexpr
) -> None:
    columns = tl.program_id(0) * tile + tl.arange(0, tile)
    rows = tl.program_id(1) * tile + tl.arange(0, tile)
    inside = (rows < n)[:, None] & (columns < n)[None, :]
    values = tl.load(src + rows[:, None] * n + columns[None, :], inside)
    tl.store(dst + columns[None, :] * n + rows[:, None], values, inside)


def make_example(element: str, tile: int, warps: int) -> Transpose:
    text = (harness.ROOT / "examples" / "transpose.mlir").read_text()
    text = re.sub(r"(%\w+: memref<\S+>)", r"\1 {tile.align = 16}", text)
    text = text.replace("64", str(tile)).replace("f32", element)
    text = text.replace("warps = 4", f"warps = {warps}")
    kernel = harness.compile_kernel(text, may_spill=True)

    def run(src: Tensor, dst: Tensor) -> None:
        grid = [triton.cdiv(extent, tile) for extent in dst.shape]
        kernel.launch(src, dst, grid=grid, stream=torch.cuda.current_stream())

    return run


def make_triton(tile: int, warps: int) -> Transpose:
    kernel = triton.jit(triton_source)

    def run(src: Tensor, dst: Tensor) -> None:
        grid = tuple(triton.cdiv(extent, tile) for extent in dst.shape)
        kernel[grid](src, dst, len(src), tile, num_warps=warps)

    return run


def compare(element: str, size: int) -> dict[str, object]:
    src = torch.randint(-128, 128, (size, size), dtype=torch.int8, device="cuda")
    src = src.to(TYPES[element])
    dst = torch.empty_like(src)

    def bind(transpose: Transpose) -> harness.Contender:
        dst.zero_()
        transpose(src, dst)
        if not torch.equal(dst, src.T):
            raise RuntimeError(f"a transpose of {element} is wrong")
        return lambda _: transpose(src, dst)

    makers: dict[str, Callable[[int, int], Transpose]] = {
        "TileLayout": lambda tile, warps: make_example(element, tile, warps),
        "Triton": make_triton,
    }
    best: dict[str, harness.Contender] = {"Copy": harness.make_copy(src, dst)}
    choices = {}
    for name, make in makers.items():
        trial = {f"{t}x{t}, {w} warps": bind(make(t, w)) for t, w in CONFIGURATIONS}
        seconds = harness.measure(trial, rounds=3)
        choices[f"{name}'s tile"] = choice = min(seconds, key=seconds.__getitem__)
        best[name] = trial[choice]
    rates = {name: 2e-9 * src.nbytes / s for name, s in harness.measure(best).items()}
    return {"Type": element, **rates, **choices}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=16384, help="a multiple of 16")
    parser.add_argument("--json", type=Path, help="also write the figures here")
    options = parser.parse_args()
    harness.report([compare(element, options.size) for element in TYPES], options.json)


if __name__ == "__main__":
    main()
