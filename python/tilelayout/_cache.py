"""The disk cache.

An entry is one file: a hash of its key and its content, and then the content.
It appears by a rename, so a reader sees all of it or none, whoever else writes
or is killed. An entry that fails its hash counts as absent, and is replaced.
"""

import contextlib
import functools
import hashlib
import os
import re
import tempfile
import time
from pathlib import Path

from . import _native

_HASH_BYTES = hashlib.sha256().digest_size
_ABANDONED_SECONDS = 24 * 3600


def _find_folder() -> Path | None:
    if (folder := os.environ.get("TILELAYOUT_CACHE_DIR")) is not None:
        return Path(folder) if folder else None
    caches = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    return Path(caches, "tilelayout", "kernels")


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
    return content if entry[:_HASH_BYTES] == _seal(key, content) else None


def write(key: str, content: bytes) -> None:
    """Does nothing where the disk is full or read-only."""
    if (folder := _find_folder()) is None:
        return
    drafts = folder / "drafts"
    with contextlib.suppress(OSError):
        drafts.mkdir(parents=True, exist_ok=True)
        descriptor, draft = tempfile.mkstemp(prefix=key, dir=drafts)
        try:
            with open(descriptor, "wb") as file:
                file.write(_seal(key, content) + content)
            os.replace(draft, folder / key)
        except OSError:
            os.unlink(draft)
        for left in drafts.glob("[0-9a-f]" * len(key) + "*"):
            if time.time() - left.stat().st_mtime > _ABANDONED_SECONDS:
                left.unlink()
