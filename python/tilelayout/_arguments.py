"""What the extension asks of Python when it reads a launch's arguments."""

import contextlib
import numbers
import operator
import struct
import sys
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

from . import _dtypes, _native
from ._dtypes import DType
from ._errors import LaunchError

# DLPack's types, by their code and width.
_DTYPES = {
    **{(0, bits): _dtypes.BY_NAME[f"i{bits}"] for bits in (2, 4, 8, 16, 32, 64)},
    **{(1, bits): _dtypes.BY_NAME[f"u{bits}"] for bits in (2, 4, 8, 16, 32, 64)},
    **{(2, bits): _dtypes.BY_NAME[f"f{bits}"] for bits in (16, 32, 64)},
    (4, 16): _dtypes.bf16,
    (6, 8): _dtypes.i1,
    (10, 8): _dtypes.f8E4M3FN,
    (12, 8): _dtypes.f8E5M2,
    (14, 8): _dtypes.f8E8M0FNU,
    (17, 4): _dtypes.f4E2M1FN,
}
_SCALAR_DTYPES = {0: _dtypes.index, 2: _dtypes.f32, 6: _dtypes.i1}

# The codes of NumPy's kinds, and of the types that ml_dtypes adds.
_NUMPY_CODES = {"i": 0, "u": 1, "f": 2, "b": 6}
_ADDED_CODES = {
    "bfloat16": 4,
    "float8_e4m3fn": 10,
    "float8_e5m2": 12,
    "float8_e8m0fnu": 14,
}

_CUDA_DEVICE_TYPES = (2, 13)
_DENSE, _NO_UNIT_STRIDE, _SCALAR = -1, -2, -3


@dataclass(frozen=True)
class ArgumentType:
    """What a kernel's IR may depend on, of one argument."""

    dtype: DType
    # None for a scalar.
    rank: int | None = None
    is_dense: bool = False
    # The dimension whose stride is 1, if the array is not dense.
    unit_dim: int | None = None

    def fits(self, element: DType) -> bool:
        """Whether this array's memory may be read as elements of that type."""
        held, bits = self.dtype, max(element.bits, 8)
        if held.kind == "float":
            return held == element
        if max(held.bits, 8) != bits or (held.bits < 8 and held.bits != element.bits):
            return False
        if element.kind != "float":
            return True
        is_in_numpy = element in (_dtypes.f16, _dtypes.f32, _dtypes.f64)
        return held.kind == "unsigned" and not is_in_numpy


