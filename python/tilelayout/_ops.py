"""The ops on tiles that are no operators, and those on the grid."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Literal, TypeVar, overload

from ._dtypes import DType, f32, f64, i8, i16, i32, i64, index
from ._errors import LayoutError
from ._ir import (
    Region,
    Type,
    attributes,
    describe,
    emit,
    error,
    get_builder,
    quote,
    types_of,
    use,
)
from ._ir import join as join_text
from ._layout import Layout, LayoutLike
from ._value import (
    Operand,
    Shape,
    Value,
    as_tile,
    as_value,
    coerce,
    get_dim,
    get_dtype,
    get_shape,
    holds,
    make,
)

if TYPE_CHECKING:
    from ._memory import Buffer

Tiles = TypeVar("Tiles", Value, tuple[Value, ...])

# `tile.print` takes integers as signed.
_PRINTED_TYPES = {"u2": i8, "u4": i8, "u8": i16, "u16": i32, "u32": i64}


def get_layout(
    layout: LayoutLike | None, shape: Sequence[int], kind: str, dtype: DType
) -> str:
    """The attribute for `layout`, printed anew by the parser that checked it."""
    if layout is None:
        return ""
    try:
        return Layout._get_attribute(layout, shape, kind == "buffer", dtype)
    except LayoutError as cause:
        raise error(str(cause)) from None


def make_type(
    kind: Literal["value", "buffer"],
    shape: Shape,
    dtype: DType,
    layout: LayoutLike | None = None,
) -> Type:
    extents = get_shape(shape)
    return Type(
        kind, get_dtype(dtype), extents, get_layout(layout, extents, kind, dtype)
    )


def _read_grid(op: str, axis: int) -> Value:
    result = make(f"gpu.{op} {'xyz'[get_dim(axis, 3)]}", Type("value", index))
    result._is_natural = True
    return result


def block_id(axis: int = 0) -> Value:
    """This block's place along axis 0, 1 or 2 of the grid."""
    return _read_grid("block_id", axis)


def grid_dim(axis: int = 0) -> Value:
    """The number of blocks along axis 0, 1 or 2 of the grid."""
    return _read_grid("grid_dim", axis)


@overload
def cdiv(a: int, b: int) -> int: ...
@overload
def cdiv(a: Value, b: Value | int) -> Value: ...
def cdiv(a: Any, b: Any) -> Any:
    """`a / b` rounded up, for a positive `b`, within a kernel or on the host."""
    is_narrow = isinstance(a, Value) and a.dtype != index
    if not is_narrow and not isinstance(b, Value):
        return (a + (b - 1)) // b
    # That sum might not fit a narrow type, or hold a `b` of any size.
    quotient = a // b
    result = quotient + (a % b != 0)
    result._is_natural = quotient._is_natural
    return result


def full(
    shape: Shape, value: Operand, dtype: DType, layout: LayoutLike | None = None
) -> Value:
    """A tile of one value, or with an empty shape a scalar."""
    return coerce(value, make_type("value", shape, dtype, layout))


def zeros(shape: Shape, dtype: DType, layout: LayoutLike | None = None) -> Value:
    return full(shape, 0, dtype, layout)


def iota(
    shape: Shape, dim: int = -1, dtype: DType = index, layout: LayoutLike | None = None
) -> Value:
    """Each element's own index along `dim`."""
    type = make_type("value", shape, dtype, layout)
    dim = get_dim(dim, len(type.shape))
    if dtype.kind == "float":
        return iota(shape, dim, i32, layout).to(dtype)
    if not holds(dtype, last := type.shape[dim] - 1):
        raise error(f"the index {last} is no value of type {dtype}; use a wider type")
    result = make(f"tile.iota along {dim} : {type}", type)
    result._is_natural = dtype == index
    return result


def convert_layout(
    tile: Value, layout: LayoutLike | None, *, keep: bool = False
) -> Value:
    """The same tile in `layout`, or in the compiler's choice if that is None."""
    type = make_type("value", as_tile(tile).shape, tile.dtype, layout)
    options = attributes({"tile.keep": keep})
    return make(
        f"tile.convert_layout {use(tile)}{options} : {tile._type} -> {type}", type
    )


def _as_tiles_of_one_type(operands: Sequence[object]) -> list[Value]:
    """The IR would not notice if their signs differed."""
    tiles = list(map(as_tile, operands))
    if len({tile.dtype for tile in tiles}) != 1:
        got = join_text([tile.dtype for tile in tiles]) or "none"
        raise error(f"expected tiles of one type, got {got}; convert with .to()")
    return tiles


def concat(tiles: Sequence[Value], dim: int = 0) -> Value:
    pieces = _as_tiles_of_one_type(tiles)
    shape = list(pieces[0].shape)
    dim = get_dim(dim, len(shape))
    shape[dim] = sum(piece.shape[get_dim(dim, len(piece.shape))] for piece in pieces)
    type = Type("value", pieces[0].dtype, tuple(shape))
    text = f"tile.concat {use(*pieces)} along {dim} : {types_of(*pieces)} -> {type}"
    return make(text, type)


def join(a: Value, b: Value) -> Value:
    """Two tiles side by side in a new last dimension."""
    a, b = _as_tiles_of_one_type([a, b])
    type = Type("value", a.dtype, (*a.shape, 2))
    return make(f"tile.join {use(a, b)} : {types_of(a, b)} -> {type}", type)


