# RUN: %python %s
"""Where offsets carry from one mode into the next, CuTe's rule gives a wrong layout.

Ours is the map that was asked for, or an error.
"""

import json
import random
import subprocess
from math import prod

from layout_tool import ask
from refusals import assert_refused

Leaves = list[tuple[int, int]]


def spell(leaves: Leaves) -> str:
    return ":".join(str(numbers) for numbers in zip(*leaves, strict=True))


def apply(leaves: Leaves, index: int) -> int:
    """The last leaf counts on past the size."""
    (size, stride), *rest = leaves
    return (
        index % size * stride + apply(rest, index // size) if rest else index * stride
    )


def is_composed(outer: Leaves, inner: Leaves) -> bool:
    """Checks the result by value, or that a refusal names its cause."""
    command = ["tile-layout", "cute", "composition", spell(outer), spell(inner)]
    done = subprocess.run([*command, "--format=json"], capture_output=True, text=True)
    indices = range(prod(size for size, _ in inner))
    wanted = [apply(outer, apply(inner, index)) for index in indices]
    if done.returncode == 0:
        assert json.loads(done.stdout)["values"] == wanted, command
        return True
    assert done.returncode == 1, command
    if "divisibility condition fails" not in done.stderr:
        assert "carry" in done.stderr, done.stderr
        assert ", ".join(map(str, wanted[:16])) in done.stderr, done.stderr
    return False


def refuse(function: str, *operands: str, causes: tuple[str, ...] = ()) -> None:
    assert_refused(["tile-layout", "cute", function, *operands], "", "carry", *causes)


CAUSES = ("gives 0, 2, 4, 3, 5, 8;", "7 instead of 8")
refuse("composition", "(6,2):(1,7)", "(3,2):(2,3)", causes=CAUSES)
refuse("composition", "(_6,_2):(_1,_7)", "(_3,_2):(_2,_3)", causes=CAUSES)
refuse("composition", "Sw<1,0,1> o (6,2):(1,7)", "(3,2):(2,3)")
refuse("composition", "(4,(6,2)):(14,(1,7))", "(4, (3,2):(2,3))")
# A tile of 4 would straddle the two modes.
refuse("logical_divide", "(6,2):(1,7)", "4:1")
refuse("left_inverse", "(3,2,2):(1,2,4)")

# Without a gap between the modes a carry does no harm.
assert is_composed([(6, 1), (2, 6)], [(3, 2), (2, 3)])
assert is_composed([(6, 1), (2, 7)], [(3, 1), (2, 3)])
tiles = ask("cute", "logical_divide", "(6,2):(1,7)", "3:1")
assert tiles["values"] == [*range(6), *range(7, 13)]

generator = random.Random(0)


def draw(sizes: list[int], strides: list[int]) -> Leaves:
    return [(generator.choice(sizes), generator.choice(strides)) for _ in range(2)]


outcomes = [
    is_composed(draw([4, 6, 8, 12], [1, 5, 7, 16]), draw([2, 3, 4], [1, 2, 3, 4]))
    for _ in range(50)
]
assert 10 <= sum(outcomes) <= 40, sum(outcomes)