def decode_types(arguments: _native.Arguments) -> tuple[ArgumentType, ...]:
    types = []
    for position, fields in enumerate(struct.iter_unpack("4Bb", arguments.types)):
        code, bits, lanes, rank, order = fields
        if order == _SCALAR:
            types.append(ArgumentType(_SCALAR_DTYPES[code]))
            continue
        # Narrow elements must be packed, with extents that count bytes.
        if (code, bits) not in _DTYPES or lanes != max(8 // bits, 1):
            raise LaunchError(
                f"argument {position}: no element type has DLPack's code {code}, "
                f"{bits} bits and {lanes} lanes; view the array as unsigned integers"
            )
        unit_dim = None if order in (_DENSE, _NO_UNIT_STRIDE) else order
        types.append(ArgumentType(_DTYPES[code, bits], rank, order == _DENSE, unit_dim))
    return tuple(types)


def freeze(constant: object) -> Hashable:
    """A key that tells apart what `==` does not, such as 1, 1.0 and True."""
    if isinstance(constant, float):
        return float, constant.hex()
    if isinstance(constant, numbers.Real) and not isinstance(
        constant, numbers.Rational
    ):
        return type(constant), float(constant).hex()
    if isinstance(constant, tuple | list):
        return type(constant), *map(freeze, constant)
    if isinstance(constant, dict):
        return dict, *map(freeze, constant.items())
    if not isinstance(constant, Hashable):
        raise LaunchError(
            f"expected a constant that can be hashed, got {type(constant).__name__}; "
            "pass arrays by position"
        )
    return type(constant), constant


def get_stream_handle(stream: Any) -> int:
    if hasattr(stream, "__cuda_stream__"):
        protocol = stream.__cuda_stream__
        handle = (protocol() if callable(protocol) else protocol)[1]
    else:
        handle = getattr(stream, "cuda_stream", getattr(stream, "ptr", stream))
    if type(handle) is not int or not 0 <= handle < 2**64:
        raise LaunchError(f"expected a CUDA stream or its handle, got {stream!r}")
    return handle


def _is_from(value: object, library: str) -> bool:
    names = (base.__module__.partition(".")[0] for base in type(value).__mro__)
    return library in names


def _find_gpu(value: Any) -> int | None:
    if _is_from(value, "numpy") or not hasattr(value, "__dlpack_device__"):
        return None
    kind, device = value.__dlpack_device__()
    return int(device) if kind in _CUDA_DEVICE_TYPES else None


def _find_current_stream(array: object, device: int) -> int | None:
    if _is_from(array, "torch"):
        return int(sys.modules["torch"].cuda.current_stream(device).cuda_stream)
    if _is_from(array, "cupy"):
        cuda = sys.modules["cupy"].cuda
        with cuda.Device(device):
            return int(cuda.get_current_stream().ptr)
    return None


def _export_numpy(array: Any) -> _native.NumpyArray:
    dtype = array.dtype
    code = _ADDED_CODES.get(dtype.name)
    if code is None and dtype.name.startswith(("int", "uint", "float", "bool")):
        is_builtin = dtype.type.__module__ == "numpy"
        code = _NUMPY_CODES.get(dtype.kind) if is_builtin else None
    if code is None or dtype.itemsize > 8:
        raise ValueError(
            f"no element type is NumPy's {dtype}; expected integers, floats or bools"
        )
    if not dtype.isnative:
        raise ValueError(
            f"expected little-endian elements, got {dtype}; "
            f"convert the array with .astype('{dtype.name}')"
        )
    if any(stride % dtype.itemsize for stride in array.strides):
        raise ValueError(
            f"the strides {array.strides} are not whole elements; copy the array"
        )
    address, is_read_only = array.__array_interface__["data"]
    strides = [stride // dtype.itemsize for stride in array.strides]
    bits = dtype.itemsize * 8
    return _native.NumpyArray(address, code, bits, array.shape, strides, is_read_only)


def _export_one(value: Any, stream: int | None) -> object:
    if type(value) in (int, bool, float):
        return value
    if _is_from(value, "numpy") and hasattr(value, "dtype"):
        if isinstance(value, sys.modules["numpy"].ndarray):
            return _export_numpy(value)
        if type(number := value.item()) in (int, bool, float):
            return number
    elif hasattr(value, "__dlpack__"):
        if _is_from(value, "torch"):
            value = value.detach()
        # DLPack spells the default stream 1, and has the producer order it.
        order = {} if _find_gpu(value) is None else {"stream": stream or 1}
        # From version 1 on, JAX marks all its arrays read-only: no result could be one.
        if not _is_from(value, "jax"):
            with contextlib.suppress(TypeError):
                return value.__dlpack__(max_version=(1, 3), copy=False, **order)
        return value.__dlpack__(**order)
    elif isinstance(value, float):
        return float(value)
    elif hasattr(value, "__index__"):
        return operator.index(value)
    raise TypeError(
        f"expected a number or an array with __dlpack__, got {type(value).__name__}"
    )


def export(
    values: list[object], stream: int | None
) -> tuple[tuple[object, ...], int | None, bool]:
    """Turns `values` into what the extension reads: numbers, capsules, NumpyArrays.

    Also returns the stream to launch on, and whether to wait for the launch
    because some library has no current stream that could order its later work.
    """
    exported: list[object] = []
    position = 0
    must_wait = False
    try:
        if stream is None:
            for position, value in enumerate(values):  # noqa: B007
                if (device := _find_gpu(value)) is not None:
                    current = _find_current_stream(value, device)
                    stream = current if stream is None else stream
                    must_wait |= current is None
        for position, value in enumerate(values):  # noqa: B007
            exported.append(_export_one(value, stream))
    except Exception as error:
        raise LaunchError(f"argument {position}: {error}") from error
    return tuple(exported), stream, must_wait
