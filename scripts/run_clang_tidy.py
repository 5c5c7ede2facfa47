"""Runs clang-tidy on every core, skipping files already found clean.

A clean result is recorded under a hash of all that decides it, with the
checkout's path left out, so that it also holds in another checkout.

Nearly all of clang-tidy's time goes into one walk over the upstream headers,
so the files of a folder are checked together, as one translation unit.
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
DATABASE = BUILD / "clang-tidy"
CLANG_TIDY = ["clang-tidy-22", "--quiet", "-p", str(DATABASE)]
INCLUDE = re.compile(rb'^\s*#\s*include\s*["<]([^">]+)[">]', re.MULTILINE)
# The name that a line defines at file scope, as clang-format lays code out.
DEFINITION = re.compile(
    rb"^(?:(?:class|struct|enum|enum class|using) (?!namespace)(\w+)"
    rb"|(?:static|constexpr|const)\s[^;={]*?(\w+)(?:\[\d*\])?\s*[=({;])",
    re.MULTILINE,
)
MAX_BATCH = 16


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
    """The command of each source, as if a unity build compiled it alone."""
    commands = {}
    for entry in json.loads((BUILD / "compile_commands.json").read_text()):
        file = Path(entry["file"])
        sources = [file]
        if file.name.endswith(".unity.cpp"):
            sources = [file.parent / n.decode() for n in INCLUDE.findall(read(file))]
        for source in map(Path.resolve, sources):
            if not source.is_relative_to(BUILD):
                flags = entry["command"].partition(" -o ")[0]
                commands[source] = f"{flags} -c {shlex.quote(str(source))}"
    return commands


def write_database(commands: dict[Path, str]) -> None:
    entries = [
        {"directory": str(BUILD), "file": str(file), "command": command}
        for file, command in commands.items()
    ]
    DATABASE.mkdir(exist_ok=True)
    (DATABASE / "compile_commands.json").write_text(json.dumps(entries))


def form_batches(sources: list[Path], commands: dict[Path, str]) -> list[list[Path]]:
    """Groups files with one folder and one set of flags whose names do not clash."""
    batches: list[tuple[object, set[bytes], list[Path]]] = []
    for source in sources:
        kind = source.parent, commands[source].rpartition(" -c ")[0]
        names = {a or b for a, b in DEFINITION.findall(read(source))}
        for other_kind, taken, files in batches:
            if kind == other_kind and len(files) < MAX_BATCH and not names & taken:
                taken |= names
                files.append(source)
                break
        else:
            batches.append((kind, names, [source]))
    return sorted((files for *_, files in batches), key=len, reverse=True)


def lint(batch: list[Path], records: dict[Path, Path]) -> bool:
    *others, last = batch
    includes = [f"--extra-arg=-include{file}" for file in others]
    result = subprocess.run(
        [*CLANG_TIDY, *includes, str(last)],
        capture_output=True,
        text=True,
        errors="replace",
    )
    if result.returncode == 0:
        for file in batch:
            records[file].touch()
        return True
    if others and "[clang-diagnostic-" in result.stdout:
        # Files that compile alone may not compile together.
        middle = len(batch) // 2
        return lint(batch[:middle], records) & lint(batch[middle:], records)
    print(result.stdout + result.stderr, flush=True)
    return False


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cache", type=Path, help="the folder of clean results")
    parser.add_argument("sources", type=Path, nargs="*", help="default: all")
    options = parser.parse_args()
    options.cache.mkdir(parents=True, exist_ok=True)

    commands = get_commands()
    write_database(commands)
    version = subprocess.check_output([CLANG_TIDY[0], "--version"]).splitlines()[0]
    sources = [source.resolve() for source in options.sources] or sorted(commands)
    records = {
        source: options.cache / compute_key(source, commands[source], version)
        for source in sources
    }
    stale = [source for source in sources if not records[source].exists()]
    batches = form_batches(stale, commands)
    print(f"{len(stale)} of {len(sources)} files to check, in {len(batches)} batches")
    sys.stdout.flush()
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = [pool.submit(lint, batch, records) for batch in batches]
    return 0 if all(result.result() for result in results) else 1


if __name__ == "__main__":
    sys.exit(main())
