# RUN: %python %s
"""Every inexact op of the math dialect against NumPy, within its stated bound."""

import math
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
from by_value import Array, find_tool, from_bf16, get_devices, make_random, to_bf16

TILE = 128
SIZE = 32 * TILE
POWERS = ("exp", "exp2", "expm1", "log", "log2", "log10", "log1p", "cbrt")
ANGLES = ("sin", "cos", "tan", "sinh", "cosh", "tanh")


def get_ops(t: str) -> dict[str, Callable[[Array, Array], Array]]:
    """Ops that make `%r` of the tiles `%x` and `%y` of type `t`, and their values."""
    bits, ints = (f"tensor<{TILE}x{name}>" for name in ("i1", "i32"))
    unary = {
        **{name: getattr(np, name) for name in POWERS + ANGLES},
        **{f"a{name}": getattr(np, f"arc{name}") for name in ANGLES},
        "erf": np.vectorize(math.erf),
        "erfc": np.vectorize(math.erfc),
        "rsqrt": lambda x: 1 / np.sqrt(x),
    }

    def of_x(function: Callable[[Array], Array]) -> Callable[[Array, Array], Array]:
        return lambda x, _: function(x)

    exponent = f"%n = arith.fptosi %y : {t} to {ints}"
    return {
        **{f"%r = math.{name} %x : {t}": of_x(f) for name, f in unary.items()},
        **{
            f"%b = math.{f.__name__} %x : {t} "
            f"%r = arith.uitofp %b : {bits} to {t}": of_x(f)
            for f in (np.isnan, np.isinf, np.isfinite)
        },
        f"%s, %r = math.sincos %x : {t}": of_x(np.cos),
        f"%r = math.atan2 %x, %y : {t}": np.arctan2,
        f"%r = math.powf %x, %y : {t}": np.power,
        f"%r = arith.divf %x, %y fastmath<arcp> : {t}": np.divide,
        f"{exponent} %r = math.fpowi %x, %n : {t}, {ints}": (
            lambda x, y: x ** np.trunc(y)
        ),
        f"{exponent} %p = math.ipowi %n, %n : {ints} "
        f"%r = arith.sitofp %p : {ints} to {t}": (
            lambda _, y: np.trunc(np.trunc(y) ** np.trunc(y))
        ),
        f"%h = math.absf %y : {t} %l = arith.negf %h : {t} "
        f"%r = math.clampf %x to [%l, %h] : {t}": (
            lambda x, y: np.clip(x, -abs(y), abs(y))
        ),
    }


def get_kernel(name: str, ops: list[str]) -> str:
    t, row = f"tensor<{TILE}x{name}>", f"memref<{SIZE}x{name}>"
    rows = f"memref<{len(ops)}x{SIZE}x{name}>"
    body = "".join(
        f"""scf.if %true {{
          {op}
          %row = arith.constant {index} : index
          tile.store %r, %out[%row, %start] : {t} -> {rows}
        }}"""
        for index, op in enumerate(ops)
    )
    return f"""gpu.module @kernels {{
      gpu.func @functions(%xs: {row}, %ys: {row}, %out: {rows})
          kernel attributes {{tile.num_warps = 4}} {{
        %true = arith.constant true
        %size = arith.constant {TILE} : index
        %block = gpu.block_id x
        %start = arith.muli %block, %size : index
        %x = tile.load %xs[%start] : {row} -> {t}
        %y = tile.load %ys[%start] : {row} -> {t}
        {body}
        gpu.return
      }}
    }}"""


def encode(values: Array, name: str) -> Array:
    return to_bf16(values) if name == "bf16" else values.astype(f"float{name[1:]}")


def decode(array: Array) -> Array:
    return (from_bf16(array) if array.dtype == np.uint16 else array).astype(np.float64)


def make_inputs(name: str) -> tuple[Array, Array]:
    """Special values, both sides of each series' edge, and any bits at all."""
    part = SIZE // 4
    special = [0, -0.0, 1, -1, np.inf, -np.inf, np.nan, 1e-40]
    normal = make_random((3, part), np.float64)
    x = encode(np.concatenate([normal[0], 1 + normal[1] / 5, 30 * normal[2]]), name)
    x[: len(special)] = encode(np.array(special), name)
    x = np.concatenate([x, make_random((part,), f"u{x.itemsize}").view(x.dtype)])
    # `pow` tells signalling NaNs from quiet ones on some hosts.
    x[np.isnan(decode(x))] = encode(np.array([np.nan]), name)
    return x, encode(np.clip(2 * make_random((SIZE,), np.float64), -6, 6), name)


def check(op: str, name: str, x: Array, actual: Array, exact: Array) -> float:
    """The greatest error in the units of docs/math.md."""
    kind = np.finfo("float32" if name == "bf16" else f"float{name[1:]}")
    expected = decode(encode(exact, name))
    unit = np.maximum(abs(expected), kind.tiny) * (
        2**-7 if name == "bf16" else kind.eps
    )
    bound = np.full_like(x, 1 if name.endswith("16") else 8)
    if name == "f32" and "math.exp " in op:
        bound += np.minimum(abs(x), 104)
    is_same = (actual == expected) | (np.isnan(actual) & np.isnan(expected))
    error = np.where(is_same, 0, abs(actual - expected) / unit)
    wrong = ~(is_same | (error <= bound))
    assert not wrong.any(), (op, x[wrong], actual[wrong], expected[wrong])
    return float(error.max())


def assemble(kernel: Path) -> None:
    command = [find_tool("tile-compile"), str(kernel), "--target", "sm_80"]
    result = subprocess.run(
        [*command, "--emit", "cubin", "-o", str(kernel.with_suffix(".cubin"))],
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0 or "install the CUDA" in result.stderr, result.stderr


with tempfile.TemporaryDirectory() as folder, np.errstate(all="ignore"):
    for name in ("f32", "f16", "bf16", "f64"):
        ops = get_ops(f"tensor<{TILE}x{name}>")
        kernel = Path(folder) / f"{name}.mlir"
        kernel.write_text(get_kernel(name, list(ops)))
        assemble(kernel)
        x, y = make_inputs(name)
        for device in get_devices(["sm_80"]):
            *_, out = device.run(
                kernel,
                x,
                y,
                np.zeros((len(ops), SIZE), x.dtype),
                grid=(SIZE // TILE,),
                options=[] if device.name == "ref" else ["--check"],
            )
            for (op, function), row in zip(ops.items(), decode(out), strict=True):
                exact = function(decode(x), decode(y))
                if error := check(op, name, decode(x), row, exact):
                    print(f"  {error:5.1f} units: {op}")
