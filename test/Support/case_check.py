"""Checks a kernel's outputs against NumPy's, and tells how it got them.

for run in check_kernel(kernel, [a], [a.T]):
    assert run.get_widths("ld.global") == {16} and not run.has_conflicts()
"""

import json
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from by_value import Array, assert_equal, get_devices, make_random
from number_tables import decode, encode, get_width, pack

SHARED = ("ld.shared", "st.shared", "ldmatrix", "stmatrix")
CP_ASYNC = ("cp.async.ca", "cp.async.cg")


@dataclass(frozen=True)
class Run:
    """The compiler's remarks and the simulator's counts, for one target."""

    target: str | None
    remarks: str
    counts: list[dict[str, Any]]

    def _select(self, families: tuple[str, ...]) -> list[dict[str, Any]]:
        return [row for row in self.counts if row["family"].startswith(families)]

    def count(self, *families: str, key: str = "instructions") -> int:
        return sum(row[key] for row in self._select(families))

    def get_widths(self, *families: str) -> set[int]:
        """The bytes that a lane moves at once."""
        return {row["bytes"] for row in self._select(families)}

    def has_conflicts(self, families: Sequence[str] = SHARED) -> bool:
        ideal = self.count(*families, key="ideal_wavefronts")
        return self.count(*families, key="wavefronts") > ideal

    def __str__(self) -> str:
        row = (
            "{instructions} {family} of {bytes} bytes: {wavefronts}/{ideal_wavefronts}"
        )
        rows = (row.format(**fields) for fields in self.counts)
        return "\n".join([f"on {self.target}", *rows, self.remarks])


def check_kernel(
    kernel: Path,
    inputs: Sequence[Array | int],
    outputs: Sequence[Array],
    targets: Sequence[str] = ("sm_80", "sm_90a"),
    options: Sequence[str] = (),
) -> list[Run]:
    """The kernel takes `inputs`, then arrays that it must fill with `outputs`.

    Every bit of those starts out wrong. Returns the runs of the simulator.
    """
    wrong = [(~x.copy().view(f"u{x.itemsize}")).view(x.dtype) for x in outputs]
    return check_arrays(kernel, [*inputs, *wrong], outputs, targets, options)


def check_arrays(
    kernel: Path,
    arguments: Sequence[Array | int],
    expected: Sequence[Array],
    targets: Sequence[str] = ("sm_80", "sm_90a"),
    options: Sequence[str] = (),
) -> list[Run]:
    """The last arrays among `arguments` must become `expected`."""
    runs = []
    for device in get_devices(targets):
        more = ["--stats=json", "--remarks"] if device.name == "sim" else []
        with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as log:
            try:
                arrays = device.run(
                    kernel, *arguments, options=[*options, *more], output=out, log=log
                )
                last = arrays[-len(expected) :]
                for actual, wanted in zip(last, expected, strict=True):
                    assert_equal(actual, wanted)
            except AssertionError as error:
                log.seek(0)
                raise AssertionError(f"{log.read()}{kernel.read_text()}") from error
            if more:
                out.seek(0)
                log.seek(0)
                runs.append(Run(device.target, log.read(), json.load(out)["total"]))
    return runs


def make_numbers(shape: Sequence[int], element: str) -> Array:
    """Random numbers that `element` holds exactly, as float64."""
    if element[0] in "iu":
        bits = min(get_width(element), 32)
        return decode(
            encode(make_random(shape, np.int32) >> 32 - bits, element), element
        )
    return decode(encode(make_random(shape, np.float32), element), element)


def make_small(shape: Sequence[int]) -> Array:
    """Integers from -2 to 1. Nearly every type holds them, and sums are exact."""
    return (make_random(shape, np.int8) >> 6).astype(float)


def to_array(numbers: Array, element: str) -> Array:
    """What tile-run takes for `numbers` as elements of a type such as "i4"."""
    return pack(encode(numbers, element), element)
