"""Branches and loops that the kernel takes when it runs.

Each takes functions that trace a region, and that return the Python variables as
they stand after it. Those that differ become results of the `scf` op.
"""

import builtins
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NoReturn

from ._dtypes import i1, index
from ._errors import CompileError
from ._ir import (
    Handle,
    Region,
    Type,
    attributes,
    describe,
    emit,
    error,
    get_builder,
    join,
    types_of,
    use,
)
from ._memory import Buffer
from ._value import (
    Value,
    as_index,
    coerce,
    find_common_type,
    holds,
    is_number,
    maximum,
    where,
)
from ._variables import Unavailable, Variables, flatten, get_outline, is_same, rebuild

# A loop's types settle within a few traces, unless each widens the next.
_MAX_TRACES = 16


def _is_scalar(thing: object) -> bool:
    return is_number(thing) or (isinstance(thing, Value) and not thing.shape)


def _unify(a: object, b: object) -> Type | None:
    """The type that holds both. Scalars may widen, but a tile keeps its type."""
    if _is_scalar(a) and _is_scalar(b):
        try:
            common = find_common_type(a, b)
        except CompileError:
            return None
        fits = all(isinstance(x, Value) or holds(common.dtype, x) for x in (a, b))
        return common if fits else None
    first, other = (a, b) if isinstance(a, Handle) else (b, a)
    if not isinstance(first, Handle):
        return None
    if isinstance(first, Value) and isinstance(other, Value):
        fits = (first.dtype, first.shape) == (other.dtype, other.shape)
    elif isinstance(first, Value):
        fits = is_number(other) and holds(first.dtype, other)
    else:
        fits = isinstance(other, Handle) and first._type == other._type
    return first._type if fits else None


def _find_conflict(a: Any, b: Any, regions: Sequence[Region]) -> str | None:
    """Why a variable cannot be `a` on one path and `b` on another."""
    for side in (a, b):
        if isinstance(side, Unavailable):
            return side.reason
    if get_outline(a) != get_outline(b):
        return f"it is {describe(a)} on one path and {describe(b)} on another"
    for x, y in zip(flatten(a), flatten(b), strict=True):
        if any(isinstance(z, Buffer) and z._home in regions for z in (x, y)):
            return "its buffer may not leave the loop or branch that allocates it"
        if not is_same(x, y) and _unify(x, y) is None:
            return f"it is {describe(x)} on one path and {describe(y)} on another"
    return None


def _fit(leaves: Sequence[Any], types: Sequence[Type]) -> list[Handle]:
    pairs = zip(leaves, types, strict=True)
    return [coerce(x, type) if type.kind == "value" else x for x, type in pairs]


def _emit_yield(
    leaves: Sequence[Any], types: Sequence[Type], op: str = "scf.yield"
) -> None:
    values = _fit(leaves, types)
    emit(f"{op} {use(*values)} : {types_of(*values)}" if values else op)


def as_condition(test: Value) -> Value:
    if test.shape:
        bool(test)
    return test.to(i1)


def branch(
    test: Value, then: Callable[[], Variables], otherwise: Callable[[], Variables]
) -> Variables:
    builder = get_builder()
    statement = builder.locate()
    condition = as_condition(test)
    regions, ends = [Region(), Region()], []
    for region, trace in zip(regions, (then, otherwise), strict=True):
        with builder.inside(region):
            ends.append(trace())
    builder.statement = statement

    merged: Variables = {}
    missing = Unavailable("only one side of a branch assigns it")
    names = []
    for name in ends[0] | ends[1]:
        a, b = (end.get(name, missing) for end in ends)
        if conflict := _find_conflict(a, b, regions):
            merged[name] = Unavailable(conflict)
        else:
            names.append(name)
    sides = [{name: end[name] for name in names} for end in ends]
    pairs = list(zip(*map(flatten, sides), strict=True))
    differing = [pair for pair in pairs if not is_same(*pair)]
    types = [type for pair in differing if (type := _unify(*pair))]
    for side, region in enumerate(regions):
        with builder.inside(region):
            _emit_yield([pair[side] for pair in differing], types)
    arrow = f" -> ({join(types)})" if types else ""
    text = f"scf.if {use(condition)}{arrow} {regions[0]} else {regions[1]}"
    results = iter(emit(text, *types))
    leaves = (a if is_same(a, b) else next(results) for a, b in pairs)
    merged.update(rebuild(sides[0], leaves))
    return merged


