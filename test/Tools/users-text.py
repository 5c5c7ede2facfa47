# RUN: %python %s %t
"""Names, labels and paths stay text in the pages and the code that hold them."""

import json
import os
import shutil
import subprocess
import sys
from html.parser import HTMLParser
from pathlib import Path

MARKUP = "</pre></script><b x='1'>&lt; \"{0}\" %s%n $(a) \\ ; .entry z() é"

folder = Path(sys.argv[1]) / "a 'b' $(c) é; -d"
shutil.rmtree(folder, ignore_errors=True)
folder.mkdir(parents=True)


def quote(text: str) -> str:
    return '"' + "".join(f"\\{byte:02X}" for byte in text.encode()) + '"'


def make_kernel(text: str, name: str = "k") -> str:
    return f"""gpu.module @{quote(text)} {{
      gpu.func @{quote(name)}(%a: memref<4xi32>) kernel {{
        %c0 = arith.constant 0 : index
        %t = tile.load %a[%c0] : memref<4xi32> -> tensor<4xi32> // {text}
        tile.print {quote(text)} %t : tensor<4xi32> loc({quote(text)}:1:1)
        tile.store %t, %a[%c0] : tensor<4xi32> -> memref<4xi32> loc({quote(text)}:2:1)
        gpu.return
      }}
    }}"""


def run(*command: str | Path, stdin: str = "", status: int = 0) -> str:
    # The files that ptxas is given lie in that folder too.
    environment = os.environ | {"TMPDIR": str(folder)}
    result = subprocess.run(
        command, input=stdin.encode(), capture_output=True, env=environment
    )
    assert result.returncode == status, (command, result.stderr)
    return (result.stderr if status else result.stdout).decode(errors="replace")


class Page(HTMLParser):
    def __init__(self, markup: str) -> None:
        super().__init__()
        self.tags: list[str] = []
        self.text = ""
        self.feed(markup)

    def handle_starttag(self, tag: str, attributes: object) -> None:
        self.tags.append(tag)

    def handle_data(self, data: str) -> None:
        self.text += data


path = folder / "<b>k&amp;.mlir"
path.write_text(source := make_kernel(MARKUP))

for device in ("ref", "sim"):
    printed = run("tile-run", path, "--device", device, "--arg", "iota")
    assert printed.startswith(f"{MARKUP}: 4xi32"), printed
counts = run("tile-run", path, "--device=sim", "--arg=iota", "--stats=json")
lines = json.loads(counts[counts.index("\n{") :])["lines"]
assert {MARKUP, str(path)} <= {line["file"] for line in lines}

assert run("tile-compile", path).count(".entry") == 1
assert ".entry k" in run("tile-compile", path, "--emit", "bundle")
lowered = run("tile-opt", path, "--tile-lower-to-nvvm", "--mlir-print-debuginfo")
assert run("tile-run", "-", "--device=sim", "--arg=iota", stdin=lowered) == printed

steps = json.loads(run("tile-compile", path, "--report", "json"))["steps"]
assert {MARKUP, str(path)} <= {step["file"] for step in steps}
report = Page(run("tile-compile", path, "--report", "html"))
plain = Page(run("tile-compile", "-", "--report", "html", stdin=make_kernel("text")))
assert report.tags == plain.tags and MARKUP in report.text

dump = f"tensor<8xf32, #ttg.unknown<{{a = {quote('x')}, b = <b>}}>>"
listed = Page(run("tile-layout", "show", "-i", "-", "--format=html", stdin=dump))
assert "b" not in listed.tags and "<b>" in listed.text

for name in (MARKUP, "k\n.entry z", "", "WARP_SZ", "function_name", "vprintf"):
    error = run("tile-compile", "-", stdin=make_kernel("text", name), status=1)
    assert "error: PTX cannot name" in error or "error: CUDA reserves" in error, error
