# RUN: %python %s
"""No released name has disappeared.

A line of Inputs/names.txt is a group, a colon, and a name in that group. With
--freeze this adds today's names to the file; the tools must be on the PATH, and
the Python package on PYTHONPATH.
"""

import importlib.util
import inspect
import json
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from by_value import EXAMPLES, ROOT, find_tool

INPUTS = Path(__file__).parent / "Inputs"
RELEASED = INPUTS / "names.txt"
LIBRARIES = Path(find_tool("tile-opt")).parents[1] / "lib"

Names = Iterator[tuple[str, str]]

TILE = "--values 1x8 --shape 64x64"
ROWS = f"(16,8):(8,1) {TILE}"
BUFFER = "(64,64):(64,1)"
PADDED = "#tile.padded_shared<[32:+8]{order=[1,0],shape=[8,8]}>"
ACCESS = {"id": "a", "instr": "ld.shared", "bytes": 4, "shared": [0] * 32}
DUMP = "tensor<8xf32, #ttg.amd_mfma<{version = 3}>>"

# Commands that between them give every field, each with its standard input.
ANSWERS = {
    "tile-layout show": [
        (f"{ROWS} {BUFFER} --element 0,0 --thread 0 --format json", ""),
        (f"{PADDED} --shape 8x8 --format json", ""),
    ],
    "tile-layout show -i": [
        ("slice_registers.mlir --format json", ""),
        ("- --format json", f"!tile.shared<8x8xf32, {PADDED}>"),
        ("- --format json", DUMP),
    ],
    "tile-layout cute": [("eval 4:1 --format json", "")],
    "tile-layout copy": [
        (f"--atom ldmatrix.x4 --mma m16n8k16 --shared {BUFFER} --format json", "")
    ],
    "tile-layout wavefronts": [(f"(16,8):(1,16) {BUFFER} {TILE} --format json", "")],
    "tile-layout wavefronts -": [("--format json", json.dumps(ACCESS))],
    "tile-layout convert": [(f"(16,8):(1,16) {ROWS} --format json", "")],
    "tile-layout slice": [(f"{ROWS} --size 64x16 --format json", "")],
    "tile-compile --report json": [("wavefronts.mlir --no-remarks", "")],
    "tile-run --stats=json": [
        ("ldmatrix.mlir --device sim --arg iota:16x16 --arg zeros:16x16", "")
    ],
}

# Its manifest has every field.
MANIFEST_KERNEL = """gpu.module @m {
  gpu.func @k(%a: memref<?xf32> {tile.align = 16}, %i: index {tile.multiple_of = 4}) kernel {
    %b = tile.alloc : !tile.shared<64xf32>
    %k = tile.async_store %b, %a[%i] {via = "tma", reduce = "add"}
        : !tile.shared<64xf32> -> memref<?xf32>
    gpu.return
  }
}"""

TYPE = r"^(?:class|struct|enum class) (\w+)(?!\w*;)"
ALIAS = r"^using (\w+) ="
CONSTANT = r"constexpr \S+ (k\w+) ="
FUNCTION = r"^ {0,2}(?!return)\w[^=({\n]*\s+[&*]?([a-z]\w*)\("
ENUM = r"enum class (\w+)[^{]*{([^}]*)}"
RECORD = r"^(?:class|struct) (\w+) [^;]*?{$((?s:.*?))^};"
FIELDS = r"^  (?!static|using|return)[\w:]+(?:<[^(\n]*>)? ([\w, ]+)(?: =.*)?;$"


def run(*command: str | Path, stdin: str = "") -> str:
    result = subprocess.run(
        command, input=stdin, cwd=EXAMPLES, capture_output=True, encoding="latin-1"
    )
    assert result.returncode == 0, (command, result.stderr)
    return result.stdout


def list_flags() -> Names:
    commands = re.findall(r"^  (\w+)  +[A-Z]", run("tile-layout", "--help"), re.M)
    tools = ["tile-compile", "tile-fuzz", "tile-lsp-server", "tile-run"]
    for tool in tools + [f"tile-layout {command}" for command in commands]:
        options = run(*tool.split(), "--help").partition("\nOptions:\n")[2]
        for flag, value in re.findall(r"^  (-[\w-]+)(\[\S+| \S+)?", options, re.M):
            yield tool, flag
            if "|" in value:
                yield from ((tool, f"{flag} {x}") for x in re.findall(r"[\w.]+", value))


def list_passes() -> Names:
    listed = r"^      --([\w-]+) .*\n((?:        .*\n)*)"
    for name, options in re.findall(listed, run("tile-opt", "--help"), re.M):
        if "tile" in name.split("-"):
            yield "pass", name
            for option in re.findall(r"^        --([\w-]+)", options, re.M):
                yield "pass", f"{name}{{{option}}}"


def list_paths(value: object, prefix: str = "") -> Iterator[str]:
    if isinstance(value, list):
        for item in value:
            yield from list_paths(item, f"{prefix}[]")
    elif isinstance(value, dict):
        for key, item in value.items():
            yield f"{prefix}.{key}"
            yield from list_paths(item, f"{prefix}.{key}")


