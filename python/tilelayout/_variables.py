"""A traced function's variables, and the tuples, lists and dictionaries in them."""

import functools
import sys
from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any, TypeAlias

from ._ir import Handle, error

Variables: TypeAlias = dict[str, Any]

# A larger array of the host's is data, and not a kernel's bookkeeping.
_MAX_WATCHED_BYTES = 1 << 16


@dataclass(frozen=True)
class Unavailable:
    """Stands for a variable that has no value which the IR could name."""

    reason: str


def flatten(thing: Any) -> list[Any]:
    if isinstance(thing, tuple | list | dict):
        items = thing.values() if isinstance(thing, dict) else thing
        return [leaf for item in items for leaf in flatten(item)]
    return [thing]


def rebuild(like: Any, leaves: Iterator[Any]) -> Any:
    if isinstance(like, dict):
        # A copy is of the same kind, such as a defaultdict.
        copy = like.copy()
        for key, item in like.items():
            copy[key] = rebuild(item, leaves)
        return copy
    if isinstance(like, tuple | list):
        items = [rebuild(item, leaves) for item in like]
        return getattr(like, "_make", type(like))(items)
    return next(leaves)


def get_outline(thing: Any) -> Any:
    """Equal for two things only if `flatten` gives their parts in the same order."""
    if isinstance(thing, dict):
        return dict, [(key, get_outline(item)) for key, item in thing.items()]
    if isinstance(thing, tuple | list):
        return type(thing), list(map(get_outline, thing))
    return None


def copy_variables(variables: Variables) -> Variables:
    """A copy in which a region may change lists and dictionaries."""
    copy: Variables = rebuild(variables, iter(flatten(variables)))
    return copy


def is_same(a: object, b: object) -> bool:
    is_plain = type(a) is type(b) and type(a) in (int, float, str, bytes)
    return a is b or (is_plain and repr(a) == repr(b))


def _find_mutable(thing: Any) -> list[int]:
    """The identities of the lists and dictionaries in `thing`."""
    if not isinstance(thing, tuple | list | dict):
        return []
    items = thing.values() if isinstance(thing, dict) else thing
    inner = [found for item in items for found in _find_mutable(item)]
    return inner if isinstance(thing, tuple) else [id(thing), *inner]


def _overwrite(original: Any, changed: Any) -> Any:
    """`changed`, made of the lists and dictionaries of `original`."""
    if isinstance(original, dict) and isinstance(changed, dict):
        entries = {key: _overwrite(original.get(key), x) for key, x in changed.items()}
        original.clear()
        original.update(entries)
        return original
    if isinstance(original, tuple | list) and type(changed) is type(original):
        items = list(map(_overwrite, [*original, *[None] * len(changed)], changed))
        if isinstance(original, tuple):
            return getattr(original, "_make", type(original))(items)
        original[:] = items
        return original
    return changed


def write_back(start: Variables, end: Variables, read: set[str]) -> Variables:
    """`end`, with the lists and dictionaries of `start` in place of their copies.

    A region works on copies, and a caller or another variable may hold the
    originals. It `read` some variables, and has rebound none of `start`.
    """
    reached = Counter(x for name in read for x in _find_mutable(start.get(name)))
    originals, changes = {}, []
    for name, original in start.items():
        if not (mutable := _find_mutable(original)) or name not in end:
            continue
        last = end[name]
        if get_outline(original) == get_outline(last) and all(
            map(is_same, flatten(original), flatten(last))
        ):
            originals[name] = original
        elif any(reached[identity] > 1 for identity in mutable):
            raise error(
                f"this changes '{name}', and reaches one of its lists or dictionaries "
                "in two ways; use one variable for it, or a copy"
            )
        else:
            changes.append(name)
    return end | originals | {x: _overwrite(start[x], end[x]) for x in changes}


def _list_parts(thing: Any) -> list[Any]:
    """What may change within `thing`. Python's own objects, as loggers, do not count."""
    kind = type(thing)
    if isinstance(thing, dict):
        return [*thing, *thing.values()]
    if isinstance(thing, tuple | list | set | deque | bytearray):
        return list(thing)
    if hasattr(kind, "__array_interface__"):
        return [thing.tobytes()] if thing.nbytes <= _MAX_WATCHED_BYTES else []
    is_pythons = kind.__module__.partition(".")[0] in sys.stdlib_module_names
    if (is_pythons and kind is not SimpleNamespace) or callable(thing):
        return []
    if isinstance(thing, Handle):
        return []
    return [
        value
        for name, value in getattr(thing, "__dict__", {}).items()
        if not isinstance(getattr(kind, name, None), functools.cached_property)
    ]


class Snapshot:
    """All that an object holds at one time, however deeply."""

    def __init__(self, thing: object) -> None:
        self._parts: dict[int, tuple[object, list[Any]]] = {}
        pending = [thing]
        while pending:
            if id(item := pending.pop()) not in self._parts:
                self._parts[id(item)] = item, (parts := _list_parts(item))
                pending += parts

    def is_current(self) -> bool:
        pairs = ((old, _list_parts(item)) for item, old in self._parts.values())
        return all(
            len(old) == len(new) and all(map(is_same, old, new)) for old, new in pairs
        )
