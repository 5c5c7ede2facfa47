"""Writes, compiles and launches tile kernels, and explains layouts."""

import importlib.util as _imports
import sys as _sys

if _imports.find_spec(f"{__name__}._native") is None:
    raise ImportError(
        f"the package in {__path__[0]} has no extension for Python "
        f"{_sys.version.split()[0]}; install it with this Python's pip"
    )

from . import math
from ._autotune import TunedFunction, autotune
from ._dtypes import (
    DType,
    bf16,
    f4E2M1FN,
    f8E4M3FN,
    f8E5M2,
    f8E8M0FNU,
    f16,
    f32,
    f64,
    i1,
    i2,
    i4,
    i8,
    i16,
    i32,
    i64,
    index,
    u2,
    u4,
    u8,
    u16,
    u32,
    u64,
)
from ._errors import CompileError, LaunchError, LayoutError
from ._flow import range
from ._function import KernelFunction, kernel
from ._kernel import Kernel, compile
from ._layout import CuteLayout, Layout
from ._memory import (
    Array,
    Buffer,
    Token,
    alloc,
    async_copy,
    async_store,
    async_wait,
    load,
    local_load,
    local_store,
    no_token,
    store,
)
from ._ops import (
    block_id,
    cdiv,
    concat,
    convert_layout,
    dequantize,
    dot,
    full,
    grid_dim,
    iota,
    join,
    print,
    reduce,
    scan,
    split,
    static_range,
    zeros,
)
from ._value import Value, maximum, minimum, where

__version__ = "0.1.0"

__all__ = [
    # Compiling and launching.
    "CompileError", "Kernel", "KernelFunction", "LaunchError", "TunedFunction",
    "autotune", "compile", "kernel",
    # Layouts.
    "CuteLayout", "Layout", "LayoutError",
    # Types.
    "Array", "Buffer", "DType", "Token", "Value",
    "bf16", "f4E2M1FN", "f8E4M3FN", "f8E5M2", "f8E8M0FNU", "f16", "f32", "f64",
    "i1", "i2", "i4", "i8", "i16", "i32", "i64", "index",
    "u2", "u4", "u8", "u16", "u32", "u64",
    # Within a kernel.
    "alloc", "async_copy", "async_store", "async_wait", "block_id", "cdiv", "concat",
    "convert_layout", "dequantize", "dot", "full", "grid_dim", "iota", "join", "load",
    "local_load", "local_store", "math", "maximum", "minimum", "no_token", "print",
    "range", "reduce", "scan", "split", "static_range", "store", "where", "zeros",
]  # fmt: skip
