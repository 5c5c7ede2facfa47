"""The disk cache.

An entry is one file: a hash of its key and its content, and then the content.
It appears by a rename, so a reader sees all of it or none, whoever else writes
or is killed. An entry that fails its hash counts as absent, and is replaced.
Reading an entry renews its time, and those longest unused make room for new ones.
"""

import contextlib
import functools
import hashlib
import os
import re
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from . import _native

_HASH_BYTES = hashlib.sha256().digest_size
_ABANDONED_SECONDS = 24 * 3600
_DEFAULT_LIMIT_BYTES = 1 << 30
# Nothing else in the folder is ours to remove.
_KEY = re.compile(f"[0-9a-f]{{{2 * _HASH_BYTES}}}")
# An entry takes at least a block of the disk.
_BLOCK_BYTES = 4096


def _find_folder() -> Path | None:
    if (folder := os.environ.get("TILELAYOUT_CACHE_DIR")) is not None:
        return Path(folder) if folder else None
    caches = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    return Path(caches, "tilelayout", "kernels")


def _find_limit() -> int:
    written = os.environ.get("TILELAYOUT_CACHE_BYTES") or str(_DEFAULT_LIMIT_BYTES)
    if not written.isdecimal():
        raise ValueError(
            f"expected a number of bytes in TILELAYOUT_CACHE_BYTES, got {written!r}"
        )
    return int(written)


def find_root() -> Path:
    """The folder of bin/ and lib/: the package in a wheel, else the packed build."""
    package = Path(__file__).parent
    return package if (package / "lib").is_dir() else package.parents[1]


@functools.cache
def _identify_compiler() -> bytes:
    with open(find_root() / "lib" / "libTileLayout.so", "rb") as library:
        # The linker's hash of the library, in an ELF note near its start.
        note = rb"\x04\0\0\0\x14\0\0\0\x03\0\0\0GNU\0.{20}"
        if build_id := re.search(note, library.read(1 << 16), re.DOTALL):
            return build_id[0]
        library.seek(0)
        return hashlib.file_digest(library, "sha256").digest()


def _identify_file(path: Path) -> bytes:
    try:
        status = path.stat()
    except OSError:
        return b""
    return os.fsencode(f"{path} {status.st_size} {status.st_mtime_ns}")


def _identify_toolkit() -> list[bytes]:
    ptxas = os.fsdecode(_native.find_ptxas())
    beside_ptxas = Path(ptxas).resolve().parent.parent if ptxas else "/usr/local/cuda"
    toolkit = Path(os.environ.get("CUDA_HOME", beside_ptxas))
    return [
        _identify_file(Path(ptxas)) if ptxas else b"",
        _identify_file(toolkit / "nvvm/libdevice/libdevice.10.bc"),
    ]


def make_key(*parts: bytes) -> str:
    """The key of what follows from `parts`, this compiler, ptxas and libdevice."""
    key = hashlib.sha256()
    for part in (_identify_compiler(), *_identify_toolkit(), *parts):
        key.update(hashlib.sha256(part).digest())
    return key.hexdigest()


def _seal(key: str, content: bytes) -> bytes:
    return hashlib.sha256(key.encode() + content).digest()


def read(key: str) -> bytes | None:
    if (folder := _find_folder()) is None:
        return None
    try:
        entry = (folder / key).read_bytes()
    except OSError:
        return None
    content = entry[_HASH_BYTES:]
    if entry[:_HASH_BYTES] != _seal(key, content):
        return None
    with contextlib.suppress(OSError):
        os.utime(folder / key)
    return content


def _list_files(
    folder: Path, is_ours: Callable[[str], object]
) -> list[tuple[float, int, Path]]:
    """The time, size and path of each, oldest first. Others may be removing them."""
    files = []
    for name in filter(is_ours, os.listdir(folder)):
        with contextlib.suppress(OSError):
            status = (folder / name).stat()
            size = max(status.st_size, _BLOCK_BYTES)
            files.append((status.st_mtime, size, folder / name))
    return sorted(files)


def _remove_abandoned(drafts: Path) -> None:
    for written, _, draft in _list_files(drafts, _KEY.match):
        if time.time() - written > _ABANDONED_SECONDS:
            draft.unlink(missing_ok=True)


def _evict(folder: Path, limit: int) -> None:
    entries = _list_files(folder, _KEY.fullmatch)
    excess = sum(size for _, size, _ in entries) - limit
    for _, size, entry in entries:
        if excess <= 0:
            break
        with contextlib.suppress(OSError):
            entry.unlink()
        excess -= size


def write(key: str, content: bytes) -> None:
    """Does nothing where the disk is full or read-only."""
    if (folder := _find_folder()) is None:
        return
    limit, drafts, seal = _find_limit(), folder / "drafts", _seal(key, content)
    with contextlib.suppress(OSError):
        drafts.mkdir(parents=True, exist_ok=True)
        descriptor, draft = tempfile.mkstemp(prefix=key, dir=drafts)
        try:
            with open(descriptor, "wb") as file:
                file.write(seal + content)
            os.replace(draft, folder / key)
        except OSError:
            os.unlink(draft)
        _remove_abandoned(drafts)
        # Evicting reads the whole folder, so it falls due about once for each 64th
        # of the limit that is written. A hash is as good as a random number.
        if int.from_bytes(seal) % (limit // 64 + 1) < max(len(content), _BLOCK_BYTES):
            _evict(folder, limit)
