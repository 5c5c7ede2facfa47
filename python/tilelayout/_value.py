"""Scalars and tiles: their types, conversions and operators."""

from __future__ import annotations

import math
import numbers
import operator
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NoReturn, TypeAlias

from ._dtypes import DType, f32, i1, i32, i64, index
from ._ir import Handle, Type, attributes, describe, emit, error, join, use

Operand: TypeAlias = "Value | float"
Shape: TypeAlias = int | Sequence[int]

# The bits of the exponent of each float type that has an infinity.
_EXPONENT_BITS = {"f8E5M2": 5, "f16": 5, "bf16": 8, "f32": 8, "f64": 11}
# The least and the greatest number of the others, which have none to overflow to.
_FINITE_RANGES = {
    "f4E2M1FN": (-6.0, 6.0),
    "f8E4M3FN": (-448.0, 448.0),
    "f8E8M0FNU": (2.0**-127, 2.0**127),
}
# Sizes and block indices are taken not to wrap by themselves, but with larger
# constants they may, as in a hash.
_MAX_CONSTANT_BITS = {"muli": 31, "addi": 61}


def get_shape(shape: object, what: str = "a shape") -> tuple[int, ...]:
    extents = shape if isinstance(shape, tuple | list) else (shape,)
    if not all(isinstance(n, numbers.Integral) and 0 < int(n) < 2**31 for n in extents):
        raise error(f"expected {what} of positive constants below 2**31, got {shape!r}")
    return tuple(map(int, extents))


def _unwrap(items: Sequence[Any]) -> Sequence[Any]:
    """As in NumPy, one sequence may stand for several arguments."""
    return items[0] if len(items) == 1 and isinstance(items[0], tuple | list) else items


def get_dtype(dtype: object) -> DType:
    if not isinstance(dtype, DType):
        raise error(f"expected a type such as tilelayout.f32, got {describe(dtype)}")
    return dtype


def get_dim(dim: int, rank: int) -> int:
    if not -rank <= operator.index(dim) < rank:
        raise error(f"expected a dimension below {rank}, got {dim}")
    return int(dim) % rank


def is_number(thing: object) -> bool:
    return isinstance(thing, numbers.Real)


def is_negative_integer(thing: object) -> bool:
    return isinstance(thing, numbers.Integral) and int(thing) < 0


def get_default_type(number: object) -> Type:
    if not is_number(number):
        raise error(f"expected a number or a tile, got {describe(number)}")
    is_integer = isinstance(number, numbers.Integral)
    return Type(
        "value", i1 if isinstance(number, bool) else index if is_integer else f32
    )


def holds(dtype: DType, number: Any) -> bool:
    """Whether `number` is of the kind of `dtype`, and in its range."""
    if dtype.kind == "float":
        least, greatest = _FINITE_RANGES.get(dtype.name, (-math.inf, math.inf))
        return not (number < least or number > greatest)
    low = -(2 ** (dtype.bits - 1)) if dtype.kind == "signed" else 0
    return (
        isinstance(number, numbers.Integral) and 0 <= int(number) - low < 2**dtype.bits
    )


def _format_float(number: float, dtype: DType) -> str:
    if math.isfinite(number):
        return f"{number:.17e}"
    if dtype.name not in _EXPONENT_BITS:
        raise error(f"cannot write {number} as a constant of type {dtype}")
    fraction_bits = dtype.bits - 1 - _EXPONENT_BITS[dtype.name]
    bits = (2 ** (dtype.bits - 1) - 1) >> fraction_bits << fraction_bits
    bits |= math.isnan(number) << (fraction_bits - 1) | (number < 0) << (dtype.bits - 1)
    return hex(bits)


def _make_constant(number: Any, type: Type) -> Value:
    dtype = type.dtype
    if not holds(dtype, number):
        raise error(f"{number} is no value of type {dtype}; convert the other operand")
    if dtype.kind == "float":
        text = _format_float(float(number), dtype)
    elif dtype == i1:
        text = "true" if number else "false"
    else:
        text = str(int(number))
    if type.shape:
        text = f"dense<{text}>"
    suffix = "" if str(type) == "i1" else f" : {type}"
    result = make(f"arith.constant {text}{suffix}", type)
    result._is_natural = dtype == index and number >= 0
    result._constant_bits = int(number).bit_length() if result._is_natural else 0
    return result


def make(text: str, type: Type) -> Value:
    result: Value = emit(text, type)[0]
    return result


def reshape_with(op: str, source: Any, type: Type, syntax: str = "") -> Any:
    """One of the many ops that are written `op %source : from -> to`."""
    return emit(f"{op} {use(source)}{syntax} : {source._type} -> {type}", type)[0]


