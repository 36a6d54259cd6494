"""What each line of a watched file reads and writes: the paths are found in its syntax tree, and
followed, without running any of the target's code, just before the line runs.
"""

from __future__ import annotations

import ast
import reprlib
import threading
from collections import defaultdict, deque
from types import FrameType, MemberDescriptorType, ModuleType
from typing import Any, Literal, NamedTuple

import _grantfence as native

CONTAINERS = (dict, list, set, deque, bytearray)
KEYS = (str, int, bytes, tuple, type(None))
MUTATORS = {"add", "append", "appendleft", "extend", "extendleft", "insert", "setdefault", "update"}
MUTATORS |= {"clear", "discard", "pop", "popitem", "popleft", "remove"}
MUTATORS |= {"difference_update", "intersection_update", "move_to_end", "reverse", "sort"}
KEYED = frozenset(("get", "pop", "setdefault"))
MISSING: Any = object()

Use = Literal["load", "store", "mutate"]


class Item(NamedTuple):
    key: Path | ast.Constant | None  # None: it cannot be known without running code


class Path(NamedTuple):
    """`name`, then attributes and items."""

    name: str
    links: tuple[str | Item, ...] = ()

    def then(self, link: str | Item) -> Path:
        return Path(self.name, (*self.links, link))


def path_of(node: ast.AST) -> Path | None:
    if isinstance(node, ast.Name):
        return Path(node.id)
    if isinstance(node, ast.Attribute | ast.Subscript) and (base := path_of(node.value)):
        return base.then(node.attr if isinstance(node, ast.Attribute) else item_of(node.slice))
    return None


def item_of(key: ast.AST) -> Item:
    return Item(key if isinstance(key, ast.Constant) else path_of(key))


class Source(ast.NodeVisitor):
    """One file's lines: the function that each is in, and the paths that it uses."""

    def __init__(self, tree: ast.AST) -> None:
        self.functions: dict[int, str] = {}
        self.uses: dict[int, list[tuple[Path, Use]]] = defaultdict(list)
        self.nonlocals: set[str] = set()
        self.visit(tree)
        for uses in self.uses.values():
            uses.sort(key=lambda use: use[1] != "load")

    def visit_FunctionDef(self, node: ast.FunctionDef | ast.AsyncFunctionDef) -> None:
        lines = range(node.body[0].lineno, (node.end_lineno or 0) + 1)
        self.functions.update(dict.fromkeys(lines, node.name))
        for statement in node.body:
            self.visit(statement)

    visit_AsyncFunctionDef = visit_FunctionDef

    def visit_Nonlocal(self, node: ast.Nonlocal) -> None:
        self.nonlocals.update(node.names)

    def _add(self, node: Any, path: Path, use: Use) -> None:
        self.uses[node.lineno].append((path, use))
        while isinstance(node, ast.Attribute | ast.Subscript):
            if isinstance(node, ast.Subscript):
                self.visit(node.slice)
            node = node.value

    def visit_Name(self, node: ast.Name | ast.Attribute | ast.Subscript) -> None:
        if path := path_of(node):
            self._add(node, path, "load" if isinstance(node.ctx, ast.Load) else "store")
        else:
            self.generic_visit(node)

    visit_Attribute = visit_Subscript = visit_Name

    def visit_AugAssign(self, node: ast.AugAssign) -> None:
        if path := path_of(node.target):
            self.uses[node.lineno] += [(path, "load"), (path, "mutate")]
        self.generic_visit(node)

    def visit_Compare(self, node: ast.Compare) -> None:
        path = isinstance(node.ops[0], ast.In | ast.NotIn) and path_of(node.comparators[0])
        if not path:
            self.generic_visit(node)
            return
        self._add(node.comparators[0], path.then(item_of(node.left)), "load")
        for rest in (node.left, *node.comparators[1:]):
            self.visit(rest)

    def visit_Call(self, node: ast.Call) -> None:
        method = node.func
        match node:
            case ast.Call(
                ast.Name("getattr" | "hasattr" | "setattr" | "delattr" as verb),
                [owner, ast.Constant(str(name)), *_],
            ) if path := path_of(owner):
                use: Use = "load" if verb in ("getattr", "hasattr") else "store"
                self.uses[node.lineno].append((path.then(name), use))
        if not isinstance(method, ast.Attribute) or not (path := path_of(method.value)):
            self.generic_visit(node)
            return
        if method.attr in KEYED and node.args:
            path = path.then(item_of(node.args[0]))
            self._add(method, path, "load")
            if method.attr in MUTATORS:
                self._add(method, path, "store")
        elif method.attr in MUTATORS:
            self._add(method, path, "mutate")
        else:
            self._add(method, path.then(method.attr), "load")
        for argument in (*node.args, *node.keywords):
            self.visit(argument)


