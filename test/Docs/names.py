# RUN: %python %s
"""What the manual names in backticks exists, and it names all of the Python API."""

import ast
import re
import sys

from manual import ROOT, get_pages, read_files

FOLDERS = [
    "bench",
    "cmake",
    "examples",
    "include",
    "lib",
    "python",
    "scripts",
    "test",
    "tools",
]
# What a build makes.
MADE = {"lib/TilePlugin.so", "build/lib/libTileRuntime.so"}
PATH = re.compile(rf"(?:{'|'.join(FOLDERS)}|docs|tile|tile-c)/[\w./-]*")
SOURCE = re.compile(r"[\w/]+\.(?:cpp|h|td|py)")
# Options, our ops and passes, variables of the environment, and camel case.
NAME = re.compile(
    r"(?<=--)[a-z][\w-]+|\btile[.-][a-z][\w-]+|\bTILE\w+|\b\w*[a-z][A-Z]\w*"
)
# This page speaks of other projects' names.
FOREIGN = "docs/from-triton-and-cute.md"

files = read_files(*FOLDERS)
paths = "".join(f"{path}\n" for path in files)
words = set(re.findall(r"[\w.-]+", "\n".join(files.values())))
known = "\n".join(words)


def find_unknown(code, is_foreign):
    if code in MADE:
        return []
    if SOURCE.fullmatch(code) or PATH.fullmatch(code):
        is_file = f"/{code}\n" in paths or f"/{code.rstrip('/')}/" in paths
        return [] if is_file or (ROOT / code).exists() else [code]
    names = [n for n in NAME.findall(code) if not is_foreign or n.startswith("tile.")]
    return [name for name in names if name not in known]


complaints = [
    f"{page}: the tree has no {name}"
    for page in get_pages()
    if not page.is_generated
    for code in re.findall(r"`([^`]+)`", page.prose)
    for name in find_unknown(code, str(page) == FOREIGN)
]

package = ROOT / "python" / "tilelayout"
exported = re.search(r"(?s)__all__ = (\[.*?\])", files[package / "__init__.py"])
types = re.findall(r"(?m)^(\w+) = ", files[package / "_dtypes.py"])
# Users meet these only as what a decorator returns, or as a type's class.
unnamed = {"KernelFunction", "TunedFunction", "DType", *types}
text = (ROOT / "docs" / "python.md").read_text(encoding="utf-8")
complaints += [
    f"docs/python.md does not name {name}"
    for name in ast.literal_eval(exported[1])
    if name not in unnamed and not re.search(rf"[`.]{name}\b", text)
]
sys.exit("\n".join(complaints) or None)
