"""Checks that each library includes only what docs/design.md allows.

In the table whose header is "Library | Job | Uses", the first cell names folders
under lib/ and include/tile/, and the last cell what they may use: libraries, by
their folder or its last parts, single headers under include/tile/, and MLIR. What
those libraries may use is allowed too, and so is tile/Support.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path, PurePath

INCLUDE = re.compile(r'\s*#?\s*include\s*["<]((?:tile|mlir|\.\.)/[^">]+)')
TABLE = re.compile(r"^\|\s*Library\s*\|.*\|\s*Uses\s*\|\n.*\n((?:\|.*\n?)+)", re.M)
SUPPORT = "Support"
MLIR = "MLIR"


def read_table(design: Path) -> dict[str, set[str]]:
    """For each library, all that it may use, directly or not."""
    table = TABLE.search(design.read_text())
    if not table:
        sys.exit(f"{design}: error: no table of libraries")
    cells: dict[str, str] = {SUPPORT: ""}
    for row in table[1].splitlines():
        names, *_, uses = row.strip("| ").split("|")
        cells |= dict.fromkeys(re.findall(r"`(.+?)`", names), uses)

    allowed = {}
    for library, uses in cells.items():
        words = re.findall(r"[\w/.]+", re.sub(r"no MLIR|LLVM Support", "", uses))
        headers = {word for word in words if word.endswith(".h")}
        named = {c for c in [*cells, MLIR] for w in words if PurePath(c).match(w)}
        allowed[library] = {library, SUPPORT, *named, *headers}
    for through in cells:
        for reachable in allowed.values():
            if through in reachable:
                reachable |= allowed[through]
    return allowed


def find_library(path: PurePath, allowed: dict[str, set[str]]) -> str | None:
    """The library of a path relative to lib/ or include/tile/."""
    return next((str(p) for p in path.parents if str(p) in allowed), None)


def check_file(file: Path, top: Path, allowed: dict[str, set[str]]) -> Iterator[str]:
    library = find_library(file.relative_to(top), allowed)
    if not library:
        yield f"{file}:1: error: docs/design.md lists no library for this folder"
        return
    for number, line in enumerate(file.read_text().splitlines(), 1):
        if not (include := INCLUDE.match(line)):
            continue
        project, _, rest = include[1].partition("/")
        # A library's folders share its private headers.
        header = (file.parent / include[1]).resolve()
        if project == ".." and header.is_relative_to((top / library).resolve()):
            continue
        used = MLIR if project == "mlir" else find_library(PurePath(rest), allowed)
        if project == ".." or not {used, rest} & allowed[library]:
            yield (
                f"{file}:{number}: error: {library} may not include {include[1]}; "
                f"docs/design.md allows {', '.join(sorted(allowed[library]))}"
            )


def main() -> int:
    root = Path(sys.argv[1])
    allowed = read_table(root / "docs" / "design.md")
    errors = [
        error
        for top in [root / "include" / "tile", root / "lib"]
        for file in sorted(top.rglob("*"))
        if file.suffix in {".h", ".cpp", ".td"}
        for error in check_file(file, top, allowed)
    ]
    for error in errors:
        print(error, file=sys.stderr)
    return 1 if errors else 0


if __name__ == "__main__":
    sys.exit(main())
