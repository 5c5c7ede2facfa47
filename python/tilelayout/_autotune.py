"""Chooses a kernel's constants by timing them."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Hashable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

from . import _cache, _native
from ._arguments import freeze
from ._errors import CompileError, LaunchError
from ._function import KernelFunction
from ._kernel import Constants, Kernel, Launcher, count_blocks, describe_gpu

if TYPE_CHECKING:
    from ._native import Blocks, Grid

_BAR_WIDTH = 20


class _ProgressBar:
    """A line on standard error that rewrites itself."""

    def __init__(self, title: str, total: int, is_wanted: bool | None) -> None:
        if is_wanted is None:
            is_watched = sys.stderr is not None and sys.stderr.isatty()
            is_wanted = is_watched or "ipykernel" in sys.modules
        self._title, self._total, self._is_wanted = title, total, is_wanted
        self._width = 0

    def show(self, done: int, status: str, end: str = "") -> None:
        if self._is_wanted:
            bar = "#" * (_BAR_WIDTH * done // self._total)
            line = f"{self._title} [{bar:.<{_BAR_WIDTH}}] {status}"
            print("\r" + line.ljust(self._width), end=end, file=sys.stderr, flush=True)
            self._width = len(line)


class _Candidate:
    """One configuration on one launch's arguments, or why it cannot serve them."""

    def __init__(
        self,
        function: KernelFunction,
        arguments: _native.Arguments,
        grid: Grid,
        constants: Constants,
    ) -> None:
        self.arguments, self.given = arguments, constants
        self.error: Exception | None = None
        self.identity = b""
        try:
            self.kernel, self.constants = function._select(arguments, grid, constants)
            self.blocks: Blocks = count_blocks(grid, MappingProxyType(self.constants))
            self.variant = self.kernel._specialize(arguments, self.blocks)
            source = self.variant._source
            self.identity = source.text + source.encode_options()
        except (CompileError, LaunchError) as error:
            self.error = error

    def compile(self) -> bool:
        try:
            if self.error is None and self.arguments.device < 0:
                self.variant._program.ask("lower")
            elif self.error is None:
                self.site = self.kernel._load(self.arguments, self.blocks)
        except (CompileError, LaunchError) as error:
            self.error = error
        return self.error is None

    def time(self) -> float:
        return self.site.time(self.arguments, self.blocks)


class TunedFunction(Launcher):
    """A kernel function under `@autotune`."""

    def __init__(
        self,
        function: KernelFunction,
        configs: Sequence[Constants],
        progress: bool | None,
    ) -> None:
        super().__init__(is_tuned=True)
        if not isinstance(function, KernelFunction):
            raise CompileError(
                "expected a function under @kernel; put @autotune above it"
            )
        if not configs:
            raise CompileError("expected at least one configuration to tune over")
        self.__module__, self.__doc__ = function.__module__, function.__doc__
        self._function, self._configs, self._progress = function, configs, progress
        self._name = function._function.__name__
        self._choices: dict[Hashable, list[Constants]] = {}

    def __repr__(self) -> str:
        return f"<tilelayout.TunedFunction {self._name}>"

    def __reduce__(self) -> str:
        return self._function.__reduce__()

    def tune(
        self, *arguments: object, grid: Grid = 1, **constants: object
    ) -> dict[str, Any]:
        """The constants that a launch like this one uses. The arrays stay as they are."""
        return dict(self._select(_native.Arguments(arguments), grid, constants)[1])

    def _select(
        self, arguments: _native.Arguments, grid: Grid, constants: Constants
    ) -> tuple[Kernel, Constants]:
        fixed = freeze(dict(sorted(constants.items())))
        key = arguments.device, arguments.types, arguments.magnitudes, fixed
        # An earlier choice may need an alignment or a grid that this launch lacks.
        for given in (choices := self._choices.setdefault(key, [])):
            if (kept := _Candidate(self._function, arguments, grid, given)).compile():
                return kept.kernel, kept.constants

        candidates = [
            _Candidate(self._function, arguments, grid, {**config, **constants})
            for config in self._configs
        ]
        if arguments.device < 0:
            best = next(filter(_Candidate.compile, candidates), None)
        else:
            best = self._recall_or_race(candidates, arguments)
        if best is None:
            error = candidates[0].error
            assert error is not None
            error.add_note(f"No other configuration of {self._name} works either.")
            raise error
        choices.append(best.given)
        return best.kernel, best.constants

    def _recall_or_race(
        self, candidates: list[_Candidate], arguments: _native.Arguments
    ) -> _Candidate | None:
        gpu = describe_gpu(arguments.device)[1].encode()
        identities = (candidate.identity for candidate in candidates)
        key = _cache.make_key(b"choice", gpu, arguments.magnitudes, *identities)
        if (entry := _cache.read(key)) is not None:
            return candidates[int(entry)]
        if best := self._race(candidates):
            _cache.write(key, str(candidates.index(best)).encode())
        return best

    def _race(self, candidates: list[_Candidate]) -> _Candidate | None:
        count = len(candidates)
        bar = _ProgressBar(f"tuning {self._name}", 2 * count, self._progress)
        bar.show(0, f"compiled 0/{count}")
        pool = ThreadPoolExecutor(len(os.sched_getaffinity(0)))
        try:
            for done, _ in enumerate(pool.map(_Candidate.compile, candidates), 1):
                bar.show(done, f"compiled {done}/{count}")
        finally:
            pool.shutdown(cancel_futures=True)

        seconds = {}
        for done, candidate in enumerate(candidates, 1):
            try:
                if candidate.error is None:
                    seconds[done - 1] = candidate.time()
            except LaunchError as error:
                candidate.error = error
            bar.show(count + done, f"timed {done}/{count}")
        if not seconds:
            bar.show(2 * count, "none works", end="\n")
            return None
        best = min(seconds, key=seconds.__getitem__)
        choice = " ".join(
            f"{name}={value}" for name, value in self._configs[best].items()
        )
        skipped = f", {count - len(seconds)} skipped" * (len(seconds) < count)
        bar.show(
            2 * count, f"{choice}: {seconds[best] * 1e6:.0f} us{skipped}", end="\n"
        )
        return candidates[best]


def autotune(
    configs: Iterable[Constants], *, progress: bool | None = None
) -> Callable[[KernelFunction], TunedFunction]:
    """Launches a kernel function with the fastest of `configs`, its sets of constants.

    They are timed anew when a size or an integer crosses a power of two. Those that
    fail are skipped. `progress` shows or hides the bar, which by default
    appears in a terminal and in a notebook.
    """
    listed = [dict(config) for config in configs]
    return lambda function: TunedFunction(function, listed, progress)