class Shower(reprlib.Repr):
    """Shows plain data, and runs no __repr__ of the target's."""

    def __init__(self) -> None:
        super().__init__()
        self.maxlevel, self.maxstring = 2, 100
        self.maxtuple = self.maxlist = self.maxset = self.maxfrozenset = self.maxdict = 64

    def repr_instance(self, x: object, level: int) -> str:
        return repr(x) if x is None or type(x) is bool else "?"


def attribute_of(owner: Any, name: str) -> tuple[object, Any]:
    """What holds the attribute, and its value if that can be had without running code."""
    kind = type(owner)
    try:
        base: Any = threading.local if issubclass(kind, threading.local) else object
        own = None if issubclass(kind, type) else base.__getattribute__(owner, "__dict__")
    except AttributeError:
        own = None
    if type(own) is dict and name in own:
        return own, own[name]
    for holder in (owner if issubclass(kind, type) else kind).__mro__:
        value = vars(holder).get(name, MISSING)
        if type(value) is MemberDescriptorType and not issubclass(kind, type):
            return owner, getattr(owner, name, MISSING)
        if value is not MISSING:
            return holder, value
    return owner if own is None else own, MISSING


class AccessTracer:
    """Reports the accesses of one run."""

    def __init__(self, *, values: bool) -> None:
        self._show = Shower().repr if values else None
        self._kept: dict[int, object] = {}  # so that no two objects of the run share an id

    def note_line(self, source: Source, frame: FrameType, line: int, site: int) -> None:
        if uses := source.uses.get(line):
            scope = frame.f_locals
            for path, use in uses:
                self._follow(_Line(source, frame, scope, site), path, use)

    def _touch(self, line: _Line, slot: _Slot, value: object, *, writes: bool) -> None:
        self._kept[id(slot.holder)] = slot.holder
        shown = None
        if self._show and not writes:
            shown = self._show(value)[:2000].encode(errors="replace").decode()
        key = hash((id(slot.holder), slot.attribute))
        native.touch(line.site, writes, key, slot.part, slot.name, shown)

    def _follow(self, line: _Line, path: Path, use: Use | None) -> Any:
        """Returns what the path leads to. With no `use`, reports nothing."""
        slot, value = line.look_up(path.name)
        name = path.name
        for index, link in enumerate(path.links):
            if use and slot and type(value) is not ModuleType:
                self._touch(line, slot, value, writes=False)
            if isinstance(link, str) and issubclass(type(value), CONTAINERS):
                link = Item(None)  # any other method may read all of it
            stores = use == "store" and index == len(path.links) - 1
            slot, value = self._take(line, value, link, name, stores=stores)
            name = slot.name if slot else name
        if use and slot:
            self._touch(line, slot, value, writes=use == "store")
        if use and use != "store" and issubclass(type(value), CONTAINERS):
            self._touch(line, _Slot(value, "", None, name), value, writes=use == "mutate")
        return value

    def _take(
        self, line: _Line, owner: Any, link: str | Item, name: str, *, stores: bool
    ) -> tuple[_Slot | None, Any]:
        kind = type(owner)
        if owner is MISSING or kind in KEYS:
            return None, MISSING
        if isinstance(link, str):
            holder, value = attribute_of(owner, link)
            if stores and isinstance(holder, type):  # The class's value is only shadowed.
                holder = owner if issubclass(kind, type) else attribute_of(owner, "")[0]
            if issubclass(kind, type):
                name = owner.__name__
            elif not issubclass(kind, threading.local):
                name = "" if kind is ModuleType else kind.__name__
            return _Slot(holder, link, 0, f"{name}.{link}".lstrip(".")), value
        if not issubclass(kind, CONTAINERS):
            return None, MISSING
        key = link.key.value if isinstance(link.key, ast.Constant) else MISSING
        if isinstance(link.key, Path):
            key = self._follow(line, link.key, None)
        if not issubclass(kind, dict) or type(key) not in (str, int, bytes):
            return _Slot(owner, "", None, name), MISSING
        return _Slot(owner, "", hash(key), name), dict.get(owner, key, MISSING)


class _Slot(NamedTuple):
    holder: object
    attribute: str
    part: int | None  # of a container: a key's hash, or None for all of it
    name: str


class _Line(NamedTuple):
    source: Source
    frame: FrameType
    scope: Any
    site: int

    def look_up(self, name: str) -> tuple[_Slot | None, Any]:
        """A local variable has no slot: nobody shares it."""
        code = self.frame.f_code
        if name in code.co_freevars and name in self.source.nonlocals:
            return _Slot(self.source, name, 0, name), self.scope.get(name, MISSING)
        if name in code.co_varnames or name in code.co_cellvars or name in code.co_freevars:
            return None, self.scope.get(name, MISSING)
        space = self.frame.f_globals
        if name not in space and name in self.frame.f_builtins:
            return None, MISSING
        return _Slot(space, name, 0, name), space.get(name, MISSING)
