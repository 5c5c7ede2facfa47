# RUN: %python %s
"""Runs the blocks of the manual's pages, by the rules of README.md here."""

import argparse
import ast
import contextlib
import functools
import io
import json
import linecache
import os
import re
import shutil
import subprocess
import sys
import tempfile
import traceback
from pathlib import Path

from manual import ROOT, Page, get_pages, read_files
from mlir_fragments import verify_fragments

PICTURES = ROOT / "docs" / "pictures"
EXCUSE = re.compile(
    r"(?:#|//) .*?\b(needs a GPU|needs CUTLASS|installs|takes minutes)\b", re.IGNORECASE
)
# The references are made of separate descriptions, which take these for granted.
REFERENCE_ALIASES = """\
#blocked = #tile.blocked<{sizePerThread = [1, 8], threadsPerWarp = [4, 8],
    warpsPerCTA = [4, 1], order = [1, 0]}>
#mma = #tile.nvidia_mma<{versionMajor = 2, versionMinor = 0, warpsPerCTA = [2, 2],
    instrShape = [16, 8]}>
#a = #blocked
#b = #mma
"""


def squeeze(text):
    return " ".join(text.split())


def find_missing(excerpt, text):
    """The first piece of `excerpt` that `text` lacks after the ones before it."""
    at = 0
    for piece in filter(None, map(squeeze, re.split("[\n…]", excerpt))):
        # Neither end may fall within a word, or 8 would pass for 128.
        edge = r"(?:(?<!\w)|(?!\w))"
        if not (found := re.compile(edge + re.escape(piece) + edge).search(text, at)):
            return piece
        at = found.end()
    return None


@functools.cache
def get_sources(*folders):
    return [squeeze(text) for text in read_files(*folders).values()]


def is_quoted(excerpt, *folders):
    return any(not find_missing(excerpt, text) for text in get_sources(*folders))


def run(command, status=0):
    result = subprocess.run(
        command,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    )
    assert result.returncode == status, f"exit {result.returncode}\n{result.stdout}"
    return result.stdout


def check_without_running(block):
    if block.language == "python":
        ast.parse(block.text)
    if block.language != "sh":
        return
    run(["bash", "-n", "-c", block.text])
    for line in block.text.replace("\\\n", " ").splitlines():
        command = line.partition("#")[0]
        scripts = re.findall(r"\b(?:scripts|bench|test)/[\w./-]+", command)
        texts = [(ROOT / script).read_text() for script in scripts]
        if tool := re.match(r"tile-\w+", command):
            texts.append(run([tool[0], "--help"]))
        for option in re.findall(r" (--[\w-]+)", command.partition("&&")[0]):
            assert not texts or option in "".join(texts), f"there is no {option}"


class Reader:
    """Follows one page, in the current folder."""

    def __init__(self, page):
        self.page = page
        self.output = None
        self.variables = {"__name__": "__main__"}
        self.fragments = []

    def check(self, block):
        if excuse := EXCUSE.search(block.text):
            print(f"{self.page}:{block.line}: not run: {excuse[1]}")
            self.output = None
            return check_without_running(block)
        match block.language:
            case "sh":
                status = int(bool(re.search("# .*exits with 1", block.text)))
                self.output = run(
                    ["bash", "-euo", "pipefail", "-c", block.text], status
                )
            case "python":
                self.run_python(block)
            case "text":
                assert self.output is not None, "no command has printed this"
                missing = find_missing(block.text, squeeze(self.output))
                assert not missing, f"expected\n{missing}\nin\n{self.output}"
            case "mlir":
                self.check_mlir(block.text)
            case "c" | "cpp" | "cmake" | "tablegen":
                folders = ("examples", "include", "lib")
                assert is_quoted(block.text, *folders), "no source file has this"
            case "json":
                json.loads(block.text)
            case "diagram":
                pass
            case other:
                # mlir-tblgen writes grammars and lists of options in such blocks.
                assert self.page.is_generated and not other, "name a known language"

    def run_python(self, block):
        # A traced kernel reads its own source, so that has to be in a file.
        file = Path(f"line{block.line}.py").resolve()
        file.write_text(block.text, encoding="utf-8")
        linecache.checkcache()
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            exec(compile(block.text, str(file), "exec"), self.variables)
        self.output = printed.getvalue()

    def check_mlir(self, text):
        if name := re.match(r"// (\w+\.mlir)\n", text):
            Path(name[1]).write_text(text, encoding="utf-8")
            run(["tile-opt", name[1]])
        elif not is_quoted(text, "examples"):
            self.fragments.append(text)

    def follow(self):
        """Yields a complaint for each block that is wrong."""
        for block in self.page.blocks:
            try:
                self.check(block)
            except AssertionError as error:
                yield f"{self.page}:{block.line}: {error}"
            except Exception:
                yield f"{self.page}:{block.line}: {traceback.format_exc()}"
        known = [REFERENCE_ALIASES] if self.page.is_generated else []
        if self.fragments and (faults := verify_fragments(known + self.fragments)):
            yield f"{self.page}: IR that no example has does not verify:\n{faults}"


def check_pictures(page, updates):
    """A page draws the pictures that it shows, unless another one does."""
    for link in page.get_links():
        shown = (page.path.parent / link).resolve()
        if shown.parent != PICTURES:
            continue
        drawn = Path(shown.name)
        if not drawn.exists():
            if not any(
                f"-o {drawn}" in block.text
                for other in get_pages()
                if other != page and f"pictures/{drawn}" in other.get_links()
                for block in other.blocks
            ):
                yield f"{page}: no command draws {link}"
        elif updates:
            shutil.copy(drawn, shown)
        elif not shown.exists() or shown.read_bytes() != drawn.read_bytes():
            yield f"{page}: {link} is stale; see test/Docs/README.md"


def has_python(page):
    return any(
        block.language == "python" and not EXCUSE.search(block.text)
        for block in page.blocks
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("pages", nargs="*", type=Path, help="by default, all without Python")
    add("--python", action="store_true", help="take the pages with Python instead")
    add("--update", action="store_true", help="replace pictures that are stale")
    options = parser.parse_args()
    pages = [Page.read(path.resolve()) for path in options.pages] or [
        page for page in get_pages() if has_python(page) == options.python
    ]

    os.environ["CUDA_VISIBLE_DEVICES"] = ""
    build = Path(shutil.which("tile-opt")).resolve().parents[1]
    complaints = []
    for page in pages:
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            Path("examples").symlink_to(ROOT / "examples")
            Path("build").mkdir()
            for part in ["bin", "lib"]:
                Path("build", part).symlink_to(build / part)
            complaints += Reader(page).follow()
            complaints += check_pictures(page, options.update)
    sys.exit("\n".join(complaints) or None)


main()
