"""Arrays in global memory, buffers in shared memory, and the ops that move tiles."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal, NoReturn, TypeAlias, TypeVar

from ._dtypes import DType, i1, index
from ._ir import (
    Handle,
    Region,
    Type,
    Verbatim,
    attributes,
    describe,
    emit,
    error,
    join,
    use,
)
from ._layout import LayoutLike
from ._ops import get_layout, make_type
from ._value import (
    Operand,
    Shape,
    Value,
    as_index,
    as_scalar,
    as_tile,
    as_value,
    coerce,
    expand_ellipsis,
    get_shape,
    get_window,
    is_negative_integer,
    make,
    maximum,
    minimum,
    reshape_with,
    transpose,
)

Index: TypeAlias = Value | int
Place: TypeAlias = Index | Sequence[Index]
Reduction: TypeAlias = Literal["add", "min", "max", "and", "or", "xor"]
Via: TypeAlias = Literal["cp_async", "tma"]
Kind = TypeVar("Kind", bound=Handle)


def make_array_type(dtype: DType, strides: Sequence[int | None], offset: str) -> Type:
    layout = f"strided<[{join([stride or '?' for stride in strides])}]{offset}>"
    return Type("array", dtype, (-1,) * len(strides), layout)


def _count_from_start(bound: Index, extent: Value) -> Value:
    """A bound of a slice. As in Python, a negative one counts from the end."""
    if is_negative_integer(bound):
        return maximum(extent + bound, 0)
    if (place := as_index(bound))._is_natural:
        return place
    # A tensor map's expressions have min and max, but no select.
    return maximum(place - maximum(minimum(place, 0), -1) * extent, 0)


def _get_slice(item: Index) -> slice:
    """The slice of one index. A negative index lies outside the array."""
    start = as_index(item)
    bounds = (x if x._is_natural else maximum(x, 0) for x in (start, start + 1))
    return slice(*bounds)


class Array(Handle, kind="array"):
    """An argument in global memory, or a view of one."""

    @property
    def dtype(self) -> DType:
        return self._type.dtype

    @property
    def shape(self) -> tuple[Value, ...]:
        return tuple(map(self._get_size, range(len(self._type.shape))))

    def _get_size(self, dim: int) -> Value:
        text = f"memref.dim {use(self, as_index(dim))} : {self._type}"
        size = make(text, Type("value", index))
        size._is_natural = True
        return size

    def _get_strides(self) -> list[int | None]:
        """Those that the type fixes."""
        if written := re.search(r"\[(.*)\]", self._type.layout):
            return [int(n) if n.isdigit() else None for n in written[1].split(", ")]
        return [*[None] * (len(self._type.shape) - 1), 1]

    def __getitem__(self, key: object) -> Any:
        """One element, or with slices a view that they clip to the array."""
        items = expand_ellipsis(key, len(self._type.shape))
        if any(item is None or is_negative_integer(item) for item in items):
            raise error("expected slices, or indices that count from the start")
        if not any(isinstance(item, slice) for item in items):
            text = f"memref.load {_format_place(self, items)} : {self._type}"
            return make(text, Type("value", self.dtype))

        return self._make_view(items)

    def _cut(self, dim: int, item: slice, step: int) -> tuple[Value, Value]:
        """The offset and the size of a slice."""
        size = stop = extent = self._get_size(dim)
        if item.stop is not None:
            size = stop = minimum(_count_from_start(item.stop, extent), extent)
        offset = as_index(0)
        if item.start is not None:
            offset = minimum(_count_from_start(item.start, extent), stop)
            size = stop - offset
            size._is_natural = True
        return offset, size if step == 1 else (size + (step - 1)) // step

    def _make_view(self, items: list[Any]) -> Any:
        offsets, steps, strides = [], [], []
        sizes: list[Any] = []
        # Each is 1 if an index lies within the array, and else 0.
        presences = []
        for dim, (item, stride) in enumerate(
            zip(items, self._get_strides(), strict=True)
        ):
            is_kept = isinstance(item, slice)
            written = item.step if is_kept and item.step is not None else 1
            (step,) = get_shape(written, "steps")
            cut = item if is_kept else _get_slice(item)
            offset, size = self._cut(dim, cut, step)
            offsets.append(offset)
            steps.append(step)
            sizes.append(size if is_kept else None)
            if is_kept:
                strides.append(stride and stride * step)
            else:
                presences.append(size)
        # A view may not leave its array, so that of a missing row is empty.
        first = next(dim for dim, size in enumerate(sizes) if size is not None)
        sizes[first] = math.prod(presences, start=sizes[first])
        extents = ["1" if size is None else use(size) for size in sizes]
        view = make_array_type(self.dtype, strides, ", offset: ?")
        window = f"[{use(*offsets)}] [{join(extents)}] [{join(steps)}]"
        return emit(
            f"memref.subview {use(self)}{window} : {self._type} to {view}", view
        )[0]

    def __setitem__(self, key: object, value: object) -> NoReturn:
        raise error("write an array with tilelayout.store(array, place, value)")

    def __iter__(self) -> NoReturn:
        raise error("cannot iterate over an array; loop over range(array.shape[0])")


class Buffer(Handle, kind="buffer"):
    """Shared memory, or a view of it."""

    # The region of its allocation, which it may not leave.
    _home: Region | None = None

    @property
    def dtype(self) -> DType:
        return self._type.dtype

    @property
    def shape(self) -> tuple[int, ...]:
        return self._type.shape

    @property
    def T(self) -> Buffer:
        return self.transpose()

    def _adopt(self, view: Buffer) -> Buffer:
        view._home = self._home
        return view

    def transpose(self, *order: int) -> Buffer:
        return self._adopt(transpose(self, order))

    def window(self, place: Place, shape: Shape, step: Shape = ()) -> Buffer:
        """The view of `shape` that starts at `place`, which need not be constant."""
        items = place if isinstance(place, tuple | list) else [place]
        offsets = [n if type(n) is int else use(as_index(n)) for n in items]
        syntax = f"[{join(offsets)}]"
        syntax += f" step [{join(get_shape(step))}]" if step else ""
        view = Type("buffer", self.dtype, get_shape(shape))
        return self._adopt(reshape_with("tile.subview", self, view, syntax))

    def __getitem__(self, key: object) -> Buffer:
        """Leading indices choose a stage of a ring; slices of constants, a window."""
        items = expand_ellipsis(key, len(self.shape))
        view = self
        while not isinstance(item := items[0], slice) and len(items) > 1:
            if not isinstance(item, Value):
                item = get_window(item, view.shape[0]).start
            stage = Type("buffer", self.dtype, view.shape[1:])
            view = reshape_with("tile.stage", view, stage, f"[{use(as_index(item))}]")
            del items[0]
        if not all(isinstance(item, slice) for item in items):
            raise error("expected indices of stages, and then only slices")
        windows = list(map(get_window, items, view.shape))
        if (shape := tuple(map(len, windows))) != view.shape:
            steps = [window.step for window in windows]
            starts = [window.start for window in windows]
            view = view.window(starts, shape, steps if max(steps) > 1 else ())
        return self._adopt(view)

    def __iter__(self) -> NoReturn:
        raise error("cannot iterate over a buffer; index its stages")


class Token(Handle, kind="token"):
    """A copy in flight."""


def _expect(kind: type[Kind], thing: object) -> Kind:
    if not isinstance(thing, kind):
        article = "an" if kind is Array else "a"
        raise error(
            f"expected {article} {kind.__name__.lower()}, got {describe(thing)}"
        )
    return thing


def _format_place(array: Array, place: Place) -> str:
    rank = len(_expect(Array, array)._type.shape)
    items = place if isinstance(place, tuple | list) else [place]
    if len(items) != rank:
        raise error(
            f"expected {rank} indices, one for each dimension, got {len(items)}"
        )
    return f"{use(array)}[{use(*map(as_index, items))}]"


def _format_steering(type: Type, rows: Value | None, mask: Value | None) -> str:
    text = ""
    if rows is not None:
        # The op takes its rows as signed.
        rows = rows.to(index) if as_tile(rows).dtype.kind == "unsigned" else rows
        text += f" rows({use(rows)} : {rows._type})"
    if mask is not None:
        mask = coerce(mask, replace(type, dtype=i1))
        text += f" mask({use(mask)} : {mask._type})"
    return text


def _format_scalar(keyword: str, value: Operand | None, dtype: DType) -> str:
    return "" if value is None else f" {keyword} {use(as_scalar(value, dtype))}"


def _name_reduction(reduce: Reduction | None, dtype: DType) -> str | None:
    return (
        f"u{reduce}"
        if reduce in ("min", "max") and dtype.kind == "unsigned"
        else reduce
    )


def load(
    array: Array,
    place: Place,
    shape: Shape,
    *,
    fill: Operand | None = None,
    mask: Value | None = None,
    rows: Value | None = None,
    layout: LayoutLike | None = None,
    keep: bool = False,
) -> Value:
    """The tile whose first element is at `place`.

    What lies outside the array, or where `mask` is false, reads as `fill` or zero.
    With `rows`, row r of the tile is `rows[r]` rows after the first.
    """
    text = _format_place(array, place)
    type = make_type("value", shape, array.dtype, layout)
    if not type.shape:
        raise error("expected a shape of 1 dimension or more; load one element as [1]")
    op = "gather" if rows is not None else "load" if mask is None else "masked_load"
    text += _format_steering(type, rows, mask) + _format_scalar(
        "fill", fill, array.dtype
    )
    text += attributes({"tile.keep": keep})
    return make(f"tile.{op} {text} : {array._type} -> {type}", type)


def store(
    array: Array,
    place: Place,
    tile: Operand,
    *,
    mask: Value | None = None,
    rows: Value | None = None,
    reduce: Reduction | None = None,
) -> None:
    """Writes a tile or a scalar, converted to the array's type, as `load` reads one.

    With `reduce`, each element is atomically combined with the one that is there.
    """
    text = _format_place(array, place)
    value = (
        tile.to(array.dtype)
        if isinstance(tile, Value)
        else as_scalar(tile, array.dtype)
    )
    is_plain = mask is None and rows is None and reduce is None
    if is_plain and not array._type.shape and not value.shape:
        emit(f"memref.store {use(value)}, {text} : {array._type}")
        return
    if not value.shape:
        value = value.broadcast_to(*getattr(mask, "shape", None) or [1])
    text += _format_steering(value._type, rows, mask)
    if reduce is None:
        op = (
            "scatter"
            if rows is not None
            else "store"
            if mask is None
            else "masked_store"
        )
    elif reduce == "add":
        op = "atomic_add"
    elif rows is None and mask is None:
        op = "atomic_reduce"
        text += attributes({"reduce": _name_reduction(reduce, array.dtype)})
    else:
        raise error(f"only reduce='add' takes a mask or rows, got {reduce!r}")
    emit(f"tile.{op} {use(value)}, {text} : {value._type} -> {array._type}")


def alloc(shape: Shape, dtype: DType, layout: LayoutLike | None = None) -> Buffer:
    """An unwritten buffer. The layout of a ring describes one stage."""
    type = make_type("buffer", shape, dtype, layout)
    buffer: Buffer = emit(f"tile.alloc : {type}", type)[0]
    buffer._home = buffer._region
    return buffer


def local_load(
    buffer: Buffer, layout: LayoutLike | None = None, *, keep: bool = False
) -> Value:
    type = make_type("value", _expect(Buffer, buffer).shape, buffer.dtype, layout)
    options = attributes({"tile.keep": keep})
    result: Value = reshape_with("tile.local_load", buffer, type, options)
    return result


def local_store(buffer: Buffer, tile: Operand) -> None:
    """Writes a tile, converted and broadcast to the buffer's type and shape."""
    type = Type("value", _expect(Buffer, buffer).dtype, buffer.shape)
    if isinstance(tile, Value) and tile.shape == buffer.shape:
        type = replace(type, layout=tile._type.layout)
    emit(
        f"tile.local_store {use(coerce(tile, type), buffer)} : {type} -> {buffer._type}"
    )