def coerce(operand: object, type: Type) -> Value:
    """Converts and broadcasts `operand` to exactly `type`."""
    if not isinstance(operand, Value):
        get_default_type(operand)
        return _make_constant(operand, type)
    value = operand.to(type.dtype)
    if value._type == type:
        return value
    if not value.shape:
        return make(f"tensor.splat {use(value)} : {type}", type)
    if value.shape == type.shape:
        return make(f"tile.convert_layout {use(value)} : {value._type} -> {type}", type)
    if _broadcast_shapes(value.shape, type.shape) != type.shape:
        raise error(f"cannot broadcast {describe(value)} to the shape {type.shape}")
    while len(value.shape) < len(type.shape):
        value = value._expand(0)
    if value.shape == type.shape:
        return coerce(value, type)
    return make(f"tile.broadcast {use(value)} : {value._type} -> {type}", type)


def as_value(operand: object) -> Value:
    if isinstance(operand, Value):
        return operand
    return coerce(operand, get_default_type(operand))


def as_tile(operand: object) -> Value:
    if not isinstance(operand, Value) or not operand.shape:
        raise error(f"expected a tile, got {describe(operand)}")
    return operand


def as_scalar(operand: object, dtype: DType) -> Value:
    if isinstance(operand, Value) and operand.shape:
        raise error(f"expected a scalar, got {describe(operand)}")
    return coerce(operand, Type("value", dtype))


def as_index(operand: object) -> Value:
    if as_kind(operand) == "float":
        raise error(f"expected an integer, got {describe(operand)}")
    return as_scalar(operand, index)


def as_kind(operand: object) -> str:
    type = operand._type if isinstance(operand, Value) else get_default_type(operand)
    return type.dtype.kind


def _broadcast_shapes(a: tuple[int, ...], b: tuple[int, ...]) -> tuple[int, ...]:
    rank = max(len(a), len(b))
    padded = [(1,) * (rank - len(shape)) + shape for shape in (a, b)]
    if any(m != n and 1 not in (m, n) for m, n in zip(*padded, strict=True)):
        raise error(f"the shapes {a} and {b} do not broadcast")
    return tuple(map(max, *padded))


def _promote(a: DType, b: DType) -> DType:
    if a == b:
        return a
    narrow, wide = sorted((a, b), key=lambda t: (t.kind == "float", t.bits, t == index))
    if narrow.kind == "float" and narrow.bits == wide.bits:
        return f32
    is_wider = wide.bits > narrow.bits
    if wide.kind in ("float", narrow.kind) or (wide.kind == "signed" and is_wider):
        return wide
    raise error(f"neither {a} nor {b} holds the other; convert one with .to()")


def find_common_type(*operands: object) -> Type:
    """A Python number takes the type of the rest, if that is of its kind."""
    types = [operand._type for operand in operands if isinstance(operand, Value)]
    for operand in operands:
        if not isinstance(operand, Value):
            default = get_default_type(operand)
            if default.dtype == f32:
                is_needed = all(type.dtype.kind != "float" for type in types)
            else:
                is_needed = all(type.dtype == i1 for type in types)
            types += [default] * is_needed
    dtype, shape = types[0].dtype, types[0].shape
    for type in types[1:]:
        dtype, shape = _promote(dtype, type.dtype), _broadcast_shapes(shape, type.shape)
    layouts = (type.layout for type in types if type.shape == shape and type.layout)
    return Type("value", dtype, shape, next(layouts, ""))


def _pick(names: str, dtype: DType) -> str:
    """Of the words for signed, unsigned and float operands, the one that applies."""
    name = names.split()[("signed", "unsigned", "float").index(dtype.kind)]
    if name == "-":
        raise error(f"this operator is not defined on {dtype}; convert with .to()")
    return name


def _check_right_operand(op: str, number: Any, dtype: DType) -> None:
    """Refuses the constants for which `arith` leaves `op` undefined."""
    if op.startswith("sh") and not 0 <= number < dtype.bits:
        raise error(f"expected to shift {dtype} by 0 to {dtype.bits - 1}, got {number}")
    if (
        op.startswith(("div", "floordiv", "rem"))
        and dtype.kind != "float"
        and not number
    ):
        raise error("expected a divisor that is not zero")


