# RUN: %python %s
"""Every tool gives the same result however a file was saved, and wherever."""

import json
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from by_value import assert_equal, get_example, make_random
from refusals import assert_refused, write_kernel
from saved_text import get_saved_forms

KERNEL = "// Transposée.\n" + get_example("transpose").read_text()
DUMP = """#b = #ttg.blocked<{sizePerThread = [1, 2], threadsPerWarp = [8, 4],
    warpsPerCTA = [2, 1], order = [1, 0]}> // Größe
#s = #ttg.slice<{dim = 0, parent = #b}>
"""
ACCESSES = "".join(
    json.dumps({"id": n, "instr": "ld.shared", "bytes": 4, "shared": [0, n] * 16})
    + "\n"
    for n in (4, 128)
)

scratch = tempfile.TemporaryDirectory(suffix=" mes données, 日本=1")
folder = Path(scratch.name)
file = folder / "été 2.txt"


def run(*command: object, stdin: bytes = b"") -> bytes:
    done = subprocess.run(list(map(str, command)), input=stdin, capture_output=True)
    assert done.returncode == 0, (command, done.stderr)
    return done.stdout


def assert_same(text: str, *command: object, summarize=lambda output: output) -> None:
    """The command names `file`, or else reads standard input."""

    def read(content: bytes) -> object:
        file.write_bytes(content)
        return summarize(run(*command, stdin=content))

    expected = read(text.encode())
    assert expected
    for name, content in get_saved_forms(text).items():
        assert read(content) == expected, (command, name)


def test_ir() -> None:
    assert_same(KERNEL, "tile-opt", file)
    assert run("tile-opt", "-", stdin=KERNEL.encode("latin-1")) == run("tile-opt", file)
    assert_refused(["tile-opt", "-"], KERNEL.encode("utf-16-le"), "UTF-16")

    load = "%t = tile.load %a[%c0, %c0] : memref<?x?xf32> -> tensor<8xf32>"
    copy = write_kernel(
        f"{load}\ntile.store %t, %a[%c1, %c0] : tensor<8xf32> -> memref<?x?xf32>"
    )
    windows = get_saved_forms(copy)["UTF-16, little-endian"]
    file.write_bytes(windows)
    run("tile-compile", file, "--emit=llvm", "-o", folder / "à lire.ll")
    assert "define" in (folder / "à lire.ll").read_text()

    # An error keeps its place.
    for name, content in get_saved_forms("// é\n  tile.nonsense\n").items():
        place = ":4:3:" if "blank" in name else ":2:3:"
        assert_refused(["tile-compile", "-"], content, place)


def test_arrays() -> None:
    src, out = make_random((5, 7), np.float32), folder / "ré sultat.npy"
    np.save(array := folder / "random:1.npy", src)
    command = ["tile-run", str(file), "--device=ref", f"--save=1={out}"]
    file.write_bytes(get_saved_forms(KERNEL)["a byte-order mark and CRLF"])
    for shape, grid in ("7x5", "1x1"), ("7,5", "1,1"), ("(7, 5)", "(1,)"):
        run(*command, "--arg", array, "--arg", f"zeros:{shape}", "--grid", grid)
        assert_equal(np.load(out), src.T)
        out.unlink()
    converted = array.read_bytes().replace(b"\n", b"\r\n")
    assert_refused([*command, "--arg=-", "--arg=zeros:7x5"], converted, "CRLF")
    assert_refused([*command, "--arg=-", "--arg=zeros:7x5"], "1,2\n", "numpy.save")


def test_layouts() -> None:
    def get_bases(output: bytes) -> object:
        return [(entry["shape"], entry["bases"]) for entry in json.loads(output)]

    show = ["tile-layout", "show", "--format=json"]
    types = "%0 = op : tensor<16x8xf16, #b> -> tensor<8xf16, #s>\n"
    assert_same(DUMP + types, *show, "-i", file, summarize=get_bases)
    assert_same(DUMP, *show, "-", "--shape=8")
    cute = "// Rows\nSw<1,0,1> o (4, 2):\n(2, 1)\n"
    assert_same(cute, "tile-layout", "cute", "eval", "-", "--format=json")
    assert_same(ACCESSES, "tile-layout", "wavefronts", file, "--format=json")
    assert_refused(["tile-layout", "show", str(file)], "", "got the file")
    assert_refused(["tile-layout", "show", "-i", "-"], b"ML\xefR\0", "bytecode")


test_ir()
test_arrays()
test_layouts()