def _format_copy_options(
    array: Array,
    buffer: Buffer,
    when: Operand | None,
    layout: LayoutLike | None,
    **options: object,
) -> str:
    if array.dtype != buffer.dtype:
        raise error(
            f"a copy cannot convert between {array.dtype} and {buffer.dtype}; give the "
            "buffer the array's type, and convert its tile with .to()"
        )
    if layout is not None:
        options["layout"] = Verbatim(
            get_layout(layout, buffer.shape, "value", buffer.dtype)
        )
    condition = None if when is None else as_value(when)
    return _format_scalar("if", condition, i1) + attributes(options)


def async_copy(
    array: Array,
    place: Place,
    buffer: Buffer,
    *,
    fill: Operand | None = None,
    when: Operand | None = None,
    via: Via | None = None,
    cache: Literal["ca", "cg"] | None = None,
    layout: LayoutLike | None = None,
) -> Token:
    """Starts a copy from the array to the buffer, unless `when` is false."""
    text = f"{_format_place(array, place)}, {use(_expect(Buffer, buffer))}"
    text += _format_scalar("fill", fill, array.dtype)
    text += _format_copy_options(array, buffer, when, layout, via=via, cache=cache)
    return _make_token(f"tile.async_copy {text} : {array._type} -> {buffer._type}")


def async_store(
    array: Array,
    place: Place,
    buffer: Buffer,
    *,
    reduce: Reduction | None = None,
    when: Operand | None = None,
    via: Via | None = None,
    layout: LayoutLike | None = None,
) -> Token:
    """Starts a copy from the buffer to the array, unless `when` is false."""
    text = f"{use(_expect(Buffer, buffer))}, {_format_place(array, place)}"
    name = _name_reduction(reduce, array.dtype)
    text += _format_copy_options(array, buffer, when, layout, via=via, reduce=name)
    return _make_token(f"tile.async_store {text} : {buffer._type} -> {array._type}")


def async_wait(*tokens: Token) -> None:
    """After this the copies are complete for the whole block."""
    emit(f"tile.async_wait {use(*(_expect(Token, token) for token in tokens))}")


def no_token() -> Token:
    """The token of no copy, for a loop or a branch that needs one."""
    return _make_token("tile.no_token")


def _make_token(text: str) -> Token:
    token: Token = emit(text, Type("token"))[0]
    return token
