"""Runs the body of a kernel function.

Python itself runs every expression and simple statement, and the ops that those
call write the IR. Only control flow is interpreted, since it may depend on values
that are not known until the kernel runs.
"""

import ast
import builtins
import contextlib
import enum
import functools
import inspect
import io
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from typing import Any, NoReturn

from . import _flow
from ._errors import CompileError
from ._ir import Handle, Location, error, get_builder, locate_instruction
from ._syntax import find_assigned, find_exits, find_named, walk
from ._value import Value, maximum, minimum
from ._variables import (
    Snapshot,
    Unavailable,
    Variables,
    copy_variables,
    flatten,
    write_back,
)

# No Python variable has these names.
_RESULT, _HAS_BROKEN = "the result", "the break"


def _refuse_change(at: Location, what: str) -> NoReturn:
    raise at.make_error(
        f"{what} cannot change in a loop or branch that the kernel takes as it "
        "runs; let a statement assign a variable, or an item of the function's own list"
    )


@contextlib.contextmanager
def _watch(scope: Variables, names: set[str], at: Location) -> Iterator[None]:
    """Refuses the changes that no assignment shows, such as a method's."""
    watched = {name: scope[name] for name in sorted(names & scope.keys())}
    for name, thing in watched.items():
        # A region is traced once for any number of trips, and nothing shows whether
        # that advanced an iterator.
        for leaf in flatten(thing):
            if isinstance(leaf, Iterator) and not isinstance(leaf, io.IOBase):
                raise at.make_error(
                    f"the iterator in '{name}' might advance in a loop or branch that "
                    "the kernel takes as it runs; make it a list"
                )
    snapshots = {name: Snapshot(thing) for name, thing in watched.items()}
    yield
    for name, snapshot in snapshots.items():
        if not snapshot.is_current():
            _refuse_change(at, f"the object in '{name}'")


def _choose(test: object, then: Callable[[], Any], otherwise: Callable[[], Any]) -> Any:
    if not isinstance(test, Value):
        return then() if test else otherwise()

    def trace(side: Callable[[], Any]) -> Variables:
        names = set(side.__code__.co_names)
        with _watch(side.__globals__, names, get_builder().locate()):
            return {"": side()}

    merged = _flow.branch(test, lambda: trace(then), lambda: trace(otherwise))[""]
    if isinstance(merged, Unavailable):
        raise error(f"this expression has no one type: {merged.reason}")
    return merged


def _extend(builtin: Callable[..., Any], on_values: Callable[..., Any]) -> Any:
    def call(*items: Any, **options: Any) -> Any:
        if len(items) > 1 and not options and any(isinstance(x, Value) for x in items):
            return functools.reduce(on_values, items)
        return builtin(*items, **options)

    return call


def _refuse_assignment(_: object) -> NoReturn:
    raise error(
        "`:=` cannot assign in a part of an expression that may be skipped; "
        "use an `if` statement"
    )


_HELPERS = {
    "__tile_refuse": _refuse_assignment,
    "__tile_if": _choose,
    "__tile_and": lambda a, b: _choose(a, b, lambda: a),
    "__tile_or": lambda a, b: _choose(a, lambda: a, b),
    "__tile_not": lambda a: ~_flow.as_condition(a) if isinstance(a, Value) else not a,
}
_BUILTINS = vars(builtins) | {
    "min": _extend(min, minimum),
    "max": _extend(max, maximum),
}


class _Exit(enum.Enum):
    BREAK = "break"
    CONTINUE = "continue"
    RETURN = "return"


def get_closure(function: Callable[..., Any]) -> Variables:
    variables = {}
    cells = function.__closure__ or ()
    for name, cell in zip(function.__code__.co_freevars, cells, strict=True):
        with contextlib.suppress(ValueError):
            variables[name] = cell.cell_contents
    return variables