class _Carried:
    """Which parts of the variables a loop carries, and in which types.

    That shows only once the body is traced, so it is traced until they settle.
    """

    def __init__(self, start: Variables, assigned: set[str]) -> None:
        self.start = dict(start)
        self.types: dict[str, list[Type | None]] = {
            name: [_unify(x, x) if name in assigned else None for x in flatten(value)]
            for name, value in start.items()
        }

    def get_types(self) -> list[Type]:
        return [type for types in self.types.values() for type in types if type]

    def select(self, variables: Variables) -> list[Any]:
        return [
            leaf
            for name, types in self.types.items()
            if any(types)
            for leaf, type in zip(flatten(variables[name]), types, strict=True)
            if type
        ]

    def bind(self, handles: Sequence[Handle]) -> Variables:
        """The variables, with `handles` for their carried parts."""
        supply = iter(handles)
        leaves = zip(flatten(self.start), flatten(self.types), strict=True)
        bound: Variables = rebuild(
            self.start, (next(supply) if type else leaf for leaf, type in leaves)
        )
        return bound

    def settle(self, end: Variables, region: Region) -> bool:
        """Learns from the variables after a trace. Returns whether it was right."""
        is_settled = True
        for name, start in self.start.items():
            if isinstance(start, Unavailable):
                continue
            last = end.get(name, Unavailable("the loop deletes it"))
            if conflict := _find_conflict(start, last, [region]):
                self.start[name] = Unavailable(f"a loop changes it: {conflict}")
                self.types[name] = [None]
                is_settled = False
                continue
            types = [
                known if is_same(a, b) else _unify(a, b)
                for a, b, known in zip(
                    flatten(start), flatten(last), self.types[name], strict=True
                )
            ]
            is_settled &= types == self.types[name]
            self.types[name] = types
        return is_settled

    def trace(
        self, body: Callable[[Variables, Region], Variables]
    ) -> tuple[Region, list[Handle]]:
        """The loop's body with its terminator, and the arguments that it carries."""
        builder = get_builder()
        statement = builder.locate()
        for _ in builtins.range(_MAX_TRACES):
            region = Region()
            arguments = [builder.make(type, region) for type in self.get_types()]
            with builder.inside(region):
                end = body(self.bind(arguments), region)
                builder.statement = statement
                if self.settle(end, region):
                    _emit_yield(self.select(end), self.get_types())
                    inner = Unavailable("only the body of a loop assigns it")
                    self.left = {name: inner for name in end if name not in self.start}
                    return region, arguments
        raise error("the types of this loop's variables keep changing; state them")

    def initialize(self, arguments: Sequence[Handle]) -> str:
        firsts = _fit(self.select(self.start), self.get_types())
        pairs = zip(arguments, firsts, strict=True)
        return join([f"{argument._name} = {use(first)}" for argument, first in pairs])

    def finish(self, text: str) -> Variables:
        return self.left | self.bind(emit(text, *self.get_types()))


class range:  # noqa: N801
    """Like the builtin, and `stages` pipelines the loop; 1 turns that off."""

    def __init__(self, *bounds: Value | int, stages: int | None = None) -> None:
        if not 1 <= len(bounds) <= 3:
            raise error(f"expected 1 to 3 bounds, got {len(bounds)}")
        self._bounds = (0, *bounds, 1) if len(bounds) == 1 else (*bounds, 1)[:3]
        self._stages = stages

    def __iter__(self) -> Iterator[Value]:
        _refuse_iteration()


def _refuse_iteration() -> NoReturn:
    raise error(
        "only a `for` statement can loop over this range, in a function under "
        "@tilelayout.kernel whose source is in a file"
    )


def count(
    span: range,
    start: Variables,
    assigned: set[str],
    body: Callable[[Value, Variables], Variables],
) -> Variables:
    """An `scf.for`. That only counts upward, so a loop that may not is mirrored."""
    lower, upper, stride = first, last, _ = list(map(as_index, span._bounds))
    if is_number(step := span._bounds[2]) and step == 0:
        raise error("expected a step that is not zero")
    sign: Value | int | None = None
    if not stride._is_natural:
        sign = -1 if is_number(step) else where(stride < 0, -1, 1)
        # The distance and the step's magnitude fit only as unsigned numbers.
        low = last if is_number(step) else where(stride < 0, last, first)
        lower, upper, stride = as_index(0), maximum(first, last) - low, stride * sign
    counters: list[Value] = []

    def trace(variables: Variables, region: Region) -> Variables:
        counters.append(counter := get_builder().make(Type("value", index), region))
        counter._is_natural = lower._is_natural
        return body(counter if sign is None else first + counter * sign, variables)

    carried = _Carried(start, assigned)
    region, arguments = carried.trace(trace)
    op = "scf.for" if sign is None else "scf.for unsigned"
    text = (
        f"{op} {counters[-1]._name} = {use(lower)} to {use(upper)} step {use(stride)}"
    )
    if arguments:
        text += (
            f" iter_args({carried.initialize(arguments)}) -> ({types_of(*arguments)})"
        )
    return carried.finish(f"{text} {region}{attributes({'tile.stages': span._stages})}")


def repeat(
    start: Variables,
    assigned: set[str],
    test: Callable[[Variables], object],
    body: Callable[[Variables], Variables],
) -> Variables:
    """An `scf.while`."""
    builder = get_builder()
    carried = _Carried(start, assigned)
    after, arguments = carried.trace(lambda variables, _: body(variables))
    if arguments:
        after.lines.insert(
            0, f"^bb0({join([f'{x._name}: {x._type}' for x in arguments])}):"
        )

    types, before = carried.get_types(), Region()
    tested = [builder.make(type, before) for type in types]
    with builder.inside(before):
        truth = test(carried.bind(tested))
        if not isinstance(truth, Value):
            truth = coerce(bool(truth), Type("value", i1))
        _emit_yield(tested, types, f"scf.condition({use(as_condition(truth))})")
    firsts = f" ({carried.initialize(tested)})" if types else ""
    signature = f"({join(types)}) -> ({join(types)})"
    return carried.finish(f"scf.while{firsts} : {signature} {before} do {after}")
