"""Kernels from Python functions."""

from __future__ import annotations

import functools
import inspect
import linecache
import numbers
import re
import typing
from collections.abc import Callable, Hashable, Sequence
from typing import TYPE_CHECKING, Any, overload

from . import _native, _syntax, _trace
from ._arguments import ArgumentType, decode_types, freeze
from ._dtypes import DType, f32, index
from ._errors import CompileError, LaunchError
from ._ir import (
    Builder,
    Location,
    Region,
    Type,
    Verbatim,
    active_builder,
    attributes,
    describe,
    join,
)
from ._kernel import Constants, Kernel, Launcher, Source
from ._memory import make_array_type

if TYPE_CHECKING:
    from ._native import Grid

_OPTIONS = ("num_warps", "warp_size", "cluster", "specialize_warps", "target")


def _make_type(given: ArgumentType, dtype: DType) -> Type:
    if given.rank is None:
        return Type("value", dtype)
    if given.is_dense:
        return Type("array", dtype, (-1,) * given.rank)
    strides = [1 if dim == given.unit_dim else None for dim in range(given.rank)]
    return make_array_type(dtype, strides, offset="")


def _get_sign(type: Type) -> str:
    """What `Source.signs` says of an argument."""
    if type.kind == "array" or type.dtype.kind == "float" or type.dtype == index:
        return "-"
    return type.dtype.kind[0]


def _is_integer(thing: object) -> bool:
    return isinstance(thing, numbers.Integral) and not isinstance(thing, bool)


def _format_options(options: Constants, at: Location) -> str:
    """The attributes of the function."""
    written: dict[str, object] = {}
    for name in ("num_warps", "warp_size"):
        if (count := options.get(name)) is not None and not _is_integer(count):
            raise at.make_error(f"expected an integer for {name}, got {count!r}")
        written[f"tile.{name}"] = None if count is None else int(count)
    if (choice := options.get("specialize_warps")) is not None:
        written["tile.specialize_warps"] = Verbatim("true" if choice else "false")
    if (cluster := options.get("cluster")) is not None:
        extents = list(cluster) if isinstance(cluster, tuple | list) else [cluster]
        if len(extents) > 3 or not all(
            _is_integer(n) and 0 < n < 2**31 for n in extents
        ):
            raise at.make_error(
                f"expected a cluster of 1 to 3 extents, got {cluster!r}"
            )
        padded = [*map(int, extents), 1, 1, 1][:3]
        written["known_cluster_size"] = Verbatim(f"array<i32: {join(padded)}>")
    text = attributes(written)
    return text and f" attributes{text}"


