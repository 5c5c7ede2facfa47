"""Verifies fragments of IR that use values without defining them."""

import re
import subprocess
from collections.abc import Sequence

_VALUE = re.compile(r"%[A-Za-z_]\w*")
_ALIAS = re.compile(r"^[#!]\w+ = .*\n(?: .*\n)*", re.MULTILINE)
_WRONG_TYPE = re.compile(r"value '(%\S+)' expects different type.*?: '(.*)' vs 'none'")


def _parse(files: Sequence[str]) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        ["tile-opt", "--split-input-file", "--mlir-disable-threading"],
        input="\n// -----\n".join(files),
        capture_output=True,
        text=True,
    )


def _wrap(aliases: str, body: str, arguments: Sequence[str]) -> str:
    if body.lstrip().startswith(("#", "!")):
        items = re.split(r"\n(?=[#!])", body.strip())
        return aliases + "".join(f"{x[0]}shown{i} = {x}\n" for i, x in enumerate(items))
    return f"{aliases}func.func @f({', '.join(arguments)}) {{\n{body}func.return\n}}\n"


def verify_fragments(fragments: Sequence[str]) -> str | None:
    """Returns tile-opt's complaints, if it has any.

    A fragment holds ops, or attributes and types, and may use the aliases of those
    before it. To learn the type of a value that is not defined, it is declared as
    `none`: the parser then says which type it expected.
    """
    aliases: dict[str, str] = {}
    parts = []
    for index, fragment in enumerate(fragments):
        aliases |= {alias.split()[0]: alias for alias in _ALIAS.findall(fragment)}
        body = _VALUE.sub(rf"\g<0>.{index}", _ALIAS.sub("", fragment))
        values = sorted({f"{value}.{index}" for value in _VALUE.findall(fragment)})
        parts.append(("".join(aliases.values()), body, values))

    probes = [_wrap(a, b, [f"{v}: none"]) for a, b, values in parts for v in values]
    types = dict(_WRONG_TYPE.findall(_parse(probes).stderr))
    result = _parse(
        [
            _wrap(a, b, [f"{v}: {types[v]}" for v in values if v in types])
            for a, b, values in parts
        ]
    )
    return result.stderr if result.returncode else None
