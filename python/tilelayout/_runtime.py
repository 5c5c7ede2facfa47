"""Loads and launches compiled kernels through the runtime's C API.

    kernel = Kernel(Path("gemm.tile").read_bytes())
    kernel.launch(a, b, c, grid=(32, 32), stream=torch.cuda.current_stream())

The library is $TILELAYOUT_LIBRARY, or else the one beside this package in a
packed build or in a checkout's build/.
"""

import ctypes
import functools
import json
import operator
import os
import re
import struct
from collections.abc import Callable, Sequence
from ctypes import POINTER, c_char_p, c_int, c_int64, c_size_t, c_void_p
from pathlib import Path
from typing import Any, Protocol, Self

_ROOT = Path(__file__).resolve().parents[2]
_LIBRARIES = ["lib/libTileLayout.so", "build/lib/libTileRuntime.so"]

# Each float type that a scalar can have, as a `struct` format.
_FLOAT_FORMATS = {"f16": "<e", "f32": "<f", "f64": "<d"}

# What PyTorch and NumPy call the float types.
_FLOAT_NAMES = {
    "f16": "float16",
    "bf16": "bfloat16",
    "f32": "float32",
    "f64": "float64",
}


class LaunchError(RuntimeError):
    """A bundle cannot be loaded, or its kernel refuses a launch."""


class Array(Protocol):
    """A strided array on the GPU, such as a PyTorch tensor."""

    @property
    def shape(self) -> Sequence[int]: ...

    def data_ptr(self) -> int: ...

    def stride(self) -> Sequence[int]:
        """In elements."""


class Stream(Protocol):
    @property
    def cuda_stream(self) -> int: ...


class _Argument(ctypes.Structure):
    _fields_ = [
        ("scalar", c_int64),
        ("data", c_void_p),
        ("offset", c_int64),
        ("rank", c_size_t),
        ("sizes", POINTER(c_int64)),
        ("strides", POINTER(c_int64)),
    ]


def _find_library() -> str:
    if path := os.environ.get("TILELAYOUT_LIBRARY"):
        return path
    for name in _LIBRARIES:
        if (_ROOT / name).exists():
            return str(_ROOT / name)
    raise LaunchError(
        f"found no {' or '.join(_LIBRARIES)} in {_ROOT}; "
        "run scripts/build, or set TILELAYOUT_LIBRARY"
    )


@functools.cache
def _load_library() -> ctypes.CDLL:
    library = ctypes.CDLL(_find_library())
    launch = [c_void_p, POINTER(_Argument), c_size_t, POINTER(c_int64), c_void_p]
    signatures: dict[str, tuple[Any, list[Any]]] = {
        "tileKernelLoad": (c_void_p, [c_char_p, c_size_t]),
        "tileKernelGetManifest": (c_char_p, [c_void_p]),
        "tileKernelLaunch": (c_int, launch),
        "tileKernelDestroy": (None, [c_void_p]),
        "tileGetLastError": (c_char_p, []),
    }
    for name, (result, parameters) in signatures.items():
        function = getattr(library, name)
        function.restype, function.argtypes = result, parameters
    return library


def _last_error() -> LaunchError:
    return LaunchError(_load_library().tileGetLastError().decode(errors="replace"))


def _to_int64s(values: Sequence[int]) -> "ctypes.Array[c_int64]":
    # ctypes would drop the high bits in silence.
    for value in values:
        if not -(2**63) <= operator.index(value) < 2**63:
            raise LaunchError(f"{value} does not fit 64 bits")
    return (c_int64 * len(values))(*values)


def _count_storage_bits(type_name: str) -> int:
    width = re.search(r"\d+", type_name)
    bits = int(width[0]) if width else 64
    return 8 if bits == 1 else bits


def _to_bfloat16(value: float) -> int:
    bits: int = struct.unpack("<I", struct.pack("<f", value))[0]
    # Rounding to odd on the way through f32 avoids rounding twice.
    single = struct.unpack("<f", struct.pack("<I", bits))[0]
    if single != value and bits % 2 == 0:
        bits += -1 if abs(single) > abs(value) else 1
    return (bits + 0x7FFF + (bits >> 16 & 1)) >> 16


def _convert_scalar(value: Any, type_name: str) -> _Argument:
    if type_name == "bf16":
        bits = _to_bfloat16(value)
    elif type_name in _FLOAT_FORMATS:
        bits = int.from_bytes(struct.pack(_FLOAT_FORMATS[type_name], value), "little")
    else:
        bits = operator.index(value)
    width = _count_storage_bits(type_name)
    if not -(2 ** (width - 1)) <= bits < 2**width:
        raise ValueError(f"{value} does not fit {type_name}")
    return _Argument(scalar=bits)