def split(tile: Value) -> tuple[Value, Value]:
    """The inverse of `join`."""
    type = Type("value", as_tile(tile).dtype, tile.shape[:-1])
    a, b = emit(f"tile.split {use(tile)} : {tile._type} -> {type}, {type}", type, type)
    return a, b


def _as_tile_or_buffer(operand: object) -> Value | Buffer:
    from ._memory import Buffer

    return operand if isinstance(operand, Buffer) else as_tile(operand)


def dot(
    a: Value | Buffer,
    b: Value | Buffer,
    accumulator: Value | None = None,
    *,
    via: Literal["mma_sync", "wgmma"] | None = None,
    split: Sequence[int] | None = None,
    precision: Literal["ieee", "tf32"] | None = None,
) -> Value:
    """`a @ b + accumulator`. Without one it sums in f32 or i32, or in 64 bits."""
    dtypes = [_as_tile_or_buffer(operand).dtype for operand in (a, b)]
    if accumulator is None:
        if any(dtype.kind == "float" for dtype in dtypes):
            dtype = f64 if f64 in dtypes else f32
        else:
            dtype = i64 if any(dtype.bits == 64 for dtype in dtypes) else i32
        accumulator = zeros((*a.shape[:-1], b.shape[-1]), dtype)
    type = as_tile(accumulator)._type
    options: dict[str, object] = {"via": via, "split": split, "precision": precision}
    options["unsigned_a"], options["unsigned_b"] = (
        t.kind == "unsigned" for t in dtypes
    )
    text = f"tile.dot {use(a, b, accumulator)}{attributes(options)}"
    return make(f"{text} : {types_of(a, b)} -> {type}", type)


def dequantize(
    tile: Value, scales: Value, dtype: DType, zeros: Value | None = None
) -> Value:
    """`(tile - zeros) * scales` in `dtype`; each scale serves a group of neighbours."""
    operands = [as_tile(x) for x in (tile, scales, zeros) if x is not None]
    if zeros is not None and {tile.dtype.kind, zeros.dtype.kind} == {
        "signed",
        "unsigned",
    }:
        raise error(f"expected zeros with the sign of {tile.dtype}, got {zeros.dtype}")
    type = Type("value", get_dtype(dtype), tile.shape)
    options = attributes({"is_unsigned": tile.dtype.kind == "unsigned"})
    text = f"tile.dequantize {use(*operands)}{options}"
    return make(f"{text} : {types_of(*operands)} -> {type}", type)


def _combine(op: str, function: Callable[[Any, Any], Any], tiles: Any, dim: int) -> Any:
    is_single = not isinstance(tiles, tuple | list)
    sources = [as_tile(tile) for tile in ([tiles] if is_single else tiles)]
    shape = sources[0].shape
    dim = get_dim(dim, len(shape))
    if op == "reduce":
        shape = shape[:dim] + shape[dim + 1 :]

    builder, region = get_builder(), Region()
    scalars = [Type("value", source.dtype) for source in sources]
    a, b = (tuple(builder.make(type, region) for type in scalars) for _ in range(2))
    region.lines.append(f"^bb0({join_text([f'{x._name}: {x._type}' for x in a + b])}):")
    with builder.inside(region):
        results = [function(a[0], b[0])] if is_single else function(a, b)
        if not isinstance(results, tuple | list) or len(results) != len(sources):
            raise error(f"expected {len(sources)} results, got {describe(results)}")
        yielded = list(map(coerce, results, scalars))
        emit(f"tile.yield {use(*yielded)} : {types_of(*yielded)}")

    types = [replace(type, shape=shape) for type in scalars]
    text = f"tile.{op} {use(*sources)} along {dim} : {types_of(*sources)}"
    results = emit(f"{text} -> {join_text(types)} {region}", *types)
    return results[0] if is_single else tuple(results)


def reduce(
    combine: Callable[[Tiles, Tiles], Any], tiles: Tiles, dim: int = -1
) -> Tiles:
    """Combines all elements along `dim`, of a tile or of a tuple of tiles.

    `combine` takes two scalars, or two tuples. It may be called in any order.
    """
    result: Tiles = _combine("reduce", combine, tiles, dim)
    return result


def scan(combine: Callable[[Tiles, Tiles], Any], tiles: Tiles, dim: int = -1) -> Tiles:
    """Combines each element with all before it along `dim`."""
    result: Tiles = _combine("scan", combine, tiles, dim)
    return result


def print(value: Operand | Buffer, label: str | None = None) -> None:
    """Prints a scalar, a tile or a buffer when the kernel runs."""
    shown: Value | Buffer
    if getattr(value, "shape", ()):
        shown = _as_tile_or_buffer(value)
    else:
        shown = as_value(value)[None]
    if wider := _PRINTED_TYPES.get(shown.dtype.name):
        from ._memory import local_load

        shown = (shown if isinstance(shown, Value) else local_load(shown)).to(wider)
    name = "" if label is None else quote(str(label)) + " "
    emit(f"tile.print {name}{use(shown)} : {shown._type}")


def static_range(*bounds: int) -> tuple[int, ...]:
    """Like `range`, but a loop over it is unrolled, and its index is a constant."""
    return tuple(range(*map(operator.index, bounds)))
