# RUN: %python %s
"""The disk cache: what its key covers, and what it survives."""

import multiprocessing
import os
import resource
import signal
import tempfile
import unittest
from pathlib import Path
from unittest import mock

import numpy as np

import tilelayout as tl
from tilelayout import _cache

SOURCE = (Path(__file__).parent / "Inputs" / "kernel.mlir").read_text()
processes = multiprocessing.get_context("fork")


def get_ptx(_: object = None) -> str:
    return tl.compile(SOURCE).ptx


def die_in_mid_write() -> None:
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_FSIZE, (10, 10))
    get_ptx()


class CacheTest(unittest.TestCase):
    def setUp(self) -> None:
        self.root = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.folder = self.root / "cache"
        self.enterContext(
            mock.patch.dict(os.environ, TILELAYOUT_CACHE_DIR=str(self.folder))
        )

    def list_entries(self) -> list[Path]:
        """Those that hold PTX."""
        files = (path for path in self.folder.iterdir() if path.is_file())
        return [path for path in files if b".entry" in path.read_bytes()]

    def test_serves_what_it_holds(self) -> None:
        get_ptx()
        (entry,) = self.list_entries()
        _cache.write(entry.name, b"\0from the cache")
        self.assertEqual(get_ptx(), "from the cache")

    def test_the_key_covers_all_that_affects_the_code(self) -> None:
        def add_ptxas(text: str) -> None:
            (self.root / "ptxas").write_text(text)
            (self.root / "ptxas").chmod(0o755)
            with mock.patch.dict(os.environ, PATH=str(self.root)):
                get_ptx()

        def change_compiler() -> None:
            with mock.patch.object(_cache, "_identify_compiler", lambda: b"other"):
                get_ptx()

        arrays = np.zeros((4, 64), "f4"), np.zeros(64, "f4")
        changes = [
            get_ptx,
            lambda: tl.compile(SOURCE.replace("64xf32", "32xf32")).ptx,
            lambda: tl.compile(SOURCE, "sm_80").ptx,
            lambda: tl.compile(SOURCE).specialize(*arrays, 1, 0, 0).ptx,
            lambda: tl.compile(SOURCE).specialize(*arrays, 2, 0, 0).ptx,
            lambda: tl.compile(SOURCE).specialize(arrays[0], arrays[0][0], 2, 0, 0).ptx,
            lambda: add_ptxas("one"),
            lambda: add_ptxas("another"),
            change_compiler,
        ]
        for count, change in enumerate(changes, 1):
            change()
            get_ptx()
            self.assertEqual(len(self.list_entries()), count)

    def test_replaces_a_corrupt_entry(self) -> None:
        ptx = get_ptx()
        (entry,) = self.list_entries()
        good = entry.read_bytes()
        _cache.write("another", b"\0an entry under the wrong name")
        misplaced = (self.folder / "another").read_bytes()
        for bad in [
            b"",
            good[:-1],
            good[:-9] + b"?" + good[-8:],
            good + b"\n",
            misplaced,
        ]:
            entry.write_bytes(bad)
            self.assertEqual(get_ptx(), ptx)
            self.assertEqual(entry.read_bytes(), good)

    def test_survives_a_kill_in_mid_write(self) -> None:
        process = processes.Process(target=die_in_mid_write)
        process.start()
        process.join()
        self.assertEqual(process.exitcode, -signal.SIGXFSZ)
        (draft,) = (self.folder / "drafts").iterdir()
        self.assertEqual((draft.stat().st_size, self.list_entries()), (10, []))
        os.utime(draft, (0, 0))
        self.assertIn(".entry k", get_ptx())
        self.assertEqual((draft.exists(), len(self.list_entries())), (False, 1))

    def test_survives_concurrent_writers(self) -> None:
        with processes.Pool(6) as pool:
            self.assertEqual(set(pool.map(get_ptx, range(12), 1)), {get_ptx()})
        self.assertEqual(len(self.list_entries()), 1)

    def test_evicts_what_was_longest_unused(self) -> None:
        self.folder.mkdir()
        (foreign := self.folder / "notes.txt").write_bytes(bytes(1 << 16))
        os.utime(foreign, (0, 0))
        keys = [_cache.make_key(bytes([number])) for number in range(8)]
        with mock.patch.dict(os.environ, TILELAYOUT_CACHE_BYTES="31000"):
            for age, key in enumerate(keys):
                _cache.write(key, bytes(10000))
                os.utime(self.folder / key, (age, age))
                self.assertIsNotNone(_cache.read(keys[0]))
        left = {path.name for path in self.folder.iterdir()}
        self.assertEqual(left, {"drafts", foreign.name, keys[0], *keys[-2:]})
        with mock.patch.dict(os.environ, TILELAYOUT_CACHE_BYTES="1G"):
            self.assertRaisesRegex(ValueError, "TILELAYOUT_CACHE_BYTES", get_ptx)

    def test_works_with_a_folder_in_an_entrys_place(self) -> None:
        ptx = get_ptx()
        (entry,) = self.list_entries()
        entry.unlink()
        entry.mkdir()
        self.assertEqual(get_ptx(), ptx)

    def test_works_without_a_folder(self) -> None:
        self.folder.write_text("a file is in the way")
        self.assertIn(".entry k", get_ptx())


unittest.main()
