# RUN: %python %s %t
"""Each limit on files, text and bytecode, from just inside and just past it."""

import sys
from collections.abc import Callable
from pathlib import Path

from refusals import assert_accepted, assert_refused, to_bytecode

OPT = ["tile-opt", "-"]
READERS = [["tile-opt"], ["tile-compile"], ["tile-run"]]
MIB = 1 << 20


def attach(attribute: str) -> str:
    """One level of brackets around `attribute`."""
    return f"module attributes {{a.b = {attribute}}} {{}}"


def nest_regions(depth: int) -> str:
    return "module {" * depth + "}" * depth


def nest_attributes(depth: int) -> str:
    return attach("[" * (depth - 1) + "]" * (depth - 1))


def nest_types(depth: int) -> str:
    return attach("tuple<" * (depth - 1) + ">" * (depth - 1))


def chain_aliases(depth: int) -> str:
    links = "".join(f"#a{i + 1} =\n [#a{i}]\n" for i in range(depth - 1))
    return f"#a0 = unit\n{links}" + attach(f"#a{depth - 1}")


def add_terms(count: int) -> str:
    return attach(f"affine_map<(i) -> (i{' + i' * count})>")


def negate(count: int) -> str:
    return attach(f"affine_map<(i) -> ({'- ' * count}i)>")


def write_digits(count: int) -> str:
    return attach("0" * count)


def repeat_alias(count: int) -> str:
    """With its "=" and its quotes, the alias has 1 MiB. No op prints it."""
    return f'#a = "{"x" * (MIB - 3)}"\n#b = [{", ".join(["#a"] * count)}]\n'


def double_aliases(count: int) -> str:
    links = "".join(f"#a{i + 1} = [#a{i}, #a{i}]\n" for i in range(count))
    return f"#a0 = unit\n{links}" + attach(f"#a{count}")


DEEP = "nested more than 256 deep"
TEXTS: list[tuple[Callable[[int], str], int, str]] = [
    (nest_regions, 256, DEEP),
    (nest_attributes, 256, DEEP),
    (nest_types, 256, DEEP),
    (chain_aliases, 256, DEEP + " with this alias"),
    (add_terms, 1024, "at most 1024 operators"),
    (negate, 1024, "at most 1024 operators"),
    (write_digits, 4096, "at most 4096 characters"),
    (repeat_alias, 256, "at most 256 MiB of text"),
]
for write, limit, message in TEXTS:
    assert_accepted(OPT, write(limit))
    assert_refused(OPT, write(limit + 1), message)

for reader in READERS:
    assert_refused([*reader, "-"], nest_attributes(100_000), DEEP)
    assert_refused([*reader, "-"], double_aliases(64), "256 MiB of text")

# What only looks like a bracket or a long expression.
assert_accepted(OPT, f"// {'(' * 300}\n" + attach(f'"\\"{"[" * 300}"'))
assert_accepted(OPT, attach(f"affine_set<(i) : ({'i - 1 <= 0, ' * 2000}i >= 0)>"))
assert_refused(OPT, "// A carriage return ends this.\r" + nest_regions(257), DEEP)

# Kernels count together, and lowered ones not at all.
LONG = 2 * ("gpu.func @k() {" + '%x = a.b\n"a.b"()\n' * 24_999 + "gpu.return }")
assert_refused(OPT, LONG, "custom op 'a.b'")
assert_refused(OPT, LONG + "a.b", "at most 100000 ops")
WIDE = f"a.b {'0' * 1021}\n" * 1024
for head, count, message in [
    ("", 3, "custom op 'a.b'"),
    ("", 4, "at most 4 MiB"),
    ("attributes {tile.manifest}", 4, "custom op 'a.b'"),
]:
    assert_refused(OPT, f"gpu.func @k() {head} {{{WIDE * count}}}", message)

# Parts that define the same aliases again, and a definition that is never closed.
PART = "#a = [unit]\n#b = #a\n#c = [#a, #b]\n// -----\n"
assert_accepted([*OPT, "--split-input-file"], PART * 100)
assert_refused(OPT, "#a = [\n" + "#a, " * 100, "undefined symbol alias")

for text in "1 : i{}", "dense<1> : tensor<2x2xui{}>":
    assert_accepted(OPT, attach(text.format(1024)))
    assert_refused(OPT, attach(text.format(1025)), "at most 1024 bits")

for write in nest_regions, nest_attributes:
    assert_accepted(OPT, to_bytecode(write(256)))
assert_refused(OPT, to_bytecode(nest_regions(257)), "regions are " + DEEP)
assert_refused(OPT, to_bytecode(nest_attributes(259)), "types are " + DEEP)
assert_refused(["tile-compile", "-"], to_bytecode(double_aliases(64)), "256 MiB")

# Sound bytecode that is long, that takes long to print, or that must be aligned.
CASTS = "builtin.unrealized_conversion_cast to i1\n" * 20_000
BLOB = attach("dense_resource<b> : tensor<1xi8>") + (
    '{-# dialect_resources: {builtin: {b: "0x0004000007"}} #-}'
)
for text in CASTS, double_aliases(24), BLOB:
    assert_refused(["tile-compile", "-"], to_bytecode(text), "expected a kernel")

FOREIGN = to_bytecode('"other.op"() : () -> ()')
assert_accepted([*OPT, "--allow-unregistered-dialect"], FOREIGN)
assert_refused(OPT, FOREIGN, "dialect 'other' is unknown here")

file = Path(sys.argv[1])
file.write_text("//".ljust(64 * MIB))
assert_accepted(["tile-opt", str(file)], "")
with file.open("a") as appended:
    appended.write(" ")
for reader in [*READERS, ["tile-layout", "show", "-i"]]:
    assert_refused([*reader, str(file)], "", "at most 64 MiB")
    assert_refused([*reader, "/dev/zero"], "", "at most 64 MiB")
    assert_refused([*reader, str(file.parent)], "", "got a directory")
file.unlink()