class _Interpreter:
    """One call of a function. Its variables share a namespace with its globals."""

    def __init__(self, function: Callable[..., Any], arguments: Variables) -> None:
        code = function.__code__
        self.file = code.co_filename
        self.arguments = arguments
        self.names = dict.fromkeys(
            (*code.co_varnames, *code.co_cellvars, _RESULT, _HAS_BROKEN)
        )
        self.scope = function.__globals__ | get_closure(function) | _HELPERS
        self.scope["__builtins__"] = _BUILTINS
        self.unavailable: dict[str, Unavailable] = {}
        self.set_variables(arguments)
        # Whether the innermost loop is an scf op, and not unrolled.
        self.is_in_real_loop = False

    def get_variables(self) -> Variables:
        held = {name: self.scope[name] for name in self.names if name in self.scope}
        return self.unavailable | held

    def set_variables(self, variables: Variables) -> None:
        self.unavailable = {}
        for name in self.names:
            self.scope.pop(name, None)
        for name, value in variables.items():
            if isinstance(value, Unavailable):
                self.unavailable[name] = value
            else:
                self.scope[name] = value

    def locate(self, node: ast.stmt | ast.expr) -> Location:
        return Location(self.file, node.lineno, node.col_offset + 1)

    def execute(self, node: ast.stmt | ast.expr) -> Any:
        if isinstance(node, ast.expr):
            code = compile(ast.Expression(node), self.file, "eval")
        else:
            code = compile(ast.Module([node], []), self.file, "exec")
        try:
            return eval(code, self.scope)
        except NameError as cause:
            if cause.name not in self.unavailable:
                raise
            reason = self.unavailable[cause.name].reason
            raise make_error(
                cause, f"'{cause.name}' has no value here: {reason}"
            ) from None

    def assign(self, target: ast.expr, value: object) -> None:
        self.scope["__tile_item"] = value
        node = ast.Assign([target], ast.Name("__tile_item", ast.Load()))
        self.execute(ast.fix_missing_locations(ast.copy_location(node, target)))

    def run(self, statements: Sequence[ast.stmt], end: _Exit | None) -> _Exit | None:
        """`end` is what it means to run past the last statement."""
        pending = list(statements)
        while pending:
            node = pending.pop(0)
            get_builder().statement = self.locate(node)
            exit = None
            if isinstance(node, ast.If):
                test = self.execute(node.test)
                if not isinstance(test, Value):
                    pending[:0] = node.body if test else node.orelse
                elif find_exits([node]):
                    # What follows belongs to whichever side has not left.
                    return self.branch(node, test, pending, end)
                else:
                    self.branch(node, test, [], None)
            elif isinstance(node, ast.For | ast.While):
                exit = self.loop(node)
                pending[:0] = node.orelse if exit is None else []
                exit = exit if exit is _Exit.RETURN else None
            else:
                exit = self.run_simple(node)
            if exit:
                return exit
        if end is _Exit.RETURN:
            self.scope[_RESULT] = None
        return end

    def run_simple(self, node: ast.stmt) -> _Exit | None:
        if isinstance(node, ast.Return):
            self.scope[_RESULT] = self.execute(node.value) if node.value else None
            return _Exit.RETURN
        if isinstance(node, ast.Break) and not self.is_in_real_loop:
            return _Exit.BREAK
        if isinstance(node, ast.Break):
            self.scope[_HAS_BROKEN] = True
        if isinstance(node, ast.Break | ast.Continue):
            return _Exit.CONTINUE
        if isinstance(node, ast.Global | ast.Nonlocal):
            raise error("a kernel can assign only its own variables; return the value")
        self.execute(node)
        return None

    def check_region(self, statements: Sequence[ast.stmt]) -> None:
        """Refuses assignments that would happen once, while the region is traced."""
        assigned = find_assigned(statements)
        for node in walk(statements):
            match node:
                case ast.Attribute(ctx=ast.Store()):
                    what = "an attribute"
                case ast.Subscript(ast.Name(name), ctx=ast.Store()) if not (
                    name in assigned or self.has_tracked_items(name)
                ):
                    what = f"an item of '{name}'"
                case _:
                    continue
            _refuse_change(self.locate(node), what)

    def watch(self, nodes: Sequence[ast.stmt]) -> AbstractContextManager[None]:
        """A region works on copies of the lists and dictionaries that it may change."""
        names = find_named(nodes) | self.names.keys()
        return _watch(self.scope, names, self.locate(nodes[0]))

    def has_tracked_items(self, name: str) -> bool:
        """An array refuses the assignment itself, and so does what has no value."""
        kinds = list, dict, Handle, type(None)
        return name in self.names and isinstance(self.scope.get(name), kinds)

    def leave_region(
        self, nodes: Sequence[ast.stmt], start: Variables, end: Variables
    ) -> None:
        assigned = find_assigned(nodes)
        kept = {name: x for name, x in start.items() if name not in assigned}
        for name, given in self.arguments.items():
            # The caller would go on with the list as it was.
            is_callers = isinstance(given, list | dict) and kept.get(name) is given
            if is_callers and isinstance(last := end.get(name), Unavailable):
                raise error(f"'{name}' has no value after this: {last.reason}")
        self.set_variables(write_back(kept, end, find_named(nodes)))

    def branch(
        self, node: ast.If, test: Value, rest: list[ast.stmt], end: _Exit | None
    ) -> _Exit | None:
        self.check_region([node])
        start, exits = self.get_variables(), set()

        def trace(statements: list[ast.stmt]) -> Variables:
            self.set_variables(copy_variables(start))
            exits.add(self.run(statements + rest, end))
            return self.get_variables()

        sides = (functools.partial(trace, side) for side in (node.body, node.orelse))
        with self.watch([node, *rest]):
            merged = _flow.branch(test, *sides)
        self.leave_region([node, *rest], start, merged)
        if len(exits) > 1:
            raise error(
                "the kernel cannot decide as it runs to return from within a loop, or to "
                "break out of an unrolled one; set a variable, and test it afterwards"
            )
        return exits.pop()

    def loop(self, node: ast.For | ast.While) -> _Exit | None:
        span = self.evaluate_iterable(node.iter) if isinstance(node, ast.For) else None
        outer = self.is_in_real_loop
        self.is_in_real_loop = isinstance(node, ast.While) or isinstance(
            span, _flow.range
        )
        exit = None
        if self.is_in_real_loop:
            self.run_real_loop(node, span)
        elif isinstance(node, ast.For):
            exit = self.unroll(node, span)
        self.is_in_real_loop = outer
        return exit

    def evaluate_iterable(self, node: ast.expr) -> Any:
        if isinstance(node, ast.Call) and self.execute(node.func) is range:
            self.scope["__tile_range"] = _flow.range
            name = ast.copy_location(ast.Name("__tile_range", ast.Load()), node)
            node = ast.copy_location(ast.Call(name, node.args, node.keywords), node)
        return self.execute(node)

    def unroll(self, node: ast.For, items: Any) -> _Exit | None:
        for item in items:
            self.assign(node.target, item)
            if (exit := self.run(node.body, _Exit.CONTINUE)) is not _Exit.CONTINUE:
                return exit
        return None

    def run_real_loop(self, node: ast.For | ast.While, span: Any) -> None:
        self.check_region(node.body)
        exits = find_exits(node.body)
        if ast.Return in exits or (ast.Break in exits and node.orelse):
            raise error(
                "this loop can neither return, nor have both a break and an else; "
                "set a variable, break, and test it afterwards"
            )
        start, assigned = self.get_variables(), find_assigned(node.body)
        outer_break = start.get(_HAS_BROKEN, False)
        start[_HAS_BROKEN] = False
        assigned |= {_HAS_BROKEN} if ast.Break in exits else set()

        def run_body(variables: Variables) -> Variables:
            self.set_variables(variables)
            self.run(node.body, _Exit.CONTINUE)
            return self.get_variables()

        def run_counted(counter: Value, variables: Variables) -> Variables:
            variables = variables | dict.fromkeys(targets, counter)
            if ast.Break not in exits:
                return run_body(variables)
            skipped = copy_variables(variables)
            has_broken = variables[_HAS_BROKEN]
            return _flow.branch(
                has_broken, lambda: skipped, lambda: run_body(variables)
            )

        if isinstance(node, ast.For):
            if not isinstance(node.target, ast.Name):
                raise error("expected one variable to count with")
            targets = [node.target.id]
            start[node.target.id] = Unavailable("it counted a loop that has ended")
            with self.watch([node]):
                end = _flow.count(span, start, assigned, run_counted)
        else:
            if find_assigned([node.test]):
                raise error("a loop's test cannot assign; use `while True` and break")
            test = functools.partial(self.test_loop, node.test)
            with self.watch([node]):
                end = _flow.repeat(start, assigned, test, run_body)
        self.leave_region([node], start, end | {_HAS_BROKEN: outer_break})

    def test_loop(self, test: ast.expr, variables: Variables) -> object:
        def evaluate() -> object:
            truth = self.execute(test)
            return (
                _flow.as_condition(truth) if isinstance(truth, Value) else bool(truth)
            )

        self.set_variables(variables)
        return _choose(variables[_HAS_BROKEN], lambda: False, evaluate)


def make_error(cause: BaseException, message: str) -> CompileError:
    """An error at the last line of the user's on the way to `cause`."""
    location, step = get_builder().statement, cause.__traceback__
    while step:
        location = locate_instruction(step.tb_frame, step.tb_lasti) or location
        step = step.tb_next
    return location.make_error(message)


def call(
    function: Callable[..., Any],
    definition: ast.FunctionDef | None,
    arguments: inspect.BoundArguments,
) -> Any:
    """Without a definition the function just runs, and cannot branch on values."""
    builder = get_builder()
    statement = builder.statement
    try:
        if definition is None:
            return function(*arguments.args, **arguments.kwargs)
        interpreter = _Interpreter(function, dict(arguments.arguments))
        interpreter.run(definition.body, _Exit.RETURN)
    except CompileError:
        raise
    except Exception as cause:
        raise make_error(cause, f"{type(cause).__name__}: {cause}") from cause
    builder.statement = statement
    if isinstance(result := interpreter.get_variables()[_RESULT], Unavailable):
        raise error(
            f"the result of {function.__name__} has no one type: {result.reason}"
        )
    return result
