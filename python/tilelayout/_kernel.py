"""Kernels from tile IR, and the slow path of a launch."""

from __future__ import annotations

import functools
import json
import math
import re
import sys
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, Literal

from . import _cache, _dtypes, _native
from ._arguments import decode_types
from ._errors import CompileError, LaunchError

if TYPE_CHECKING:
    from ._native import Blocks, Grid

Constants = Mapping[str, Any]

_MAX_ALIGN_BYTES = 16


@dataclass(frozen=True)
class Source:
    """All of a kernel that affects its code or its diagnostics."""

    text: bytes
    filename: str = "<kernel>"
    kernel: str = ""
    target: str = ""
    # As a site finds them: a digit for each argument, and one for overlap.
    promises: str = ""
    # For each argument, s or u if it is an integer that has a sign or none, else -.
    signs: str = ""
    # The name and the text of each Python file that locations point into.
    files: tuple[tuple[str, str], ...] = ()

    def encode_options(self) -> bytes:
        names = ("filename", "kernel", "target", "promises", "signs")
        options = {name: getattr(self, name) for name in names}
        return json.dumps({**options, "files": dict(self.files)}).encode()


@functools.cache
def describe_gpu(device: int) -> tuple[str, str]:
    """The best target that a GPU runs, and its name."""
    target, _, name = _native.describe_gpu(device).decode().partition(" ")
    return target, name


def count_blocks(grid: Grid, constants: Constants) -> Blocks:
    return grid(constants) if callable(grid) else grid


class Launcher(_native.Launcher):
    """The extension's `launch` looks in `_sites`, and else calls `_launch_slowly`."""

    def __init__(self, is_tuned: bool = False) -> None:
        super().__init__(is_tuned)
        self._sites: dict[Hashable, tuple[_native.Site, Constants]] = {}

    def _select(
        self, arguments: _native.Arguments, grid: Grid, constants: Constants
    ) -> tuple[Kernel, Constants]:
        """The kernel that serves a launch, and the values of all its constants."""
        raise NotImplementedError

    def _launch_slowly(
        self,
        key: Hashable,
        arguments: _native.Arguments,
        grid: Grid,
        constants: Constants,
    ) -> None:
        kernel, constants = self._select(arguments, grid, constants)
        constants = MappingProxyType(constants)
        blocks = count_blocks(grid, constants)
        if arguments.device < 0:
            kernel._specialize(arguments, blocks)._simulate(arguments, blocks)
            return
        site = kernel._load(arguments, blocks)
        self._sites[key] = site, constants
        site.launch(arguments, blocks)


