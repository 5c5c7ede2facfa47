"""Layouts as values."""

from __future__ import annotations

import json
import math
import operator
from collections.abc import Iterable, Sequence
from typing import Any, Literal, Self, TypeAlias

from . import _native
from ._dtypes import DType
from ._errors import LayoutError

LayoutLike: TypeAlias = "Layout | CuteLayout | str"
Tiler: TypeAlias = "CuteLayout | str | int | tuple[Tiler, ...]"
Grouping: TypeAlias = Literal["logical", "zipped", "tiled", "flat"]


def _ask(question: str, format: str = "json", **fields: object) -> Any:
    request = json.dumps({"question": question, "format": format, **fields})
    answer = _native.ask_layout(request.encode()).decode(errors="replace")
    return json.loads(answer) if format == "json" else answer


def _get_integers(what: str, numbers: Any) -> list[int]:
    try:
        items = numbers if isinstance(numbers, Iterable) else [numbers]
        integers = [operator.index(number) for number in items]
    except TypeError:
        integers = [-1]
    if not all(0 <= number < 2**62 for number in integers):
        remedy = "; pass a tuple instead of text" if isinstance(numbers, str) else ""
        raise LayoutError(
            f"expected {what} of natural numbers, got {numbers!r}{remedy}"
        )
    return integers


def _name_dtype(dtype: DType | str | None) -> str:
    if isinstance(dtype, DType):
        return dtype._ir
    # NumPy's types are classes.
    return str(getattr(dtype, "__name__", dtype or ""))


class _Drawn:
    """What draws itself in a notebook."""

    def draw(self, format: Literal["text", "svg", "html"] = "text") -> str:
        """A picture: for a terminal, as SVG, or as a page that needs no other file."""
        if format not in ("text", "svg", "html"):
            raise LayoutError(f"expected text, svg or html, got {format!r}")
        return self._draw(format)

    def _draw(self, format: str) -> str:
        raise NotImplementedError

    def _repr_svg_(self) -> str | None:
        try:
            return self._draw("svg")
        except LayoutError:
            # It is too large to have cells, and the notebook shows its text.
            return None


class Layout(_Drawn):
    """How a tile is spread over threads, or how it lies in shared memory.

    `text` is a `#tile.` or `#ttg.` attribute, a whole type, or CuTe's notation. That
    lays out a buffer, or with `thread_value` takes (thread, value) to an element.
    Layouts are equal if they place every element alike, however they were written.
    """

    def __init__(
        self,
        text: LayoutLike,
        shape: Sequence[int] | None = None,
        *,
        thread_value: bool = False,
    ) -> None:
        if not isinstance(text, Layout | CuteLayout | str):
            raise LayoutError(f"expected a layout or its text, got {text!r}")
        self._written = {
            "text": str(text),
            "shape": None if shape is None else _get_integers("a shape", shape),
            "thread_value": bool(thread_value),
        }
        if isinstance(text, Layout) and shape is None:
            self._written = text._written
        self._facts: dict[str, Any] = self._show()

    def _show(self, format: str = "json", **fields: object) -> Any:
        return _ask("show", format, layouts=[self._written], **fields)

    def _draw(self, format: str) -> str:
        return str(self._show(format))

    @staticmethod
    def _get_attribute(
        layout: LayoutLike, shape: Sequence[int], is_buffer: bool, dtype: DType
    ) -> str:
        """`layout` as the IR writes it, on a tile or a buffer of `shape`."""
        placed = Layout(layout, shape, thread_value=not is_buffer)
        if placed.is_shared != is_buffer or placed._facts["bases"] is None:
            wanted = "a buffer in shared memory" if is_buffer else "threads"
            raise LayoutError(f"expected a layout of {wanted}, got {placed}")
        if is_buffer:
            # A swizzle may have been written for elements of another width.
            placed._show(dtype=_name_dtype(dtype))
        return str(placed)

    def _get_identity(self) -> str:
        facts = self._facts
        order = facts["notations"].get("cute") or str(self) if self.is_shared else None
        if self.is_shared and facts["bases"]:
            # A buffer that is one piece has no order but that of its bases.
            is_whole = 2 ** len(facts["bases"]["offset"]) >= math.prod(
                facts["stage_shape"]
            )
            order = None if is_whole else order
        return json.dumps([self.shape, facts["bases"], facts.get("padding"), order])

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Layout) and self._get_identity() == other._get_identity()
        )

    def __hash__(self) -> int:
        return hash(self._get_identity())

    def __str__(self) -> str:
        notations = self._facts["notations"]
        return str(notations.get("tile") or notations["cute"])

    def __repr__(self) -> str:
        return f"Layout({str(self)!r}, shape={self.shape})"

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self._facts["shape"])

    @property
    def is_shared(self) -> bool:
        return "threads" not in self._facts

    @property
    def bases(self) -> dict[str, list[list[int]]] | None:
        """What each bit of "register", "lane" and "warp", or of "offset", XORs into a
        coordinate. None for a CuTe layout that is no such matrix."""
        bases: dict[str, list[list[int]]] | None = json.loads(
            json.dumps(self._facts["bases"])
        )
        return bases

    def to_cute(self) -> CuteLayout:
        """A map to offsets, or from (thread, value) to a column-major index."""
        if (text := self._facts["notations"]["cute"]) is None:
            raise LayoutError(f"no CuTe layout with one swizzle is {self!r}")
        return CuteLayout(text)

    def holders(self, *element: int) -> list[tuple[int, int]]:
        """Each thread and register that holds an element."""
        self._require(is_shared=False)
        answer = self._show(element=_get_integers("an element", element))
        return [(holder["thread"], holder["register"]) for holder in answer["holders"]]

    def elements(self, thread: int) -> list[tuple[int, ...] | None]:
        """What each register of a thread holds; None is beyond the tile's edge."""
        self._require(is_shared=False)
        answer = self._show(thread=_get_integers("a thread", [thread])[0])
        return [None if held is None else tuple(held) for held in answer["elements"]]

    def offset(self, *element: int) -> int:
        """Where an element lies in a buffer, counted in elements."""
        self._require(is_shared=True)
        return int(self._show(element=_get_integers("an element", element))["offset"])

    def transpose(self, *order: int) -> Layout:
        """The layout of the transposed tile, in which no element moves."""
        dims = _get_integers("an order", order or range(len(self.shape))[::-1])
        answer = _ask("transpose", layouts=[self._written], order=dims)
        return Layout(answer["text"], [self.shape[dim] for dim in dims])

    def convert_to(
        self,
        other: LayoutLike,
        dtype: DType | str | None = None,
        target: str = "sm_90a",
    ) -> dict[str, Any]:
        """The plan and the cost of a conversion, as `tile-layout convert` gives them."""
        return self._plan("convert", other, dtype, target)

    def access(
        self,
        buffer: LayoutLike,
        dtype: DType | str | None = None,
        target: str = "sm_90a",
        *,
        store: bool = False,
    ) -> dict[str, Any]:
        """How these threads best load from `buffer`, or store, and in how many
        wavefronts, as `tile-layout wavefronts` gives it."""
        return self._plan("store" if store else "load", buffer, dtype, target)

    def _plan(
        self, question: str, other: LayoutLike, dtype: DType | str | None, target: str
    ) -> dict[str, Any]:
        if not isinstance(other, Layout):
            other = Layout(other, self.shape, thread_value=question == "convert")
        layouts = [self._written, other._written]
        return dict(
            _ask(question, layouts=layouts, dtype=_name_dtype(dtype), target=target)
        )

    def _require(self, is_shared: bool) -> None:
        if self.is_shared != is_shared:
            wanted = "a buffer" if is_shared else "threads"
            raise LayoutError(f"expected a layout of {wanted}, got {self!r}")


