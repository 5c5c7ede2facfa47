"""Runs kernels on NumPy arrays with tile-run, to test them by value.

    for device in get_devices():
        _, out = device.run(get_example("transpose"), a, np.zeros_like(a.T), grid=(2,))
        assert_equal(out, a.T)

Two variables steer it: TILE_DEVICES, a list such as "sim,gpu", and
TILE_SANITIZER, a tool of compute-sanitizer to put each GPU run under. This file
needs only NumPy, so it also works without lit, beside the packed tools.
"""

import atexit
import ctypes
import functools
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

ROOT = Path(__file__).resolve().parents[2]
EXAMPLES = ROOT / "examples"
TARGETS = ("sm_80", "sm_86", "sm_89", "sm_90a")

Array = NDArray[Any]

_generator = np.random.default_rng(0)


def find_tool(name: str) -> str:
    """A packed tool beside this file, else one on PATH, else one in build/."""
    folders = [ROOT / "bin", os.environ.get("PATH", ""), ROOT / "build" / "bin"]
    path = shutil.which(name, path=os.pathsep.join(map(str, folders)))
    return path or sys.exit(f"error: found no {name}; run scripts/build")


@functools.cache
def get_example(name: str) -> Path:
    """Besides the files there is "gemm_tma": the hand-written ring, filled by TMA."""
    if name != "gemm_tma":
        return EXAMPLES / f"{name}.mlir"
    folder = tempfile.mkdtemp()
    atexit.register(shutil.rmtree, folder)
    path = Path(folder) / f"{name}.mlir"
    ring = get_example("gemm_cp_async").read_text()
    path.write_text(ring.replace('"cp_async"', '"tma"'))
    return path


@functools.cache
def get_gpu_capability() -> int | None:
    """Ten times the first GPU's major version plus its minor one."""
    try:
        driver = ctypes.CDLL("libcuda.so.1")
    except OSError:
        return None
    major, minor = ctypes.c_int(), ctypes.c_int()
    if driver.cuInit(0) or driver.cuDeviceComputeCapability(
        ctypes.byref(major), ctypes.byref(minor), 0
    ):
        return None
    return 10 * major.value + minor.value


def get_gpu_bytes() -> int:
    """The memory of the first GPU, which must exist."""
    count = ctypes.c_size_t()
    ctypes.CDLL("libcuda.so.1").cuDeviceTotalMem_v2(ctypes.byref(count), 0)
    return count.value


def _gpu_can_run(target: str) -> bool:
    actual, wanted = get_gpu_capability() or 0, int(target.strip("sm_a"))
    return actual == wanted if target.endswith("a") else actual >= wanted


@dataclass(frozen=True)
class Device:
    name: str
    target: str | None = None

    def get_command(self, kernel: Path | str) -> list[str]:
        command = [find_tool("tile-run"), str(kernel), "--device", self.name]
        if self.target:
            command += ["--target", self.target]
        if self.name == "gpu" and (tool := os.environ.get("TILE_SANITIZER")):
            sanitizer = [find_tool("compute-sanitizer"), "--tool", tool]
            return [*sanitizer, "--error-exitcode", "1", *command, "--no-guards"]
        return command

    def run(
        self,
        kernel: Path | str,
        *arguments: Array | float,
        grid: Sequence[int] = (1,),
        pitch: Mapping[int, int] | None = None,
        options: Sequence[str] = (),
        output: IO[str] | None = None,
        log: IO[str] | None = None,
    ) -> list[Array]:
        """Returns what became of the arrays among `arguments`, in order.

        `pitch` gives the distance between rows, by the index of the argument.
        What tile-run prints goes to `output`, and its diagnostics to `log`.
        """
        command = [*self.get_command(kernel), "--grid", ",".join(map(str, grid))]
        for index, elements in (pitch or {}).items():
            command += ["--pitch", f"{index}={elements}"]
        command += options
        shapes = [np.shape(argument) for argument in arguments]
        print(f"{Path(kernel).name} on {self}: {shapes}", flush=True)

        with tempfile.TemporaryDirectory() as folder:
            files = []
            for index, argument in enumerate(arguments):
                if not isinstance(argument, np.ndarray):
                    command += ["--arg", str(argument)]
                    continue
                files.append(file := os.path.join(folder, f"{index}.npy"))
                np.save(file, argument)
                command += ["--arg", file, "--save", f"{index}={file}"]
            if status := subprocess.run(command, stdout=output, stderr=log).returncode:
                raise AssertionError(f"exit status {status}: {shlex.join(command)}")
            return [np.load(file) for file in files]

    def __str__(self) -> str:
        return f"{self.name} ({self.target})" if self.target else self.name


def get_devices(targets: Sequence[str] = ("sm_80", "sm_90a")) -> list[Device]:
    """The interpreter, then the simulator and any GPU with each of `targets`."""
    names = os.environ.get("TILE_DEVICES", "ref,sim,gpu").split(",")
    devices = [
        Device("ref"),
        *(Device("sim", target) for target in targets),
        *(Device("gpu", target) for target in targets if _gpu_can_run(target)),
    ]
    return [device for device in devices if device.name in names]


def count_blocks(extent: int, tile: int) -> int:
    return -(-extent // tile)


def round_up(extent: int, multiple: int) -> int:
    return count_blocks(extent, multiple) * multiple


def make_random(shape: Sequence[int], dtype: DTypeLike) -> Array:
    """Integers of any value, or normally distributed floats; always the same."""
    kind = np.dtype(dtype)
    if kind.kind == "f":
        return _generator.standard_normal(shape).astype(kind)
    data = bytearray(_generator.bytes(int(np.prod(shape)) * kind.itemsize))
    return np.frombuffer(data, kind).reshape(shape)


def get_window(array: Array, start: Sequence[int], shape: Sequence[int]) -> Array:
    """The tile that a load at `start` gives: zeros where it leaves the array."""
    tile = np.zeros(shape, array.dtype)
    inside = array[
        tuple(map(slice, np.maximum(start, 0), np.maximum(np.add(start, shape), 0)))
    ]
    first = np.maximum(np.negative(start), 0)
    tile[tuple(map(slice, first, first + inside.shape))] = inside
    return tile


def to_bf16(values: ArrayLike) -> NDArray[np.uint16]:
    """Rounds finite numbers to the bits that tile-run takes for bf16."""
    bits = np.asarray(values, np.float32).view(np.uint32)
    rounded: Array = (bits + 0x7FFF + (bits >> 16 & 1)) >> 16
    return rounded.astype(np.uint16)


def from_bf16(bits: Array) -> NDArray[np.float32]:
    return (bits.astype(np.uint32) << 16).view(np.float32)


def pack_bits(values: ArrayLike, bits: int) -> NDArray[np.uint8]:
    """The low `bits` of integers as tile-run takes them: each row starts a byte."""
    fields = np.asarray(values).astype(np.uint8)[..., None] >> np.arange(bits) & 1
    rows = fields.reshape(*fields.shape[:-2], fields.shape[-2] * bits)
    return np.packbits(rows, axis=-1, bitorder="little")


def unpack_bits(packed: Array, bits: int, width: int | None = None) -> Array:
    """The first `width` unsigned elements of each packed row, as uint8."""
    fields = (
        packed[..., None] >> np.arange(0, 8, bits, dtype=np.uint8) & (1 << bits) - 1
    )
    rows: Array = fields.reshape(*packed.shape[:-1], packed.shape[-1] * 8 // bits)
    return rows[..., :width]


def assert_equal(actual: Array, expected: Array) -> None:
    """The same type, shape and values; all NaNs are equal."""
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
    np.testing.assert_array_equal(actual, expected)
