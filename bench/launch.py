"""The host's time for a launch that is already compiled, beside Triton's.

Also compares the GEMM of examples/torch_gemm.py with its twin in tile IR.
"""

import argparse
import statistics
import sys
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import harness
import torch
import triton
import triton.language as ttl
from triton.tools.tensor_descriptor import TensorDescriptor

import tilelayout as tl

sys.path.insert(0, str(harness.ROOT / "examples"))

from torch_gemm import gemm  # noqa: E402  # isort: skip

Launch = Callable[[], object]

# Fewer than the driver queues before it makes the host wait.
LAUNCHES = 200


@tl.kernel
def add(a: tl.Array, b: tl.Array, c: tl.Array, *, BLOCK: int = 256) -> None:
    at = tl.block_id() * BLOCK
    tl.store(c, at, tl.load(a, at, BLOCK) + tl.load(b, at, BLOCK))


@triton.jit  # type: ignore[untyped-decorator]
def triton_add(
    a: ttl.tensor, b: ttl.tensor, c: ttl.tensor, BLOCK: ttl.constexpr
) -> None:
    at = ttl.program_id(0) * BLOCK + ttl.arange(0, BLOCK)
    ttl.store(c + at, ttl.load(a + at) + ttl.load(b + at))


@triton.jit
def triton_gemm(a, b, c):  # type: ignore[no-untyped-def]
    c.store([0, 0], ttl.dot(a.load([0, 0]), b.load([0, 0]).T).to(ttl.bfloat16))


def time_host(launches: Mapping[str, Launch], rounds: int) -> dict[str, float]:
    """The median microseconds that the host spends in each, taken in turn."""
    samples: dict[str, list[float]] = {name: [] for name in launches}
    for _ in range(rounds + 1):
        for name, launch in launches.items():
            torch.cuda.synchronize()
            start = time.perf_counter()
            for _ in range(LAUNCHES):
                launch()
            samples[name].append((time.perf_counter() - start) / LAUNCHES * 1e6)
    return {name: statistics.median(times[1:]) for name, times in samples.items()}


def compare_launches(rounds: int) -> list[dict[str, object]]:
    a, b, c = (torch.randn(256, device="cuda") for _ in range(3))
    x, y, z = (torch.randn(64, 64, device="cuda").bfloat16() for _ in range(3))
    from_ir = add.specialize(a, b, c)
    tuned = tl.autotune([{"BLOCK": 256}, {"BLOCK": 512}])(add)

    def describe(array: torch.Tensor) -> Any:
        return TensorDescriptor.from_tensor(array, [64, 64])

    times = time_host(
        {
            "add, from IR": lambda: from_ir.launch(a, b, c, grid=(1,)),
            "add, with a constant": lambda: add.launch(a, b, c, grid=(1,), BLOCK=256),
            "add, autotuned": lambda: tuned.launch(a, b, c, grid=lambda _: (1,)),
            "GEMM, with tensor maps": lambda: gemm.launch(x, y, z, grid=(1,)),
            "Triton's add": lambda: triton_add[(1,)](a, b, c, BLOCK=256),
            "Triton's GEMM": lambda: triton_gemm[(1,)](*map(describe, (x, y, z))),
        },
        rounds,
    )
    rows: list[dict[str, object]] = []
    for name, ours in times.items():
        if not name.startswith("Triton"):
            theirs = times["Triton's " + name.partition(",")[0]]
            rows.append(
                {
                    "launch": name,
                    "ours, us": ours,
                    "Triton, us": theirs,
                    "ratio": ours / theirs,
                }
            )
    return rows


def compare_twins(size: int, rounds: int) -> dict[str, object]:
    a, b, c = (torch.randn(size, size, device="cuda").bfloat16() for _ in range(3))
    twin = tl.compile(harness.read_source("gemm"))
    grid = (8, size // 256, size // 128 // 8)
    contenders: dict[str, harness.Contender] = {
        "Python": lambda _: gemm.launch(a, b, c, grid=grid),
        "gemm.mlir": lambda _: twin.launch(a, b, c, grid=grid),
        "torch.matmul": lambda _: torch.matmul(a, b.T, out=c),
    }
    expected = torch.matmul(a, b.T)
    for contender in contenders.values():
        c.zero_()
        contender(0)
        torch.testing.assert_close(c, expected, atol=0.1, rtol=2**-6)
    seconds = harness.measure(contenders, runs=4, rounds=rounds)
    rates = {f"{name}, TFLOP/s": 2e-12 * size**3 / s for name, s in seconds.items()}
    return {"bf16 GEMM": f"{size}^3", **rates}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=25)
    parser.add_argument("--json", type=Path, help="write the launches' rows here")
    options = parser.parse_args()
    harness.report(compare_launches(options.rounds), options.json)
    print()
    harness.report([compare_twins(4096, options.rounds)], None)


if __name__ == "__main__":
    main()
