"""Arrays on the mock CUDA driver, offered through each of DLPack's protocols."""

import ctypes
import math
import os
from collections.abc import Sequence
from ctypes import (
    CFUNCTYPE,
    POINTER,
    c_int,
    c_int32,
    c_int64,
    c_uint32,
    c_uint64,
    c_void_p,
)
from pathlib import Path
from typing import Any

CUDA = 2
F32, F16, BF16, U8, I32 = (2, 32), (2, 16), (4, 16), (1, 8), (0, 32)

driver = ctypes.CDLL("libcuda.so.1")
_make_capsule = ctypes.pythonapi.PyCapsule_New
_make_capsule.restype = ctypes.py_object
_make_capsule.argtypes = [c_void_p, ctypes.c_char_p, c_void_p]


def take_launches() -> list[str]:
    """What the driver has logged since the last call."""
    log = Path(os.environ["MOCK_CUDA_LOG"])
    lines = log.read_text().splitlines() if log.exists() else []
    log.write_text("")
    return lines


def allocate(num_bytes: int) -> int:
    """Device memory, which the mock keeps on the host."""
    address = c_uint64()
    driver.cuCtxSetCurrent(c_void_p(1))
    assert driver.cuMemAlloc_v2(ctypes.byref(address), ctypes.c_size_t(num_bytes)) == 0
    driver.cuCtxSetCurrent(None)
    return address.value


class _Tensor(ctypes.Structure):
    _fields_ = [
        ("data", c_void_p),
        ("device", c_int32 * 2),
        ("rank", c_int32),
        ("type", ctypes.c_uint8 * 2),
        ("lanes", ctypes.c_uint16),
        ("sizes", POINTER(c_int64)),
        ("strides", POINTER(c_int64)),
        ("byte_offset", c_uint64),
    ]


class _Versioned(ctypes.Structure):
    _fields_ = [
        ("version", c_uint32 * 2),
        ("owner_and_deleter", c_void_p * 2),
        ("flags", c_uint64),
        ("tensor", _Tensor),
    ]


class OldArray:
    """Speaks DLPack before version 1, and notes the streams that it is asked for."""

    def __init__(
        self,
        sizes: Sequence[int],
        strides: Sequence[int] | None = None,
        *,
        address: int | None = None,
        type: tuple[int, int] = F32,
        device: tuple[int, int] = (CUDA, 0),
        is_read_only: bool = False,
    ) -> None:
        self.address = (
            allocate(8 * math.prod(sizes) + 8) if address is None else address
        )
        self.streams: list[int | None] = []
        self._extents = [x and (c_int64 * len(x))(*x) for x in (sizes, strides)]
        # Half of the address travels as the offset.
        offset = self.address // 2
        tensor = _Tensor(self.address - offset, device, len(sizes), type, 1)
        tensor.sizes, tensor.strides = self._extents
        tensor.byte_offset = offset
        self.versioned = _Versioned((1, 3), flags=is_read_only, tensor=tensor)

    def __dlpack_device__(self) -> tuple[int, ...]:
        return tuple(self.versioned.tensor.device)

    def __dlpack__(self, *, stream: int | None = None) -> Any:
        self.streams.append(stream)
        return _make_capsule(ctypes.addressof(self.versioned.tensor), b"dltensor", None)


class VersionedArray(OldArray):
    def __dlpack__(self, *, stream: int | None = None, **options: object) -> Any:
        self.streams.append(stream)
        return _make_capsule(
            ctypes.addressof(self.versioned), b"dltensor_versioned", None
        )


@CFUNCTYPE(c_int, ctypes.py_object, POINTER(_Tensor))  # type: ignore[untyped-decorator]
def _view(array: OldArray, result: Any) -> int:
    result[0] = array.versioned.tensor
    return 0


@CFUNCTYPE(c_int, c_int32, c_int32, POINTER(c_void_p))  # type: ignore[untyped-decorator]
def _get_current_stream(kind: int, device: int, result: Any) -> int:
    result[0] = FastArray.current_stream
    return 0


# A capsule does not copy its name.
_TABLE_NAME = b"dlpack_exchange_api"
_VERSION = 1 | 3 << 32
_FUNCTIONS = [ctypes.cast(f, c_void_p) for f in (_view, _get_current_stream)]
_TABLE = (c_void_p * 7)(_VERSION, None, None, None, None, *_FUNCTIONS)


class FastArray(VersionedArray):
    """Has the C exchange API, as PyTorch's tensors do."""

    current_stream = 0
    __dlpack_c_exchange_api__ = _make_capsule(_TABLE, _TABLE_NAME, None)
