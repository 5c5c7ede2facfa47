"""Math functions of tiles and scalars. Integers are first converted to f32."""

from collections.abc import Callable
from dataclasses import replace

from ._dtypes import f32, i1
from ._ir import use
from ._value import Operand, Value, coerce, find_common_type, make

__all__ = [
    "acos", "acosh", "asin", "asinh", "atan", "atan2", "atanh", "cbrt", "ceil",
    "copysign", "cos", "cosh", "erf", "erfc", "exp", "exp2", "expm1", "floor", "fma",
    "isfinite", "isinf", "isnan", "log", "log1p", "log2", "log10", "round", "rsqrt",
    "sin", "sinh", "sqrt", "tan", "tanh", "trunc",
]  # fmt: skip


def _call(name: str, *operands: Operand) -> Value:
    type = find_common_type(*operands)
    if type.dtype.kind != "float":
        type = replace(type, dtype=f32)
    text = f"math.{name} {use(*(coerce(x, type) for x in operands))} : {type}"
    return make(text, replace(type, dtype=i1) if name.startswith("is") else type)


def _unary(name: str) -> Callable[[Operand], Value]:
    return lambda x: _call(name, x)


exp, exp2, expm1 = _unary("exp"), _unary("exp2"), _unary("expm1")
log, log2, log10, log1p = (
    _unary("log"),
    _unary("log2"),
    _unary("log10"),
    _unary("log1p"),
)
sqrt, rsqrt, cbrt = _unary("sqrt"), _unary("rsqrt"), _unary("cbrt")
sin, cos, tan = _unary("sin"), _unary("cos"), _unary("tan")
asin, acos, atan = _unary("asin"), _unary("acos"), _unary("atan")
sinh, cosh, tanh = _unary("sinh"), _unary("cosh"), _unary("tanh")
asinh, acosh, atanh = _unary("asinh"), _unary("acosh"), _unary("atanh")
erf, erfc = _unary("erf"), _unary("erfc")
floor, ceil, trunc = _unary("floor"), _unary("ceil"), _unary("trunc")
isnan, isinf, isfinite = _unary("isnan"), _unary("isinf"), _unary("isfinite")
round = _unary("roundeven")


def atan2(y: Operand, x: Operand) -> Value:
    return _call("atan2", y, x)


def copysign(magnitude: Operand, sign: Operand) -> Value:
    return _call("copysign", magnitude, sign)


def fma(a: Operand, b: Operand, c: Operand) -> Value:
    """`a * b + c`, rounded once."""
    return _call("fma", a, b, c)
