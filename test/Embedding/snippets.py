# RUN: %python %s
"""The code in docs/embedding.md is the example's, and its C functions exist."""

import re

from by_value import EXAMPLES, ROOT

page = (ROOT / "docs" / "embedding.md").read_text()
example = " ".join(
    word for file in (EXAMPLES / "embed").iterdir() for word in file.read_text().split()
)
snippets = re.findall(r"^```(?:c|cpp|cmake)\n(.*?)^```", page, re.MULTILINE | re.DOTALL)
assert snippets
for snippet in snippets:
    assert " ".join(snippet.split()) in example, f"examples/embed lacks\n{snippet}"

header = (ROOT / "include" / "tile-c" / "Dialect.h").read_text()
for function in re.findall(r"`(mlirTile\w+)`", page):
    assert f"{function}(" in header, function
