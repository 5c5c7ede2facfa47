"""Times the steps of docs/tutorial.md, beside PyTorch. Needs an sm_90 GPU."""

import functools
from collections.abc import Mapping, Sequence

import gemm
import harness
import torch
from harness import Variant
from torch import Tensor

MATRIX_SIZE = 16384
GEMM_SIZE = 8192


def read(name: str, without: str | None = None) -> str:
    source = harness.read_source(name)
    return harness.edit(source, without, "") if without else source


def make_step(source: str, target: str, *grid: int) -> Variant:
    def run(*arrays: Tensor) -> Tensor:
        kernel = harness.compile_kernel(source, may_spill=True, target=target)
        kernel.launch(*arrays, grid=grid)
        return arrays[-1]

    return run


def time_steps(
    steps: Mapping[str, Variant],
    arrays: Sequence[Tensor],
    expected: Tensor,
    tolerance: float,
) -> dict[str, float]:
    """The seconds of each step, once its result is known to be right."""

    def run(step: Variant, _: int) -> Tensor:
        return step(*arrays)

    for step in steps.values():
        harness.check(step, arrays, expected, tolerance)
    contenders = {name: functools.partial(run, step) for name, step in steps.items()}
    return harness.measure(contenders, runs=2)


def time_moves(
    steps: Mapping[str, Variant], columns: int, transposes: bool = False
) -> list[dict[str, object]]:
    src = torch.randn(MATRIX_SIZE, columns, dtype=torch.float16, device="cuda")
    expected = src.T if transposes else src
    times = time_steps(steps, [src, torch.empty_like(src)], expected, 0)
    return [{"Step": s, "GB/s": 2e-9 * src.nbytes / t} for s, t in times.items()]


def time_copies() -> list[dict[str, object]]:
    """A launch adds the promises that hold, so step 1 gets rows of odd length."""
    size = MATRIX_SIZE
    copy = make_step(read("tutorial/copy"), "sm_80", size // 128, size // 32)
    transposes = {
        name: make_step(
            read("tutorial/transpose", without), "sm_80", size // 64, size // 64
        )
        for name, without in [
            ("3. Transpose, row-major buffer", None),
            ("3. Transpose, layout left out", ", #rows"),
        ]
    }
    return [
        *time_moves({"1. Copy, unaligned rows": copy}, size - 1),
        *time_moves(
            {"2. Copy, aligned rows": copy, "PyTorch, copy": harness.copy}, size
        ),
        *time_moves(transposes, size, transposes=True),
    ]


def time_gemms() -> list[dict[str, object]]:
    size = GEMM_SIZE
    small, rows, columns = (size // 64, size // 64), size // 128, size // 256
    pipelined = read("tutorial/gemm", r" \{tile.stages = 1\}")
    steps = {
        "4. A first GEMM": make_step(read("tutorial/gemm"), "sm_80", *small),
        "5. Pipelining": make_step(pipelined, "sm_80", *small),
        "6. Larger tiles, one stage": make_step(
            harness.edit(read("gemm"), r"(scf.yield .*\n *})", r"\1 {tile.stages = 1}"),
            "sm_80",
            rows,
            columns,
        ),
        "6. Larger tiles": make_step(read("gemm"), "sm_80", rows, columns),
        "7. Hopper": make_step(read("gemm"), "sm_90a", rows, columns),
        "8. Bands": make_step(read("gemm"), "sm_90a", 16, columns, rows // 16),
        "8. Persistent blocks": make_step(
            read("gemm_persistent"), "sm_90a", harness.count_multiprocessors() // 2 * 2
        ),
        "cuBLAS": gemm.run_cublas,
    }
    case = gemm.make_case("tutorial", (size, size, size), {})
    arrays = case.make_arrays()
    times = time_steps(steps, arrays, case.reference(*arrays), case.tolerance)
    return [{"Step": s, "TFLOP/s": case.get_figure(t)} for s, t in times.items()]


if __name__ == "__main__":
    torch.manual_seed(0)
    harness.report([*time_copies(), *time_gemms()], None)
