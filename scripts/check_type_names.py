"""Checks that no two headers define a type of one name in one namespace.

The linker merges the inline functions of such types without a word, and the
program then crashes only in a binary that holds both.
"""

import re
import sys
from pathlib import Path

DECLARATION = re.compile(r"^(namespace|struct|class) ([\w:]+)(?: :[^;{]*)? \{", re.M)


def main() -> int:
    root = Path(sys.argv[1])
    owners: dict[str, Path] = {}
    status = 0
    for header in sorted([*root.glob("include/**/*.h"), *root.glob("lib/**/*.h")]):
        namespace = ""
        for kind, name in DECLARATION.findall(header.read_text()):
            if kind == "namespace":
                namespace = name
            elif (owner := owners.setdefault(f"{namespace}::{name}", header)) != header:
                print(
                    f"{header}: error: {owner} also defines {namespace}::{name}",
                    file=sys.stderr,
                )
                status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