class Kernel(Launcher):
    """Tile IR for a target. `compile` and `specialize` make one."""

    def __init__(self, source: Source) -> None:
        super().__init__()
        self._source = source
        self._program = _native.Program(source.text, source.encode_options())
        self._signature = json.loads(self._program.ask("signature"))
        self._answers: dict[str, tuple[bytes, bytes]] = {}
        self._variants: dict[Source, Kernel] = {}
        self._devices: dict[int, _native.Site] = {}

    def __repr__(self) -> str:
        return f"<tilelayout.Kernel @{self.name}>"

    def __reduce__(self) -> tuple[type[Kernel], tuple[Source]]:
        return Kernel, (self._source,)

    @property
    def name(self) -> str:
        return str(self._signature["name"])

    @property
    def ir(self) -> str:
        """The tile IR, with the promises that the code relies on."""
        return self._program.ask("ir").decode(errors="replace")

    @property
    def ptx(self) -> str:
        return self._ask("ptx")[0].decode(errors="replace")

    @property
    def bundle(self) -> bytes:
        """What `tile-compile --emit bundle` writes, for programs in C or C++."""
        return self._ask("bundle")[0]

    @property
    def remarks(self) -> str:
        """What the compiler says of repairs, slow paths and spills."""
        return self._ask("bundle")[1].decode(errors="replace")

    def report(self, format: Literal["text", "json", "html"] = "text") -> str:
        """What each line of the source costs."""
        if format not in ("text", "json", "html"):
            raise ValueError(f"expected text, json or html, got {format!r}")
        return self._program.ask(format).decode(errors="replace")

    def specialize(self, *arguments: object) -> Kernel:
        """The kernel that a launch on `arguments` runs: with what they promise."""
        return self._specialize(_native.Arguments(arguments), (0, 0, 0))

    def _ask(self, question: str) -> tuple[bytes, bytes]:
        """An answer of the compiler and its remarks, from the first cache to have it."""
        if question not in self._answers:
            source = self._source
            key = _cache.make_key(
                question.encode(), source.text, source.encode_options()
            )
            if (entry := _cache.read(key)) is None:
                answer = self._program.ask(question)
                entry = _native.get_log().replace(b"\0", b" ") + b"\0" + answer
                _cache.write(key, entry)
            remarks, _, answer = entry.partition(b"\0")
            self._answers[question] = answer, remarks
        return self._answers[question]

    def _select(
        self, arguments: _native.Arguments, grid: Grid, constants: Constants
    ) -> tuple[Kernel, Constants]:
        if constants:
            raise LaunchError(
                f"@{self.name} has no constant {next(iter(constants))!r}; "
                "pass its arguments by position"
            )
        return self, constants

    def _get_site(self, device: int) -> _native.Site:
        if (site := self._devices.get(device)) is None:
            site = self._devices.setdefault(device, _native.Site(self._program, device))
        return site

    def _check_element_types(self, arguments: _native.Arguments) -> None:
        pairs = zip(
            decode_types(arguments), self._signature["parameters"], strict=False
        )
        for position, (given, parameter) in enumerate(pairs):
            element = _dtypes.from_ir(parameter["type"])
            is_array = given.rank is not None and parameter["kind"] == "memref"
            if is_array and not given.fits(element):
                raise LaunchError(
                    f"argument {position} of @{self.name}: expected elements of type "
                    f"{element}, got {given.dtype}"
                    + ("; pass them packed, as uint8" if element.bits in (2, 4) else "")
                )

    def _find_promises(self, arguments: _native.Arguments, blocks: Blocks) -> bytes:
        self._check_element_types(arguments)
        return self._get_site(arguments.device).find_promises(arguments, blocks)

    def _get_variant(self, promises: str, target: str) -> Kernel:
        earlier = self._source.promises or "0" * len(promises)
        promises = "".join(map(max, promises, earlier))
        source = replace(
            self._source,
            promises=promises if promises.strip("0") else "",
            target=self._source.target or target,
        )
        if source == self._source:
            return self
        if source not in self._variants:
            self._variants[source] = Kernel(source)
        return self._variants[source]

    def _specialize(self, arguments: _native.Arguments, blocks: Blocks) -> Kernel:
        promises = self._find_promises(arguments, blocks)
        is_open = arguments.device >= 0 and not self._signature["target"]
        target = describe_gpu(arguments.device)[0] if is_open else ""
        return self._get_variant(promises.decode(), target)

    def _load(self, arguments: _native.Arguments, blocks: Blocks) -> _native.Site:
        """The site of the arguments' GPU, with the code that they need."""
        bundle = self._specialize(arguments, blocks).bundle
        site = self._get_site(arguments.device)
        site.add_code(site.find_promises(arguments, blocks), bundle)
        return site

    def _simulate(self, arguments: _native.Arguments, blocks: Blocks) -> None:
        # Asking first makes a failure to lower a CompileError.
        self._program.ask("lower")
        try:
            self._program.simulate(arguments, blocks)
        finally:
            if printed := _native.get_log():
                sys.stdout.write(printed.decode(errors="replace"))

    def _check(self) -> None:
        """Raises if no arguments could make the kernel compile."""
        try:
            self._ask("lower")
        except CompileError as error:
            best = "".join(map(_find_best_promise, self._signature["parameters"]))
            try:
                self._get_variant(best + "0", "")._ask("lower")
            except CompileError:
                raise error from None


def _find_best_promise(parameter: Mapping[str, Any]) -> str:
    dtype = _dtypes.from_ir(parameter["type"])
    promise = _MAX_ALIGN_BYTES
    if parameter["kind"] == "memref":
        strides = [stride for stride in parameter["strides"] if stride not in (None, 1)]
        bits = [stride * dtype._storage_bits for stride in strides]
        promise = math.gcd(promise * 8, *bits) // 8
    elif dtype.kind == "float" or dtype.bits < 8:
        promise = 0
    return str(promise.bit_length())


def compile(
    source: str | bytes,
    target: str | None = None,
    *,
    kernel: str | None = None,
    filename: str = "<kernel>",
) -> Kernel:
    """Compiles tile IR, as text or bytecode, or raises CompileError.

    `target` defaults to the module's `tile.target`, else to the GPU of each
    launch, else to the newest. `kernel` names one of several. `filename` is what
    diagnostics call the source.
    """
    if not isinstance(source, str | bytes):
        raise CompileError(f"expected IR as str or bytes, got {type(source).__name__}")
    for name, option in [
        ("target", target),
        ("kernel", kernel),
        ("filename", filename),
    ]:
        if not isinstance(option, str | None):
            raise CompileError(f"expected a str for {name}, got {option!r}")
    if isinstance(source, str) and re.fullmatch(r"[^\n{]+\.mlir(bc)?", source):
        raise CompileError(
            f"expected IR, got the file name {source!r}; pass the file's content"
        )
    text = source.encode(errors="replace") if isinstance(source, str) else source
    compiled = Kernel(Source(text, filename, kernel or "", target or ""))
    compiled._check()
    return compiled
