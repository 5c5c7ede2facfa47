"""Writes tile IR as text, each op with the Python line that made it."""

import contextlib
import itertools
import linecache
import sys
from collections.abc import Iterator, Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from types import FrameType
from typing import Any, ClassVar, Literal

from ._dtypes import DType, i1
from ._errors import CompileError

_INTERPRETER = f"{__package__}._trace"


def quote(text: str) -> str:
    """`text` as a string literal of the IR."""
    escaped = (
        chr(byte) if 32 <= byte < 127 and byte not in b'"\\' else f"\\{byte:02X}"
        for byte in text.encode(errors="replace")
    )
    return '"' + "".join(escaped) + '"'


def join(items: Sequence[object]) -> str:
    return ", ".join(map(str, items))


@dataclass(frozen=True)
class Location:
    file: str
    line: int
    column: int

    def __str__(self) -> str:
        return f"loc({quote(self.file)}:{self.line}:{self.column})"

    def make_error(self, message: str) -> CompileError:
        text = f"{self.file}:{self.line}:{self.column}: error: {message}"
        if line := linecache.getline(self.file, self.line).rstrip():
            text += f"\n{line}\n{'^':>{self.column}}"
        return CompileError(text)


def locate_instruction(frame: FrameType, offset: int) -> Location | None:
    """Where an instruction stands, unless that is in this package or in Python's."""
    package = str(frame.f_globals.get("__name__")).partition(".")[0]
    if package == __package__ or package in sys.stdlib_module_names:
        return None
    code = frame.f_code
    line, _, column, _ = next(itertools.islice(code.co_positions(), offset // 2, None))
    return Location(code.co_filename, line or code.co_firstlineno, (column or 0) + 1)


@dataclass(frozen=True)
class Type:
    kind: Literal["value", "buffer", "array", "token"]
    dtype: DType = i1
    # A scalar has no extents. An array's are all dynamic, and given as -1.
    shape: tuple[int, ...] = ()
    # A layout attribute, or the `strided<>` of an array.
    layout: str = ""

    def __str__(self) -> str:
        if self.kind == "token":
            return "!tile.token"
        if self.kind == "value" and not self.shape:
            return self.dtype._ir
        name = {"value": "tensor", "buffer": "!tile.shared", "array": "memref"}
        extents = "".join(f"{n}x" if n >= 0 else "?x" for n in self.shape)
        layout = f", {self.layout}" if self.layout else ""
        return f"{name[self.kind]}<{extents}{self.dtype._ir}{layout}>"

    def describe(self) -> str:
        """In Python's words."""
        if self.kind == "token":
            return "a token"
        if self.kind == "array":
            return f"an array of {self.dtype} and rank {len(self.shape)}"
        if not self.shape:
            return f"a scalar of type {self.dtype}"
        noun = "tile" if self.kind == "value" else "buffer"
        return f"a {'x'.join(map(str, self.shape))} {noun} of {self.dtype}"


class Region:
    """The ops of one block. It is open while ops may use its values."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self.is_open = False

    def __str__(self) -> str:
        return "{\n" + "".join(f"{line}\n" for line in self.lines) + "}"


class Handle:
    """Something that exists only when the kernel runs."""

    _classes: ClassVar[dict[str, type["Handle"]]] = {}

    def __init_subclass__(cls, kind: str) -> None:
        Handle._classes[kind] = cls

    def __init__(self, name: str, type: Type, region: Region) -> None:
        self._name, self._type, self._region = name, type, region

    def __repr__(self) -> str:
        return f"<{self._type.describe()}>"

    def _use(self) -> str:
        if not self._region.is_open:
            raise error(
                f"{self._type.describe()} is used outside the loop, branch or kernel "
                "that made it; pass it out by assigning it to a variable"
            )
        return self._name


def describe(thing: object) -> str:
    return thing._type.describe() if isinstance(thing, Handle) else f"{thing!r:.60}"


def use(*handles: Handle) -> str:
    return join([handle._use() for handle in handles])


def types_of(*handles: Handle) -> str:
    return join([handle._type for handle in handles])


def _format_attribute(value: object) -> str:
    if isinstance(value, str):
        return quote(value)
    if isinstance(value, tuple | list):
        return f"[{join([_format_attribute(item) for item in value])}]"
    if type(value) is int and abs(value) < 2**63:
        return str(value)
    if isinstance(value, Verbatim):
        return value.text
    raise error(f"expected an integer or a string as an option, got {describe(value)}")


@dataclass(frozen=True)
class Verbatim:
    """An attribute that is already text of the IR."""

    text: str


def attributes(options: dict[str, object]) -> str:
    """A dictionary without what is None or False; True is a unit attribute."""
    entries = [
        name if value is True else f"{name} = {_format_attribute(value)}"
        for name, value in options.items()
        if value is not None and value is not False
    ]
    return f" {{{join(entries)}}}" if entries else ""


class Builder:
    """Collects the ops of one kernel."""

    def __init__(self, start: Location) -> None:
        # The statement being interpreted, for ops that no expression makes.
        self.statement = start
        self.files = {start.file}
        self.region = Region()
        self._numbers = itertools.count()

    def locate(self) -> Location:
        frame: FrameType | None = sys._getframe()
        while frame and frame.f_globals.get("__name__") != _INTERPRETER:
            if location := locate_instruction(frame, frame.f_lasti):
                return location
            frame = frame.f_back
        return self.statement

    @contextlib.contextmanager
    def inside(self, region: Region) -> Iterator[None]:
        outer, self.region = self.region, region
        region.is_open = True
        try:
            yield
        finally:
            region.is_open = False
            self.region = outer

    def make(self, type: Type, region: Region) -> Any:
        """A new name, for a result or for an argument of `region`."""
        return Handle._classes[type.kind](f"%{next(self._numbers)}", type, region)

    def emit(self, text: str, *types: Type) -> list[Any]:
        results = [self.make(type, self.region) for type in types]
        location = self.locate()
        self.files.add(location.file)
        assigned = f"{use(*results)} = " if results else ""
        self.region.lines.append(f"{assigned}{text} {location}")
        return results


active_builder: ContextVar[Builder] = ContextVar("builder")


def get_builder() -> Builder:
    if (builder := active_builder.get(None)) is None:
        raise CompileError("this works only within a function under @tilelayout.kernel")
    return builder


def emit(text: str, *types: Type) -> list[Any]:
    return get_builder().emit(text, *types)


def error(message: str) -> CompileError:
    """An error at the line of the kernel that is being traced."""
    return get_builder().locate().make_error(message)