def _print_tiler(tiler: Tiler) -> str:
    if isinstance(tiler, tuple | list):
        return f"({','.join(map(_print_tiler, tiler))})"
    return str(tiler)


class CuteLayout(_Drawn):
    """A layout of CuTe, with its algebra: `CuteLayout("(4,8):(8,1)")`, or from a
    shape and a stride. A tiler is a layout, an integer, or a tuple of tilers."""

    def __init__(self, shape: Tiler, stride: Tiler | None = None) -> None:
        text = _print_tiler(shape) + (
            "" if stride is None else f":{_print_tiler(stride)}"
        )
        self._facts: dict[str, Any] = _ask("cute", function="eval", operands=[text])

    def _draw(self, format: str) -> str:
        return str(_ask("cute", format, function="eval", operands=[str(self)]))

    def _apply(self, function: str, *others: Tiler | None) -> Self:
        operands = [_print_tiler(x) for x in (self, *others) if x is not None]
        return type(self)(_ask("cute", function=function, operands=operands)["text"])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, CuteLayout) and str(self) == str(other)

    def __hash__(self) -> int:
        return hash(str(self))

    def __str__(self) -> str:
        return str(self._facts["text"])

    def __repr__(self) -> str:
        return f"CuteLayout({str(self)!r})"

    def __call__(self, *coordinate: int) -> int:
        """The value at a column-major index, or at one index for each mode."""
        indices = _get_integers("a coordinate", coordinate)
        extents = (self.size,) if len(indices) == 1 else self.shape
        if len(indices) != len(extents) or any(map(operator.ge, indices, extents)):
            raise LayoutError(
                f"expected a coordinate within {extents}, got {coordinate}"
            )
        flat = sum(i * math.prod(extents[:mode]) for mode, i in enumerate(indices))
        answer = _ask("cute", function="eval", operands=[str(self)], element=[flat])
        return int(answer["values"][0])

    @property
    def shape(self) -> tuple[int, ...]:
        """The size of each mode."""
        return tuple(self._facts["shape"])

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def cosize(self) -> int:
        return int(self._facts["cosize"])

    def coalesce(self, profile: Tiler | None = None) -> Self:
        return self._apply("coalesce", profile)

    def filter(self) -> Self:
        return self._apply("filter")

    def compose(self, inner: Tiler) -> Self:
        """The layout `i -> self(inner(i))`."""
        return self._apply("composition", inner)

    def complement(self, size: Tiler | None = None) -> Self:
        return self._apply("complement", size)

    def right_inverse(self) -> Self:
        return self._apply("right_inverse")

    def left_inverse(self) -> Self:
        return self._apply("left_inverse")

    def divide(self, tiler: Tiler, grouping: Grouping = "logical") -> Self:
        """CuTe's `logical_divide`, `zipped_divide` and so on."""
        return self._apply(f"{grouping}_divide", tiler)

    def product(
        self, tiler: Tiler, grouping: Grouping | Literal["blocked", "raked"] = "logical"
    ) -> Self:
        """CuTe's `logical_product`, `blocked_product` and so on."""
        return self._apply(f"{grouping}_product", tiler)

    def tile_to_shape(self, shape: Tiler, order: Tiler | None = None) -> Self:
        return self._apply("tile_to_shape", shape, order)

    def upcast(self, factor: int) -> Self:
        return self._apply("upcast", factor)