def apply(names: str, a: object, b: object, is_bitwise: bool = False) -> Value:
    type = find_common_type(a, b)
    if type.dtype == i1 and not is_bitwise:
        type = replace(type, dtype=i32)
    left, right = coerce(a, type), coerce(b, type)
    name = _pick(names, type.dtype)
    if not isinstance(b, Value):
        _check_right_operand(name, b, type.dtype)
    result = make(f"arith.{name} {use(left, right)} : {type}", type)
    result._is_natural = (
        left._is_natural and right._is_natural and name not in ("subi", "shli")
    ) or (name == "maxsi" and (left._is_natural or right._is_natural))
    bits = left._constant_bits, right._constant_bits
    result._constant_bits = sum(bits) if name == "muli" else max(bits)
    if result._constant_bits > _MAX_CONSTANT_BITS.get(name, math.inf):
        result._is_natural = False
    return result


def _compare(names: str, a: object, b: object) -> Value:
    type = find_common_type(a, b)
    op = "cmpf" if type.dtype.kind == "float" else "cmpi"
    operands = use(coerce(a, type), coerce(b, type))
    text = f"arith.{op} {_pick(names, type.dtype)}, {operands} : {type}"
    return make(text, replace(type, dtype=i1))


def _divide(a: object, b: object) -> Value:
    type = find_common_type(a, b)
    if type.dtype.kind != "float":
        type = replace(type, dtype=f32)
    return apply("- - divf", coerce(a, type), b)


def _are_natural(*operands: Any) -> bool:
    return all(x._is_natural if isinstance(x, Value) else x >= 0 for x in operands)


def _floor_divide(a: object, b: object) -> Value:
    find_common_type(a, b)
    return apply("divsi divui -" if _are_natural(a, b) else "floordivsi divui -", a, b)


def _modulo(a: object, b: Any) -> Value:
    rest = apply("remsi remui remf", a, b)
    if _are_natural(a, b) or rest.dtype.kind == "unsigned":
        return rest
    # Python gives a remainder the divisor's sign.
    return where((rest != 0) & ((rest < 0) ^ (b < 0)), rest + b, rest)


def where(condition: Operand, a: Operand, b: Operand) -> Value:
    """Element by element, `a` where the condition holds and else `b`."""
    test = as_value(condition).to(i1)
    type = find_common_type(a, b)
    type = replace(find_common_type(coerce(a, type), test), dtype=type.dtype)
    test = coerce(test, replace(type, dtype=i1))
    operands = use(test, coerce(a, type), coerce(b, type))
    return make(f"arith.select {operands} : {test._type}, {type}", type)


def minimum(a: Operand, b: Operand) -> Value:
    """A NaN wins."""
    return apply("minsi minui minimumf", a, b, is_bitwise=True)


def maximum(a: Operand, b: Operand) -> Value:
    """A NaN wins."""
    return apply("maxsi maxui maximumf", a, b, is_bitwise=True)


def _find_cast(source: DType, result: DType) -> str | DType:
    """The op that converts, or a type to go through."""
    is_signed = source.kind == "signed"
    if index in (source, result):
        if "float" in (source.kind, result.kind):
            return i64
        return "index_cast" if is_signed else "index_castui"
    if source.kind == result.kind == "float":
        if source.bits == result.bits:
            return f32
        return "extf" if source.bits < result.bits else "truncf"
    if source.kind == "float":
        return "fptosi" if result.kind == "signed" else "fptoui"
    if result.kind == "float":
        return "sitofp" if is_signed else "uitofp"
    return "trunci" if source.bits > result.bits else "extsi" if is_signed else "extui"


def transpose(source: Any, order: Sequence[int]) -> Any:
    rank = len(source.shape)
    dims = [get_dim(dim, rank) for dim in _unwrap(order) or range(rank)[::-1]]
    shape = tuple(source.shape[dim] for dim in dims)
    type = Type(source._type.kind, source.dtype, shape)
    syntax = attributes({"order": dims if order else None})
    return reshape_with("tile.transpose", source, type, syntax)


def expand_ellipsis(key: object, rank: int) -> list[Any]:
    """The items of a subscript, with a `:` for each dimension that it leaves out."""
    items = list(key) if isinstance(key, tuple) else [key]
    if not any(item is ... for item in items):
        items.append(...)
    missing = rank - sum(item is not None and item is not ... for item in items)
    if missing < 0:
        raise error(f"expected at most {rank} indices, got {rank - missing}")
    at = next(i for i, item in enumerate(items) if item is ...)
    return items[:at] + [slice(None)] * missing + items[at + 1 :]


def get_window(item: Any, extent: int) -> range:
    """The indices that a constant, or a slice of constants, selects."""
    try:
        selected = range(extent)[item]
    except IndexError:
        raise error(f"the index {item} is outside the extent {extent}") from None
    window = selected if isinstance(item, slice) else range(selected, selected + 1)
    if not window or window.step < 0:
        raise error(f"expected a slice that is ascending and not empty, got {item}")
    return window


