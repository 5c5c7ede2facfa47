# RUN: %python %s
"""Conversions with replicas, with short rounds, of bytes, and across both dimensions."""

from case_check import SHARED, Run, check_kernel, make_numbers, to_array
from inline_kernel import get_indices, write_kernel
from layout_text import Dims, blocked, memref, mma, tensor
from number_tables import get_width


def check(
    shape: Dims,
    element: str,
    source: str,
    destination: str,
    warps: int = 4,
    scratch_bytes: int = 0,
    keep: str = "{tile.keep}",
) -> list[Run]:
    """No conversion has bank conflicts, on either side."""
    zeros = get_indices([0] * len(shape))
    scratch = f"!tile.shared<{scratch_bytes}xi8>"
    kernel = write_kernel(
        "%in: !array, %out: !array",
        f"""
        {f"%bytes = tile.alloc : {scratch}" if scratch_bytes else ""}
        %x = tile.load %in[{zeros}] {keep} : !array -> !source
        %y = tile.convert_layout %x {f"scratch(%bytes : {scratch})" if scratch_bytes else ""}
            {keep} : !source -> !destination
        tile.store %y, %out[{zeros}] {keep} : !destination -> !array
        """,
        f"tile.num_warps = {warps}",
        array=memref(shape, element),
        source=tensor(shape, element, source),
        destination=tensor(shape, element, destination),
    )
    array = to_array(make_numbers(shape, element), element)
    runs = check_kernel(kernel, [array], [array])
    for run in runs:
        assert not run.has_conflicts(), run
    return runs


def assert_shuffles(runs: list[Run]) -> None:
    for run in runs:
        assert run.count("shfl") and not run.count(*SHARED, "bar"), run


# Replicas: each warp already holds what it needs.
column = blocked([1, 1], [32, 1], [4, 1], [1, 0])
assert_shuffles(check([16, 1], "f32", column, blocked([1, 8], [4, 8], [4, 1], [1, 0])))
assert_shuffles(check([32, 1], "f16", column, blocked([2, 1], [4, 8], [4, 1], [0, 1])))
assert_shuffles(check([16, 1], "i64", column, mma([2, 2])))

# Bytes change places within words, and between lanes.
lanes = blocked([1, 1], [4, 8], [1, 1], [1, 0])
assert_shuffles(check([16, 8], "i8", mma([1, 1]), lanes, warps=1))
check([16, 8], "i8", lanes, mma([1, 1]), warps=1)
check([16, 16], "f8E5M2", mma([1, 1]), blocked([1, 4], [8, 4], [1, 1], [1, 0]), warps=1)

# Both sides want vectors, along different dimensions.
rows = blocked([1, 4], [2, 16], [4, 1], [1, 0])
columns = blocked([4, 1], [16, 2], [1, 4], [0, 1])
for element, *pair in (
    ("f32", rows, columns),
    ("f32", columns, rows),
    ("i8", rows, columns),
):
    for run in check([64, 64], element, pair[0], pair[1]):
        assert run.count(*SHARED), run
check([3, 96], "i16", rows, columns)

# A thread holds 4 neighbours, and a round has room for 2 from each of 64 threads.
first = blocked([1, 1, 4], [32, 1, 1], [1, 2, 1], [2, 1, 0])
second = blocked([1, 1, 4], [16, 2, 1], [2, 1, 1], [2, 1, 0])
for element in "f32", "f64":
    pair_bytes = 2 * get_width(element) // 8
    for run in check([32, 2, 4], element, first, second, 2, 64 * pair_bytes):
        assert run.get_widths("st.shared") == {pair_bytes}, run
# Here the tile itself has only 2 of them.
fours = blocked([1, 4], [32, 1], [4, 1], [1, 0])
check([128, 2], "f32", fours, blocked([4, 1], [16, 2], [4, 1], [0, 1]))
