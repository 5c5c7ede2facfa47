# RUN: %python %s
"""Random views by TMA, on every device, against NumPy.

Two arguments choose other seeds: the first, and how many.
"""

import json
import sys
import tempfile
from collections import Counter
from pathlib import Path

from by_value import assert_equal, get_devices
from tma_views import make_kernel

VIEWS_OF_KERNEL = 6
first, count = map(int, sys.argv[1:] or (0, 64))

# What the simulator saw TMA do, as opposed to a fallback.
served: Counter[str] = Counter()

with tempfile.TemporaryDirectory() as folder:
    for seed in range(first, first + count):
        kernel = make_kernel(seed, VIEWS_OF_KERNEL)
        path = Path(folder, f"views{seed}.mlir")
        path.write_text(kernel.text)
        for device in get_devices(["sm_90a"]):
            counts = Path(folder, "counts.json")
            options = ["--stats=json"] if device.name == "sim" else []
            try:
                with counts.open("w") as output:
                    actual = device.run(
                        path, *kernel.arguments, options=options, output=output
                    )
                for array, expected in zip(actual, kernel.expected, strict=True):
                    assert_equal(array, expected)
            except AssertionError:
                print(kernel.text)
                raise
            if not options:
                continue
            families = {
                line["line"]: row["family"]
                for line in json.loads(counts.read_text())["lines"]
                for row in line["counts"]
                if row["family"].endswith(("bulk", "bulk.tensor"))
            }
            served.update(families.values())
            served["views"] += sum(set(c) <= families.keys() for c in kernel.copies)

print(dict(served))
if served and len(sys.argv) == 1:
    assert served["views"] >= 300
    assert min(served["cp.async.bulk"], served["cp.reduce.async.bulk.tensor"]) >= 10
