"""int4 weights times bf16, in groups of 128, beside Triton and PyTorch, in µs.

Each contender gets the weights in the order that it likes, packed ahead of time.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import harness
import torch
import triton_int4
from harness import Case, Variant
from torch import Tensor
from triton import cdiv
from triton_int4 import GROUP

SIZE = 8192


@dataclass(frozen=True)
class Choice:
    # Along N, M and K.
    tile: tuple[int, int, int]
    warps: int
    stages: int
    # How many warps of ours, or blocks of Triton's, share a tile along K.
    parts: int = 1
    # Triton's only: whether a group's scale multiplies its sums, not its weights.
    scales_sums: bool = False
    # Ours only: how many blocks share their loads of the activations.
    cluster: int = 1

    def __str__(self) -> str:
        return harness.describe_choice(
            self.tile,
            self.warps,
            self.stages,
            self.parts > 1 and f"{self.parts} parts",
            self.cluster > 1 and f"cluster {self.cluster}",
            self.scales_sums and "scaled sums",
        )


# The first two of each list also run on weights in plain order.
ONE_ROW = [
    Choice((32, 1, 512), 4, 4, parts=4),
    Choice((64, 1, 512), 8, 4, parts=4),
    Choice((64, 8, 512), 8, 4, parts=4),
    Choice((32, 1, 512), 4, 3, parts=4),
    Choice((32, 1, 1024), 8, 2, parts=8),
]
FEW_ROWS = [
    Choice((32, 16, 512), 4, 3, parts=4),
    Choice((64, 16, 512), 8, 4, parts=4),
    Choice((64, 16, 512), 16, 4, parts=4),
    Choice((32, 16, 256), 4, 6, parts=2),
]
MANY_ROWS = [
    Choice((64, 128, 256), 4, 3),
    Choice((64, 128, 256), 4, 3, cluster=2),
    Choice((128, 64, 256), 8, 4),
    Choice((64, 128, 128), 4, 6),
]
TRITON_FEW_ROWS = [
    Choice((64, 16, 128), 2, 3, parts=8),
    Choice((64, 16, 128), 4, 4, parts=8, scales_sums=True),
    Choice((64, 16, 128), 2, 3, parts=8, scales_sums=True),
    Choice((64, 16, 128), 2, 4, parts=4),
    Choice((64, 16, 128), 4, 3, parts=8, scales_sums=True),
    Choice((64, 16, 256), 2, 3, parts=4),
    Choice((64, 16, 256), 4, 3, parts=4),
    Choice((64, 16, 256), 4, 3, parts=4, scales_sums=True),
    Choice((32, 16, 128), 1, 3, parts=8),
    Choice((32, 16, 128), 2, 4, parts=4, scales_sums=True),
]
TRITON_MANY_ROWS = [
    Choice((64, 128, 128), 4, 3, parts=2),
    Choice((128, 128, 128), 8, 4, parts=2),
    Choice((64, 128, 128), 4, 3, parts=2, scales_sums=True),
    Choice((128, 128, 128), 8, 3, parts=2),
    Choice((128, 64, 128), 8, 3, parts=2),
    Choice((64, 64, 128), 4, 3, parts=2),
]

# The other orders of each array of weights, by its address.
_repacked: dict[int, Mapping[str, Sequence[Tensor]]] = {}


def pack(codes: Tensor) -> Tensor:
    return codes[:, 0::2] | codes[:, 1::2] << 4


def make_arrays(m: int) -> Sequence[Tensor]:
    codes = torch.randint(16, (SIZE, SIZE), dtype=torch.uint8, device="cuda")
    scales = (torch.rand(SIZE // GROUP, SIZE, device="cuda") + 0.5).bfloat16()
    w = pack(codes)
    offset = codes ^ 8
    _repacked[w.data_ptr()] = {
        "shuffled": [pack(codes.view(SIZE, -1, 4, 8).transpose(2, 3).flatten(1))],
        "Triton": [triton_int4.pack(codes)],
        "PyTorch": [
            torch._convert_weight_to_int4pack(offset[:, ::2] << 4 | offset[:, 1::2], 8),
            torch.stack([scales, torch.zeros_like(scales)], -1),
        ],
    }
    x = torch.randn(m, SIZE, dtype=torch.bfloat16, device="cuda")
    return [x, w, scales, torch.empty_like(x)]


def get_reference(x: Tensor, w: Tensor, scales: Tensor, _: Tensor) -> Tensor:
    signed = w.view(torch.int8)
    weights = torch.stack([signed << 4 >> 4, signed >> 4], -1).view(SIZE, -1, GROUP)
    return x.float() @ (weights * scales.T[:, :, None]).flatten(1).float().T


def read_gemm(choice: Choice, is_shuffled: bool) -> str:
    n, m, k = choice.tile
    shapes: dict[str, tuple[int, ...]] = {
        "packed": (n, k),
        "shuffled": (n, k // 32, 8, 4),
        "ordered": (n, k // 32, 4, 8),
        "scales_t": (k // GROUP, n),
        "scales": (n, k // GROUP),
        "weights": (n, k),
        "inputs": (m, k),
        "sum": (n, m),
        "result_t": (n, m),
        "result": (m, n),
    }
    if (parts := choice.parts) == 1:
        name = "gemm_int4"
        shapes["inputs_t"] = (k, m)
    else:
        name = "gemm_int4_decode"
        shapes["weight_parts"] = (n, parts, k // parts)
        shapes["input_parts"] = (m, parts, k // parts)
        shapes["left"] = (parts, n, k // parts)
        shapes["right"] = (parts, k // parts, m)
        shapes["sums"] = (parts, n, m)
    constants = {"tile_m": m, "tile_n": n, "tile_k": k}
    source = harness.read_example(name, choice.warps, shapes, constants, choice.stages)
    if not is_shuffled:
        source = harness.edit(source, "dequantize %packed", "dequantize %stored")
    if harness.get_target() != "sm_90a":
        return source
    source = harness.edit(
        source, "(?=tile.num_warps)", "tile.specialize_warps = true, "
    )
    return harness.add_cluster(source, choice.cluster)


def make_ours(choice: Choice, is_shuffled: bool) -> Variant:
    source = read_gemm(choice, is_shuffled)

    def run(x: Tensor, w: Tensor, scales: Tensor, y: Tensor) -> Tensor:
        if is_shuffled:
            (w,) = _repacked[w.data_ptr()]["shuffled"]
        grid = SIZE // choice.tile[0], cdiv(len(x), choice.tile[1])
        harness.compile_kernel(source).launch(x, w, scales, y, grid=grid)
        return y

    return run


def make_triton(choice: Choice) -> Variant:
    run = triton_int4.make(
        choice.tile, choice.warps, choice.stages, choice.parts, choice.scales_sums
    )
    return lambda x, w, *rest: run(x, *_repacked[w.data_ptr()]["Triton"], *rest)


def run_pytorch(x: Tensor, w: Tensor, *_: Tensor) -> Tensor:
    packed, scales = _repacked[w.data_ptr()]["PyTorch"]
    return torch._weight_int4pack_mm(x, packed, GROUP, scales)


def make_case(m: int) -> Case:
    ours = {1: ONE_ROW, 16: FEW_ROWS, 128: MANY_ROWS}[m]
    theirs = TRITON_FEW_ROWS if m <= 16 else TRITON_MANY_ROWS
    return Case(
        "int4_gemm",
        f"{m}x{SIZE}x{SIZE}",
        "µs",
        None,
        lambda: make_arrays(m),
        get_reference,
        2**-6,
        {
            "TileLayout": {str(choice): make_ours(choice, True) for choice in ours},
            "TileLayout, plain order": {
                str(choice): make_ours(choice, False) for choice in ours[:2]
            },
            "Triton": {str(choice): make_triton(choice) for choice in theirs},
            "PyTorch": {"its own": run_pytorch},
        },
    )


def get_cases() -> Iterator[Case]:
    return map(make_case, [1, 16, 128])
