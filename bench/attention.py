"""The attention example beside PyTorch's flash kernel and cuDNN, in TFLOP/s.

The work counted is that of the two products, and half of it under a causal mask.
"""

from collections.abc import Iterator

import harness
import torch
from harness import Case, Variant
from torch import Tensor
from torch.nn.attention import SDPBackend, sdpa_kernel

BATCH, HEADS, LENGTH = 4, 32, 4096

# By head size: the queries and keys of a tile, warps, and stages.
CHOICES = {
    128: [(128, 128, 8, 2), (64, 64, 4, 2), (128, 144, 8, 2), (64, 128, 4, 2)],
    96: [(128, 128, 8, 2), (128, 128, 8, 3), (128, 144, 8, 2), (128, 176, 8, 2)],
    64: [(64, 128, 4, 2), (128, 128, 8, 3), (64, 64, 4, 2), (128, 192, 8, 2)],
}


def make_example(
    size: int, is_causal: bool, m: int, n: int, warps: int, stages: int
) -> Variant:
    shapes = {
        **dict.fromkeys(["queries", "output"], (m, size)),
        **dict.fromkeys(["scores", "weights", "places", "mask"], (m, n)),
        "keys": (n, size),
        "keys_t": (size, n),
        "rows": (m,),
        "column": (m, 1),
    }
    constants = {"tile_m": m, "tile_n": n}
    source = harness.read_example("attention", warps, shapes, constants, stages)

    def run(*arrays: Tensor) -> Tensor:
        heads = [array.flatten(0, 1) for array in arrays]
        grid = (-(-LENGTH // m), BATCH * HEADS)
        kernel = harness.compile_kernel(source)
        kernel.launch(*heads, size**-0.5, is_causal, grid=grid)
        return arrays[-1]

    return run


def make_peer(backend: SDPBackend, is_causal: bool) -> dict[str, Variant]:
    def run(q: Tensor, k: Tensor, v: Tensor, _: Tensor) -> Tensor:
        with sdpa_kernel(backend):
            attend = torch.nn.functional.scaled_dot_product_attention
            return attend(q, k, v, is_causal=is_causal)

    return {"its own": run}


def make_case(size: int, is_causal: bool) -> Case:
    shape = (BATCH, HEADS, LENGTH, size)

    def attend(*arrays: Tensor) -> Tensor:
        """In f32, a few heads at a time."""
        mask = torch.full((LENGTH, LENGTH), -torch.inf, device="cuda").triu(1)
        pieces = (array.flatten(0, 1).float().split(4) for array in arrays[:3])
        outputs = [
            mask.baddbmm(q, k.mT, beta=is_causal, alpha=size**-0.5).softmax(2) @ v
            for q, k, v in zip(*pieces, strict=True)
        ]
        return torch.cat(outputs).view(shape)

    ours = {
        harness.describe_choice(c[:2], *c[2:]): make_example(size, is_causal, *c)
        for c in CHOICES[size]
        # The example masks one tile of keys, which must hold the whole diagonal.
        if not is_causal or c[1] % c[0] == 0
    }
    return Case(
        "attention",
        "x".join(map(str, shape)) + (" causal" if is_causal else ""),
        "TFLOP/s",
        (2e-12 if is_causal else 4e-12) * BATCH * HEADS * LENGTH**2 * size,
        lambda: torch.randn(4, *shape, dtype=torch.bfloat16, device="cuda").unbind(),
        attend,
        2**-6,
        {
            "TileLayout": ours,
            "PyTorch flash": make_peer(SDPBackend.FLASH_ATTENTION, is_causal),
            "cuDNN": make_peer(SDPBackend.CUDNN_ATTENTION, is_causal),
        },
    )


def get_cases() -> Iterator[Case]:
    return (
        make_case(size, is_causal) for size in CHOICES for is_causal in (False, True)
    )
