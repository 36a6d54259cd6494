"""The value that an expression is about to have, where that can be had without running any of the
target's code. MISSING stands for any other.
"""

from __future__ import annotations

import ast
import re
from collections import OrderedDict, defaultdict, deque
from collections.abc import Callable
from functools import cache
from typing import Any

from _grantfence_access import MISSING, attribute_of

Scope = tuple[Any, dict[str, Any]]  # a frame's locals and globals
Reader = Callable[[Scope], Any]

TEXTS = (str, bytes)
MAPPINGS = (dict, defaultdict, OrderedDict)
COLLECTIONS = (tuple, list, set, frozenset, deque, *MAPPINGS)
KEYS = (*TEXTS, int)
FUNCTIONS: dict[str, Callable[[Any], Any]] = {"len": len, "str": str, "int": int, "ord": ord}
LONGEST = 4096


def _name(name: str) -> Reader:
    return lambda scope: scope[0][name] if name in scope[0] else scope[1].get(name, MISSING)


def _item(owner: Any, key: Any) -> Any:
    if type(owner) in MAPPINGS and type(key) in KEYS:
        return dict.get(owner, key, MISSING)
    if type(owner) in (*TEXTS, list, tuple) and type(key) is int:
        return owner[key] if -len(owner) <= key < len(owner) else MISSING
    return owner[key] if type(owner) in (*TEXTS, list, tuple) and type(key) is slice else MISSING


def _slice(*parts: Any) -> Any:
    return slice(*parts) if all(part is None or type(part) is int for part in parts) else MISSING


def _method(owner: Any, name: str, arguments: list[Any]) -> Any:
    if type(owner) in MAPPINGS and name == "get" and arguments:
        value = _item(owner, arguments[0])
        return [*arguments, None][1] if value is MISSING else value
    if (type(owner) is re.Match and name == "group") or (
        type(owner) in TEXTS and len(owner) < LONGEST
    ):
        return _call(getattr(owner, name, None), arguments)
    return MISSING


def _call(function: Any, arguments: list[Any]) -> Any:
    if not all(
        type(item) in KEYS or (function is len and type(item) in COLLECTIONS) for item in arguments
    ):
        return MISSING
    try:
        return function(*arguments)
    except (TypeError, ValueError, LookupError):
        return MISSING


def reader(node: ast.AST | None) -> Reader:
    match node:
        case None:
            return lambda _: None
        case ast.Constant(value):
            return lambda _: value
        case ast.UnaryOp(ast.USub(), ast.Constant(int(number))):
            return lambda _: -number
        case ast.Name(name):
            return _name(name)
        case ast.NamedExpr(value=inner):
            return reader(inner)
        case ast.BoolOp(ast.Or(), [first, *_]):
            return reader(first)
        case ast.Attribute(inner, name):
            owner = reader(inner)
            return lambda scope: attribute_of(owner(scope), name)[1]
        case ast.Subscript(inner, index):
            owner, key = reader(inner), reader(index)
            return lambda scope: _item(owner(scope), key(scope))
        case ast.Slice(lower, upper, step):
            parts = [reader(lower), reader(upper), reader(step)]
            return lambda scope: _slice(*[part(scope) for part in parts])
        case ast.Tuple(items) | ast.List(items) | ast.Set(items):
            parts = [reader(item) for item in items]
            return lambda scope: [part(scope) for part in parts]
        case ast.Call(ast.Name(name), [argument]) if name in FUNCTIONS:
            owner = reader(argument)
            return lambda scope: _call(FUNCTIONS[name], [owner(scope)])
        case ast.Call(ast.Attribute(inner, name), arguments):
            owner, parts = reader(inner), [reader(item) for item in arguments]
            return lambda scope: _method(owner(scope), name, [part(scope) for part in parts])
    return lambda _: MISSING


# The parser of regular expressions is private, and has moved.
PARSER: Any = getattr(re, "_parser", None) or vars(re)["sre_parse"]
ANY_TEXT = "\x01"


def _sample(items: Any, choice: int) -> str:
    text = ""
    for code, value in items:
        if code.name == "LITERAL":
            text += chr(value)
        elif code.name in ("MAX_REPEAT", "MIN_REPEAT", "POSSESSIVE_REPEAT"):
            inner = _sample(value[2], choice)
            text += (
                ANY_TEXT if inner == "a" and value[1] > 16 else inner * min(max(value[0], 1), 64)
            )
        elif code.name == "SUBPATTERN":
            text += _sample(value[-1], choice)
        elif code.name == "BRANCH":
            text += _sample(value[1][choice % len(value[1])], choice)
        elif code.name == "IN":
            text += _member(*value[0])
        elif code.name in ("ANY", "NOT_LITERAL"):
            text += "a"
    return text


def _member(code: Any, value: Any) -> str:
    if code.name in ("LITERAL", "RANGE"):
        return chr(value if code.name == "LITERAL" else value[0])
    return {"CATEGORY_DIGIT": "1", "CATEGORY_SPACE": " "}.get(str(value), "a")


@cache
def samples_of(pattern: str | bytes) -> set[str]:
    """Texts that the regular expression is likely to match. ANY_TEXT is where a name would fit."""
    return {_sample(PARSER.parse(pattern), choice) for choice in range(4)}
