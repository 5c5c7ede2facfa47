# RUN: %python %s
"""Arrays reach the kernel and come back, in each form that NumPy writes."""

import subprocess
import tempfile
from pathlib import Path

import numpy as np
from by_value import assert_equal, find_tool, get_devices, make_random

KERNELS = Path(__file__).parent / "Inputs" / "kernels.mlir"


def test_orders_and_strides() -> None:
    src = make_random((7, 20), np.int32)
    bits = make_random((5, 7), np.uint16) >> 2
    for device in get_devices(["sm_80"]):
        for form in [src, np.asfortranarray(src), src.astype(">i4")]:
            dst = np.zeros(src.shape, np.uint32)
            options = ["--kernel", "add", "--offset", "1=3"]
            same, out = device.run(
                KERNELS, form, dst, -3, grid=(2, 2), pitch={0: 23}, options=options
            )
            assert_equal(same, src)
            assert_equal(out, (src - 3).view(np.uint32))
        _, out = device.run(KERNELS, bits, 0 * bits, options=["--kernel", "to_rows"])
        assert_equal(out, bits)


def test_empty() -> None:
    empty, ones = np.zeros((0, 5), np.int32), np.ones((2, 5), np.int32)
    for device in get_devices(["sm_80"]):
        _, out = device.run(KERNELS, empty, ones, 9, options=["--kernel", "add"])
        assert_equal(out, 9 * ones)
        _, out = device.run(
            KERNELS, ones, ones, 9, grid=(0,), options=["--kernel", "add"]
        )
        assert_equal(out, ones)


def add_one(src: object, out: Path, *options: str) -> None:
    command = [find_tool("tile-run"), str(KERNELS), "--kernel=add", "--device=ref"]
    arguments = [f"--arg={src}", "--arg=zeros:3x5", "--arg=1", f"--save=1={out}"]
    subprocess.run([*command, *arguments, *options], check=True)


def test_versions_and_generators(folder: Path) -> None:
    iota, out = np.arange(15, dtype=np.int32).reshape(3, 5), folder / "out.npy"
    for version in [1, 2, 3]:
        with open(folder / "in.npy", "wb") as file:
            np.lib.format.write_array(file, iota * version, (version, 0))
        add_one(folder / "in.npy", out)
        assert_equal(np.load(out), iota * version + 1)
    add_one("iota:3x5", out)
    assert_equal(np.load(out), iota + 1)

    def draw(seed: int) -> bytes:
        add_one("random:3x5", out, f"--seed={seed}")
        return out.read_bytes()

    assert draw(1) == draw(1) != draw(2)


def test_saving_keeps_links_and_permissions(folder: Path) -> None:
    file, link = folder / "private.npy", folder / "link.npy"
    file.touch(0o600)
    link.symlink_to(file)
    add_one("zeros:3x5", link)
    assert link.is_symlink() and file.stat().st_mode & 0o777 == 0o600
    assert_equal(np.load(file), np.ones((3, 5), np.int32))


test_orders_and_strides()
test_empty()
with tempfile.TemporaryDirectory(suffix=" 100%") as name:
    test_versions_and_generators(Path(name))
    test_saving_keeps_links_and_permissions(Path(name))
