"""Reads, rewrites and searches the source of a kernel function.

The `__tile_` helpers that the rewritten source calls are those of `_trace`.
"""

import ast
import functools
import inspect
from collections.abc import Callable, Iterator, Sequence
from typing import Any


class _LogicRewriter(ast.NodeTransformer):
    """Turns the expressions that ask for a truth value into calls of helpers."""

    def _call(self, at: ast.expr, helper: str, first: ast.expr, *lazy: ast.expr) -> Any:
        if find_assigned(lazy):
            # It would assign a variable of the lambda.
            helper, lazy = "__tile_refuse", ()
        thunks = [self._make_lambda([], body) for body in lazy]
        call = ast.Call(ast.Name(helper, ast.Load()), [first, *thunks], [])
        return ast.fix_missing_locations(ast.copy_location(call, at))

    def _make_lambda(self, names: list[str], body: ast.expr) -> ast.Lambda:
        parameters = [ast.arg(name) for name in names]
        return ast.Lambda(ast.arguments([], parameters, None, [], [], None, []), body)

    def visit_IfExp(self, node: ast.IfExp) -> Any:
        self.generic_visit(node)
        return self._call(node, "__tile_if", node.test, node.body, node.orelse)

    def visit_BoolOp(self, node: ast.BoolOp) -> Any:
        self.generic_visit(node)
        helper = "__tile_and" if isinstance(node.op, ast.And) else "__tile_or"
        return functools.reduce(
            lambda a, b: self._call(node, helper, a, b), node.values
        )

    def visit_UnaryOp(self, node: ast.UnaryOp) -> Any:
        self.generic_visit(node)
        is_not = isinstance(node.op, ast.Not)
        return self._call(node, "__tile_not", node.operand) if is_not else node

    def visit_Compare(self, node: ast.Compare) -> Any:
        """`a < b < c` becomes `(lambda a, b: a < b and b < c)(a, b)`."""
        if len(node.ops) == 1:
            return self.generic_visit(node)
        names = ["__tile_left", "__tile_middle"]
        left, middle = (ast.Name(name, ast.Load()) for name in names)
        first = ast.Compare(left, node.ops[:1], [middle])
        rest = ast.Compare(middle, node.ops[1:], node.comparators[1:])
        both = self._make_lambda(names, ast.BoolOp(ast.And(), [first, rest]))
        call = ast.copy_location(
            ast.Call(both, [node.left, node.comparators[0]], []), node
        )
        return self.generic_visit(ast.fix_missing_locations(call))


def parse(function: Callable[..., Any]) -> ast.FunctionDef | None:
    """The definition with its true lines and columns, if its source can be found."""
    try:
        lines, first_line = inspect.getsourcelines(function.__code__)
        is_indented = lines[0][:1].isspace()
        node = ast.parse("if 1:\n" * is_indented + "".join(lines)).body[0]
    except (OSError, SyntaxError):
        return None
    if isinstance(node, ast.If):
        node = node.body[0]
    if not isinstance(node, ast.FunctionDef) or node.name != function.__code__.co_name:
        return None
    ast.increment_lineno(node, first_line - 1 - is_indented)
    _LogicRewriter().visit(node)
    return node


def find_exits(nodes: Sequence[ast.AST]) -> set[type]:
    """The kinds of statement by which control may leave `nodes` early."""
    exits: set[type] = set()
    for node in nodes:
        if isinstance(node, ast.Break | ast.Continue | ast.Return):
            exits.add(type(node))
        elif isinstance(node, ast.If):
            exits |= find_exits(node.body + node.orelse)
        elif isinstance(node, ast.For | ast.While):
            exits |= find_exits(node.body) & {ast.Return} | find_exits(node.orelse)
    return exits


def walk(nodes: Sequence[ast.AST]) -> Iterator[ast.AST]:
    return (inner for node in nodes for inner in ast.walk(node))


def find_named(nodes: Sequence[ast.AST]) -> set[str]:
    return {node.id for node in walk(nodes) if isinstance(node, ast.Name)}


def find_assigned(nodes: Sequence[ast.AST]) -> set[str]:
    comprehended = {
        name
        for node in walk(nodes)
        if isinstance(node, ast.comprehension)
        for name in ast.walk(node.target)
    }
    return {
        node.id
        for node in walk(nodes)
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
        if node not in comprehended
    }