class KernelFunction(Launcher):
    """A function under `@kernel`. Another kernel may call it, which inlines it."""

    def __init__(self, function: Callable[..., Any], options: Constants) -> None:
        super().__init__()
        if not inspect.isfunction(function):
            raise CompileError(f"expected a function, got {describe(function)}")
        functools.update_wrapper(self, function)
        self._function = function
        self._options = options
        self._signature = inspect.signature(function, follow_wrapped=False)
        self._definition = _syntax.parse(function)
        self._kernels: dict[Hashable, Kernel] = {}
        code, node = function.__code__, self._definition
        line, column = (
            (node.lineno, node.col_offset) if node else (code.co_firstlineno, 0)
        )
        self._location = Location(code.co_filename, line, column + 1)
        for name in ("grid", "stream"):
            if name in code.co_varnames[code.co_argcount :][: code.co_kwonlyargcount]:
                raise self._location.make_error(
                    f"a constant cannot be called {name}, which `launch` takes itself"
                )

    def __reduce__(self) -> str:
        return self._function.__qualname__

    def __repr__(self) -> str:
        return f"<tilelayout.KernelFunction {self._function.__qualname__}>"

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        if active_builder.get(None) is None:
            name = self._function.__name__
            raise LaunchError(f"run a kernel with {name}.launch(..., grid=...)")
        bound = self._signature.bind(*arguments, **keywords)
        bound.apply_defaults()
        return _trace.call(self._function, self._definition, bound)

    def specialize(self, *arguments: object, **constants: object) -> Kernel:
        """The kernel that a launch on these arguments and constants runs."""
        read = _native.Arguments(arguments)
        return self._select(read, 1, constants)[0]._specialize(read, (0, 0, 0))

    def _select(
        self, arguments: _native.Arguments, grid: Grid, constants: Constants
    ) -> tuple[Kernel, Constants]:
        types = decode_types(arguments)
        constants = self._complete(constants)
        key = types, freeze(dict(sorted(constants.items())))
        if key not in self._kernels:
            self._kernels[key] = Kernel(self._build(types, constants))
        return self._kernels[key], constants

    def _refuse(self, reason: str) -> LaunchError:
        return LaunchError(f"{self._function.__name__}: {reason}")

    def _complete(self, given: Constants) -> Constants:
        """`given`, with the options and the constants that it leaves at their defaults."""
        parameters = self._signature.parameters.values()
        own = {p.name: p.default for p in parameters if p.kind is p.KEYWORD_ONLY}
        for name in given:
            if name not in own and name not in _OPTIONS:
                raise self._refuse(
                    f"there is no constant {name!r}; constants are keyword-only "
                    f"parameters, and the options {join(_OPTIONS)}"
                )
        constants = {**own, **self._options, **given}
        for name, value in constants.items():
            if value is inspect.Parameter.empty:
                raise self._refuse(f"the constant {name!r} needs a value")
        return constants

    def _find_dtype(self, parameter: inspect.Parameter) -> DType | None:
        """The type in an annotation such as `Annotated[Array, i4]` or `float`."""
        annotation = parameter.annotation
        if isinstance(annotation, str):
            names = self._function.__globals__ | _trace.get_closure(self._function)
            try:
                annotation = eval(annotation, names)
            except Exception as cause:
                message = f"cannot evaluate the annotation of {parameter.name}: {cause}"
                raise self._location.make_error(message) from cause
        if annotation is float:
            return f32
        marks = (annotation, *typing.get_args(annotation))
        return next((mark for mark in marks if isinstance(mark, DType)), None)

    def _get_types(self, given: Sequence[ArgumentType]) -> list[Type]:
        parameters = self._signature.parameters.values()
        positional = [p for p in parameters if p.kind <= p.POSITIONAL_OR_KEYWORD]
        further = [p for p in parameters if p.kind is p.VAR_POSITIONAL]
        positional += further * (len(given) - len(positional))
        if len(given) != len(positional):
            raise self._refuse(
                f"expected {len(positional)} arguments, got {len(given)}; "
                "constants come after a * among the parameters"
            )
        return [
            _make_type(argument, self._find_dtype(parameter) or argument.dtype)
            for argument, parameter in zip(given, positional, strict=True)
        ]

    def _build(self, given: Sequence[ArgumentType], constants: Constants) -> Source:
        at = self._location
        builder, body = Builder(at), Region()
        handles = [builder.make(type, body) for type in self._get_types(given)]
        own = {k: v for k, v in constants.items() if k in self._signature.parameters}
        token = active_builder.set(builder)
        try:
            options = _format_options(constants, at)
            with builder.inside(body):
                if self(*handles, **own) is not None:
                    raise at.make_error("a kernel returns nothing; store its result")
        finally:
            active_builder.reset(token)
        body.lines.append(f"gpu.return {at}")

        # PTX knows only such names.
        name = re.sub(r"\W", "_", self._function.__name__, flags=re.ASCII)
        name = name if re.match(r"[A-Za-z]|_\w", name) else "kernel"
        parameters = join([f"{x._name}: {x._type} {at}" for x in handles])
        function = f"gpu.func @{name}({parameters}) kernel{options} {body} {at}"
        files = [
            (file, "".join(linecache.getlines(file))) for file in sorted(builder.files)
        ]
        return Source(
            text=f"gpu.module @kernels {{\n{function}\n}} {at}\n".encode(),
            filename=f"<IR of {name}>",
            target=str(constants.get("target") or ""),
            signs="".join(_get_sign(handle._type) for handle in handles),
            files=tuple(files),
        )


@overload
def kernel(function: Callable[..., Any], /) -> KernelFunction: ...
@overload
def kernel(
    *,
    num_warps: int | None = None,
    warp_size: int | None = None,
    cluster: int | Sequence[int] | None = None,
    specialize_warps: bool | None = None,
    target: str | None = None,
) -> Callable[[Callable[..., Any]], KernelFunction]: ...
def kernel(function: Callable[..., Any] | None = None, /, **options: object) -> Any:
    """Makes a kernel of a function that describes one thread block.

    Positional parameters are arrays and scalars. Keyword-only ones are constants,
    and each set of their values is compiled apart. A launch may set the options too.
    """
    for name in options:
        if name not in _OPTIONS:
            raise CompileError(
                f"expected one of the options {join(_OPTIONS)}, got {name}"
            )
    given = {name: value for name, value in options.items() if value is not None}
    decorate = functools.partial(KernelFunction, options=given)
    return decorate if function is None else decorate(function)