def list_fields() -> Names:
    for command, cases in ANSWERS.items():
        for arguments, stdin in cases:
            answer = json.loads(run(*f"{command} {arguments}".split(), stdin=stdin))
            yield from ((f"JSON of {command}", path) for path in list_paths(answer))
    command = ["tile-compile", "-", "--target=sm_90a", "--emit=bundle", "--no-remarks"]
    bundle = run(*command, stdin=MANIFEST_KERNEL)
    manifest, _ = json.JSONDecoder().raw_decode(bundle, bundle.index('{"'))
    yield from (("manifest", path) for path in list_paths(manifest))


def list_c_symbols() -> Names:
    for options in [("-D", "libTileRuntime.so"), ("-g", "libTileCAPIDialect.a")]:
        library = next(LIBRARIES.rglob(options[1]))
        symbols = run("llvm-nm", "--defined-only", options[0], library)
        yield from (("C", x) for x in re.findall(r" T ((?:tile|mlir)\w+)", symbols))


def list_declarations(header: str) -> Iterator[str]:
    """Reads what clang-format wrote. The fields of a C struct count in order."""
    text = (ROOT / "include" / header).read_text()
    text = re.sub(r"//.*|^ *private:(?s:.*?)(?=^};)", "", text, flags=re.M)
    if header.endswith(".td"):
        yield from re.findall(r'(?m)(?:^def |Interface<"|", ")(\w+)', text)
    elif header.startswith("tile-c"):
        for name, fields in re.findall(r"(?s)struct (\w+) {(.*?)}", text):
            yield f"{name} {{{' '.join(fields.split())}}}"
    else:
        for pattern in (TYPE, ALIAS, CONSTANT, FUNCTION):
            yield from re.findall(pattern, text, re.M)
        for name, body in re.findall(ENUM, text):
            yield from (f"{name}::{case}" for case in re.findall(r"\b[A-Z]\w*", body))
        for name, body in re.findall(RECORD, text, re.M):
            for fields in re.findall(FIELDS, body, re.M):
                yield from (f"{name}::{field}" for field in fields.split(", "))


def list_package() -> Names:
    rules = (ROOT / "cmake" / "InstallTile.cmake").read_text()
    for header in re.findall(r"^  (tile\S+\.(?:h|td))$", rules, re.M):
        yield "header", header
        yield from ((header, name) for name in list_declarations(header))
    sources = [*ROOT.glob("lib/**/*.cpp"), *ROOT.glob("python/tilelayout/*.py")]
    for source in sources:
        reads = re.findall(r'(?:GetEnv|environ\.get)\("(\w+)"', source.read_text())
        yield from (("environment", name) for name in reads)
    tools = [folder.name for folder in ROOT.glob("tools/tile-*")]
    for target in re.findall(r"EXPORT_NAME (\w+)\)", rules) + tools:
        yield "CMake", f"TileLayout::{target}"


def list_members(name: str, thing: object) -> Iterator[str]:
    """A parameter is listed with its position, if it has one, and its default."""
    yield name
    if inspect.ismodule(thing):
        for member in thing.__all__:
            yield from list_members(f"{name}.{member}", getattr(thing, member))
    elif inspect.isclass(thing) and issubclass(thing, Exception):
        yield from (
            f"{name} is a {base.__name__}"
            for base in thing.__mro__[1:]
            if base.__module__ == "builtins"
        )
    elif inspect.isclass(thing):
        members = {*dir(thing), *getattr(thing, "__dataclass_fields__", ())}
        # Its operators. What every object has differs between Python's versions.
        yield from (
            f"{name}.{member}"
            for member in members - set(dir(object))
            if member.startswith("__") and inspect.isfunction(getattr(thing, member))
        )
        is_made_by_users = thing.__name__ in ("CuteLayout", "Layout", "range")
        for member in members:
            if not member.startswith("_") or (
                member == "__init__" and is_made_by_users
            ):
                yield from list_members(
                    f"{name}.{member}", getattr(thing, member, None)
                )
    elif callable(thing):
        parameters = [
            p for p in inspect.signature(thing).parameters.values() if p.name != "self"
        ]
        for position, parameter in enumerate(parameters):
            plain = parameter.replace(annotation=parameter.empty)
            if plain.kind <= plain.POSITIONAL_OR_KEYWORD:
                yield f"{name}({position}: {plain.name})"
            if (
                plain.kind > plain.POSITIONAL_OR_KEYWORD
                or plain.default is not plain.empty
            ):
                yield f"{name}({plain})"


def list_python() -> Names:
    import tilelayout

    (version,) = re.findall(r"TileLayout (\S+),", run("tile-run", "--version"))
    assert tilelayout.__version__ == version
    assert f'\nversion = "{version}"' in (ROOT / "pyproject.toml").read_text()
    yield from (("Python", name) for name in list_members("tilelayout", tilelayout))


def main() -> None:
    listers = [list_flags, list_passes, list_fields, list_c_symbols, list_package]
    released = set(RELEASED.read_text().splitlines())
    expected = released
    # The package is left out of a build that cannot install nanobind.
    if importlib.util.find_spec("tilelayout"):
        listers.append(list_python)
    else:
        expected = {line for line in released if not line.startswith("Python: ")}
    present = {f"{group}: {name}" for lister in listers for group, name in lister()}
    if sys.argv[1:] == ["--freeze"]:
        RELEASED.write_text("".join(f"{x}\n" for x in sorted(released | present)))
    else:
        assert released
    if missing := sorted(expected - present):
        sys.exit("\n".join(["these were released, and must stay:", *missing]))


main()
