# RUN: %python %s %root/docs/python.md %t.py
"""The snippets of the manual run, one after another, and it names every call."""

import re
import runpy
import sys
from pathlib import Path

import tilelayout

page, script = Path(sys.argv[1]).read_text(), Path(sys.argv[2])
snippets = re.findall(r"^```python\n(.*?)^```", page, re.MULTILINE | re.DOTALL)
assert len(snippets) > 3
script.write_text("".join(snippets))
runpy.run_path(str(script))

# Users meet these only as what a decorator returns.
unnamed = {"KernelFunction", "TunedFunction", "DType"}
for name in set(tilelayout.__all__) - unnamed:
    is_type = isinstance(getattr(tilelayout, name), tilelayout.DType)
    assert is_type or re.search(rf"[`.]{name}\b", page), f"{name} is not documented"