def _check_array(array: Any, type_name: str) -> None:
    """Checks what the C API cannot see, as far as the array tells."""
    if not hasattr(array, "data_ptr"):
        raise TypeError(f"expected an array on the GPU, got {type(array).__name__}")
    if not getattr(array, "is_cuda", True):
        raise ValueError("the array is not on the GPU")
    item_bytes = max(_count_storage_bits(type_name) // 8, 1)
    dtype = str(getattr(array, "dtype", "")).rpartition(".")[2]
    is_wrong_float = (
        dtype in _FLOAT_NAMES.values()
        if type_name not in _FLOAT_NAMES
        else dtype not in ("", _FLOAT_NAMES[type_name])
        and (type_name, dtype) != ("bf16", "uint16")
    )
    if is_wrong_float or getattr(array, "itemsize", item_bytes) != item_bytes:
        raise TypeError(f"expected elements of type {type_name}, got {dtype}")


def _convert_array(array: Any, parameter: dict[str, Any]) -> _Argument:
    _check_array(array, parameter["type"])
    bits = _count_storage_bits(parameter["type"])
    sizes, strides = list(array.shape), list(array.stride())
    if len(sizes) != len(strides):
        raise ValueError(f"the array has {len(sizes)} sizes but {len(strides)} strides")
    if bits < 8 and sizes:
        # Packed elements travel as bytes, which the last extent counts.
        if strides[-1] != 1:
            raise ValueError(f"packed rows need a stride of 1, got {strides[-1]}")
        sizes[-1] *= 8 // bits
        strides[:-1] = [stride * (8 // bits) for stride in strides[:-1]]
    # The kernel adds its static offset to the pointer that it gets.
    offset = parameter["offset"] or 0
    if offset * bits % 8:
        raise ValueError(f"the memref's offset of {offset} is not at a whole byte")
    return _Argument(
        data=array.data_ptr() - offset * bits // 8,
        offset=offset,
        rank=len(sizes),
        sizes=_to_int64s(sizes),
        strides=_to_int64s(strides),
    )


class Kernel:
    """A bundle, loaded into the calling thread's CUDA context.

    It must be kept until its launches, and graphs that hold them, have finished.
    """

    def __init__(self, bundle: bytes) -> None:
        self._handle: int | None = None
        self._library = _load_library()
        self._handle = self._library.tileKernelLoad(bundle, len(bundle))
        if not self._handle:
            raise _last_error()
        text = self._library.tileKernelGetManifest(self._handle)
        self.manifest: dict[str, Any] = json.loads(text)

    @classmethod
    def from_file(cls, path: str | os.PathLike[str]) -> Self:
        return cls(Path(path).read_bytes())

    def __del__(self) -> None:
        if self._handle:
            self._library.tileKernelDestroy(self._handle)

    def _convert(self, arguments: Sequence[Array | float]) -> "ctypes.Array[_Argument]":
        name, parameters = self.manifest["name"], self.manifest["parameters"]
        if len(arguments) != len(parameters):
            raise LaunchError(
                f"@{name} takes {len(parameters)} arguments, got {len(arguments)}"
            )
        converted = (_Argument * len(arguments))()
        for index, parameter in enumerate(parameters):
            try:
                converted[index] = (
                    _convert_scalar(arguments[index], parameter["type"])
                    if parameter["kind"] == "scalar"
                    else _convert_array(arguments[index], parameter)
                )
            except (TypeError, ValueError, OverflowError, struct.error) as error:
                raise LaunchError(f"argument {index} of @{name}: {error}") from None
        return converted

    def bind(
        self,
        *arguments: Array | float,
        grid: Sequence[int] = (1,),
        stream: Stream | int = 0,
    ) -> Callable[[], None]:
        """Converts the arguments once, and returns a function that launches."""
        if not 1 <= len(grid) <= 3:
            raise LaunchError(f"expected a grid of 1 to 3 extents, got {len(grid)}")
        blocks = _to_int64s([*grid, 1, 1][:3])
        converted = self._convert(arguments)
        queue = c_void_p(stream if isinstance(stream, int) else stream.cuda_stream)
        call = self._library.tileKernelLaunch

        def launch() -> None:
            # Naming `self` and `arguments` keeps the code and the arrays alive.
            if call(self._handle, converted, len(arguments), blocks, queue):
                raise _last_error()

        return launch

    def launch(
        self,
        *arguments: Array | float,
        grid: Sequence[int] = (1,),
        stream: Stream | int = 0,
    ) -> None:
        """Checks the arguments and queues the kernel, without waiting for it."""
        self.bind(*arguments, grid=grid, stream=stream)()