Binary: TypeAlias = Callable[["Value", Operand], "Value"]


def _both_ways(function: Callable[[Any, Any], Value]) -> tuple[Binary, Binary]:
    return lambda a, b: function(a, b), lambda a, b: function(b, a)


def _arithmetic(names: str, is_bitwise: bool = False) -> tuple[Binary, Binary]:
    return _both_ways(lambda a, b: apply(names, a, b, is_bitwise))


def _comparison(names: str) -> Binary:
    return lambda a, b: _compare(names, a, b)


class Value(Handle, kind="value"):
    """A tile, or a scalar if its shape is empty. Operators broadcast as NumPy's do."""

    # Whether this is an index that cannot be negative, and so divides faster.
    _is_natural = False
    # How many of its bits come from constants.
    _constant_bits = 0
    # Keeps NumPy's scalars from taking a tile for an array of objects.
    __array_ufunc__ = None

    __add__, __radd__ = _arithmetic("addi addi addf")
    __sub__, __rsub__ = _arithmetic("subi subi subf")
    __mul__, __rmul__ = _arithmetic("muli muli mulf")
    __truediv__, __rtruediv__ = _both_ways(_divide)
    __floordiv__, __rfloordiv__ = _both_ways(_floor_divide)
    __mod__, __rmod__ = _both_ways(_modulo)
    __lshift__, __rlshift__ = _arithmetic("shli shli -")
    __rshift__, __rrshift__ = _arithmetic("shrsi shrui -")
    __and__, __rand__ = _arithmetic("andi andi -", is_bitwise=True)
    __or__, __ror__ = _arithmetic("ori ori -", is_bitwise=True)
    __xor__, __rxor__ = _arithmetic("xori xori -", is_bitwise=True)
    __lt__ = _comparison("slt ult olt")
    __le__ = _comparison("sle ule ole")
    __gt__ = _comparison("sgt ugt ogt")
    __ge__ = _comparison("sge uge oge")

    def __eq__(self, other: object) -> Value:  # type: ignore[override]
        return _compare("eq eq oeq", self, other)

    def __ne__(self, other: object) -> Value:  # type: ignore[override]
        return _compare("ne ne une", self, other)

    def __neg__(self) -> Value:
        if self.dtype.kind != "float":
            return 0 - self
        return make(f"arith.negf {use(self)} : {self._type}", self._type)

    def __pos__(self) -> Value:
        return self

    def __abs__(self) -> Value:
        if self.dtype.kind != "float":
            return self if self.dtype.kind == "unsigned" else maximum(self, -self)
        return make(f"math.absf {use(self)} : {self._type}", self._type)

    def __invert__(self) -> Value:
        ones = 2**self.dtype.bits - 1 if self.dtype.kind == "unsigned" else -1
        return self ^ (True if self.dtype == i1 else ones)

    def __pow__(self, exponent: Operand) -> Value:
        if type(exponent) is int and exponent == 0:
            return coerce(1, self._type)
        if type(exponent) is int and exponent > 0:
            root = (self * self) ** (exponent // 2) if exponent > 1 else self
            return root * self if exponent > 1 and exponent % 2 else root
        common = find_common_type(self, exponent)
        operands = use(coerce(self, common), coerce(exponent, common))
        name = _pick("- - powf", common.dtype)
        return make(f"math.{name} {operands} : {common}", common)

    def __matmul__(self, other: Value) -> Value:
        from ._ops import dot

        return dot(self, other)

    def __rpow__(self, base: float) -> Value:
        return coerce(base, find_common_type(base, self)) ** self

    def __bool__(self) -> NoReturn:
        remedy = (
            "use tilelayout.where, or the operators &, | and ~"
            if self.shape
            else "branch on it with `if`, `while`, `and`, `or` or `not`, in a function "
            "under @tilelayout.kernel whose source is in a file; `in`, `assert` and "
            "`match` take only constants"
        )
        raise error(f"{describe(self)} has no truth until the kernel runs; {remedy}")

    def __index__(self) -> NoReturn:
        raise error(
            f"expected a constant, got {describe(self)}, which is known only when the "
            "kernel runs; make it a keyword-only parameter, or loop over static_range"
        )

    def __float__(self) -> NoReturn:
        raise error(
            f"expected a constant, got {describe(self)}; use tilelayout.math, or "
            "convert it with .to()"
        )

    def __iter__(self) -> NoReturn:
        raise error(f"cannot iterate over {describe(self)}; slice it")

    def __getitem__(self, key: object) -> Value:
        """Takes constants, slices of constants, `...`, and None for a new dimension."""
        items = expand_ellipsis(key, len(self.shape))
        cuts = [item for item in items if item is not None]
        windows = list(map(get_window, cuts, self.shape))
        result = self
        if (shape := tuple(map(len, windows))) != self.shape:
            steps = [window.step for window in windows]
            syntax = f"[{join([window.start for window in windows])}]"
            syntax += f" step [{join(steps)}]" if max(steps) > 1 else ""
            type = Type("value", self.dtype, shape)
            result = reshape_with("tile.extract_slice", self, type, syntax)
        kept = [n for n, cut in zip(shape, cuts, strict=True) if isinstance(cut, slice)]
        if len(kept) < len(shape):
            result = result.reshape(*kept) if kept else result.reshape(1).max()
        remaining = [item for item in items if item is None or isinstance(item, slice)]
        for dim, item in enumerate(remaining):
            result = result._expand(dim) if item is None else result
        return result

    @property
    def shape(self) -> tuple[int, ...]:
        return self._type.shape

    @property
    def dtype(self) -> DType:
        return self._type.dtype

    @property
    def T(self) -> Value:
        return self.transpose()

    def _retype(self, dtype: DType) -> Value:
        """The same value of the IR, read with another sign."""
        return Value(self._name, replace(self._type, dtype=dtype), self._region)

    def _expand(self, dim: int) -> Value:
        type = Type("value", self.dtype, (*self.shape[:dim], 1, *self.shape[dim:]))
        if not self.shape:
            return coerce(self, type)
        result: Value = reshape_with("tile.expand_dims", self, type, f" along {dim}")
        return result

    def to(self, dtype: DType) -> Value:
        """The same numbers in another type. Floats round to even, or toward zero."""
        if get_dtype(dtype)._ir == self.dtype._ir:
            return self if dtype == self.dtype else self._retype(dtype)
        if dtype == i1:
            return self != 0
        cast = _find_cast(self.dtype, dtype)
        if isinstance(cast, DType):
            return self.to(cast).to(dtype)
        type = replace(self._type, dtype=dtype)
        return make(f"arith.{cast} {use(self)} : {self._type} to {type}", type)

    def bitcast(self, dtype: DType, dim: int = -1) -> Value:
        """The same bits in another type. If the widths differ, so does extent `dim`."""
        if get_dtype(dtype).bits == self.dtype.bits:
            if "float" not in (dtype.kind, self.dtype.kind):
                return self.to(dtype)
            type = replace(self._type, dtype=dtype)
            return make(f"arith.bitcast {use(self)} : {self._type} to {type}", type)
        shape = list(as_tile(self).shape)
        dim = get_dim(dim, len(shape))
        shape[dim], rest = divmod(shape[dim] * self.dtype.bits, dtype.bits)
        if rest:
            raise error(
                f"dimension {dim} of {describe(self)} is no whole number of {dtype}"
            )
        result: Value = reshape_with(
            "tile.bitcast", self, Type("value", dtype, tuple(shape))
        )
        return result

    def transpose(self, *order: int) -> Value:
        """Dimension i of the result is `order[i]`; by default they are reversed."""
        result: Value = transpose(as_tile(self), order)
        return result

    def reshape(self, *shape: int) -> Value:
        type = Type("value", self.dtype, get_shape(_unwrap(shape)))
        result: Value = reshape_with("tile.reshape", as_tile(self), type)
        return result

    def broadcast_to(self, *shape: int) -> Value:
        return coerce(self, Type("value", self.dtype, get_shape(_unwrap(shape))))

    def _reduce(self, combine: Binary, dim: int | None, keepdims: bool) -> Value:
        from ._ops import reduce

        rank = len(self.shape)
        result = self
        for each in range(rank)[::-1] if dim is None else [get_dim(dim, rank)]:
            result = reduce(combine, result, each)
            result = result._expand(each) if keepdims else result
        return result

    def sum(self, dim: int | None = None, *, keepdims: bool = False) -> Value:
        """Along `dim` or over all, in the tile's own type; i1 is counted in i32."""
        terms = self.to(i32) if self.dtype == i1 else self
        return terms._reduce(operator.add, dim, keepdims)

    def min(self, dim: int | None = None, *, keepdims: bool = False) -> Value:
        return self._reduce(minimum, dim, keepdims)

    def max(self, dim: int | None = None, *, keepdims: bool = False) -> Value:
        return self._reduce(maximum, dim, keepdims)
