# RUN: %python %s
"""Every example is named by a test in the folder above."""

from pathlib import Path

from by_value import EXAMPLES

tests = "".join(test.read_text() for test in Path(__file__).parents[1].glob("*.py"))
names = [example.stem for example in sorted(EXAMPLES.glob("*.mlir"))]
untested = [name for name in names if f'"{name}"' not in tests]
assert names and not untested, f"add a test by value to test/Examples for {untested}"
