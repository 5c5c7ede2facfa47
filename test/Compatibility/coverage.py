# RUN: %python %s %S/Inputs %root/include
"""The frozen files use every op, option, type and attribute of the dialect."""

import json
import re
import subprocess
import sys
from pathlib import Path

frozen, include = map(Path, sys.argv[1:])
ir = include / "tile" / "Dialect" / "Tile" / "IR"


def read(*command: str | Path) -> str:
    return subprocess.check_output(command, text=True)


def get_records(file: str) -> dict:
    upstream = read("llvm-config", "--includedir").strip()
    flags = ["--dump-json", f"-I{include}", f"-I{upstream}"]
    return json.loads(read("llvm-tblgen", *flags, ir / file))


text = "".join(
    read("tile-opt", "--mlir-print-op-generic", "--mlir-print-local-scope", file)
    for file in sorted(frozen.glob("*.mlirbc"))
)
used = set(re.findall(r"[#!]?\b(?:transform\.)?tile\.\w+", text))
for op, rest in re.findall(r'"([\w.]*tile\.\w+)"\(.*?\)(?: <\{(.*)\}>)?', text):
    used |= {f"{op} {{{option}}}" for option in re.findall(r"\w+", rest)}

defined = set(re.findall(r'"(tile\.\w+)"', (ir / "Kernel.h").read_text()))
for file, kind, sigil in [
    ("TileOps.td", "TypeDef", "!"),
    ("TileAttrs.td", "AttrDef", "#"),
    ("../TransformOps/TileTransformOps.td", "", ""),
]:
    records = get_records(file)
    for name in records["!instanceof"].get(kind, []):
        defined.add(f"{sigil}tile.{records[name]['mnemonic']}")
    for name in records["!instanceof"].get("Op", []):
        dialect = records[records[name]["opDialect"]["def"]]["name"]
        defined.add(op := f"{dialect}.{records[name]['opName']}")
        for argument, option in records[name]["arguments"]["args"]:
            record = records[argument["def"]]
            if "OpVariable" in record["!superclasses"]:
                record = records[record["constraint"]["def"]]
            if "Attr" in record["!superclasses"]:
                defined.add(f"{op} {{{option}}}")

assert {"tile.load", "tile.dot {via}", "#tile.blocked", "!tile.token"} <= defined
assert "transform.tile.pipeline {stages}" in defined
if missing := sorted(defined - used):
    sys.exit(f"no frozen file has {', '.join(missing)}; see README.md here")
