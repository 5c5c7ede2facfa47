"""Runs clang-tidy on every core, skipping files already found clean.

A clean result is recorded under a hash of all that decides it, with the
checkout's path left out, so that it also holds in another checkout.
"""

import argparse
import functools
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"
CLANG_TIDY = ["clang-tidy-22", "--quiet", "-p", str(BUILD)]
INCLUDE = re.compile(rb'^\s*#\s*include\s*["<]([^">]+)[">]', re.MULTILINE)


@functools.cache
def read(path: Path) -> bytes:
    return path.read_bytes()


def find_inputs(source: Path, command: str) -> set[Path]:
    """The source and the project's files that it includes, generated or not."""
    words = [Path(word.removeprefix("-I")) for word in shlex.split(command)]
    folders = [word for word in words if word.is_relative_to(ROOT) and word.is_dir()]
    inputs, pending = {source}, [source]
    while pending:
        file = pending.pop()
        for name in INCLUDE.findall(read(file)):
            for folder in [file.parent, *folders]:
                header = (folder / name.decode()).resolve()
                if header.is_file() and header not in inputs:
                    inputs.add(header)
                    pending.append(header)
    return inputs


def compute_key(source: Path, command: str, version: bytes) -> str:
    settings = [ROOT / ".clang-tidy", *ROOT.glob("cmake/Precompiled*.txt")]
    key = hashlib.sha256(version)
    parts = [" ".join([*CLANG_TIDY, command]).encode()]
    for file in sorted({*settings, *find_inputs(source, command)}):
        parts += [bytes(file), read(file)]
    for part in parts:
        key.update(hashlib.sha256(part.replace(bytes(ROOT), b"")).digest())
    return key.hexdigest()


def get_commands() -> dict[Path, str]:
    entries = json.loads((BUILD / "compile_commands.json").read_text())
    commands = {Path(entry["file"]).resolve(): entry["command"] for entry in entries}
    return {file: commands[file] for file in commands if not file.is_relative_to(BUILD)}


def lint(source: Path, record: Path) -> bool:
    result = subprocess.run(
        [*CLANG_TIDY, str(source)], capture_output=True, text=True, errors="replace"
    )
    if result.returncode == 0:
        record.touch()
    else:
        print(f"{source}:\n{result.stdout}{result.stderr}", flush=True)
    return result.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cache", type=Path, help="the folder of clean results")
    parser.add_argument("sources", type=Path, nargs="*", help="default: all")
    options = parser.parse_args()
    options.cache.mkdir(parents=True, exist_ok=True)

    commands = get_commands()
    version = subprocess.check_output([CLANG_TIDY[0], "--version"]).splitlines()[0]
    sources = [source.resolve() for source in options.sources] or sorted(commands)
    records = {
        source: options.cache / compute_key(source, commands[source], version)
        for source in sources
    }
    stale = {file: record for file, record in records.items() if not record.exists()}
    print(f"{len(stale)} of {len(sources)} files to check", flush=True)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return 0 if all(list(pool.map(lint, stale, stale.values()))) else 1


if __name__ == "__main__":
    sys.exit(main())
