"""Records what each line of a watched file compares, just before the line runs."""

from __future__ import annotations

import ast
import re
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from enum import Enum
from functools import partial
from itertools import chain, islice
from types import FrameType
from typing import Any

import _grantfence as native
from _grantfence_access import MISSING
from _grantfence_operands import COLLECTIONS, KEYS, MAPPINGS, TEXTS, Reader, reader, samples_of

WHOLE, PART, KEY = range(3)  # as in comparison.h
OPERAND_MAX, MEMBERS_MAX, STATES, FIRST_RUNS = 64, 12, 16, 12
SEARCHES = {"startswith", "endswith", "removeprefix", "removesuffix", "partition", "rpartition"}
SEARCHES |= {"split", "rsplit", "find", "rfind", "index", "rindex", "count", "replace"}
SEARCHES |= {"strip", "lstrip", "rstrip"}

# Each takes the site, and the values of the nodes that it is listed with.
Test = tuple[Callable[..., None], tuple[ast.AST, ...]]


def _texts(site: int, kind: int, found: Any, wanted: Any, fixed: bool = True) -> None:
    if type(wanted) in TEXTS and (found is MISSING or type(found) in TEXTS):
        pair = [b"" if text is MISSING else text[:OPERAND_MAX] for text in (found, wanted)]
        pair = [text.encode(errors="replace") if type(text) is str else text for text in pair]
        native.compared_texts(site, kind, *pair, fixed or found is MISSING)


def equality(site: int, found: Any, wanted: Any) -> None:
    if found is MISSING or wanted is MISSING:
        _texts(site, WHOLE, MISSING, wanted if found is MISSING else found)
    elif type(found) is int and type(wanted) is int:
        native.compared_numbers(site, found, wanted, False)
    elif type(found) in (tuple, list) and type(wanted) in (tuple, list):
        for pair in islice(zip(found, wanted, strict=False), MEMBERS_MAX):
            _texts(site, WHOLE, *pair, False)
    elif issubclass(type(found), Enum):
        state = zlib.crc32(str(vars(found).get("_name_")).encode()) % STATES
        native.compared_numbers(site, state, 0, True)
    else:
        _texts(site, WHOLE, found, wanted, False)


def against_constant(site: int, found: Any, wanted: Any) -> None:
    if type(wanted) is int and (type(found) is int or found is MISSING):
        native.compared_numbers(site, 0 if found is MISSING else found, wanted, True)
    elif type(wanted) in TEXTS:
        _texts(site, WHOLE, found, wanted)
    else:
        equality(site, found, wanted)


def member(site: int, owner: Any, key: Any) -> None:
    """The code names the key, so it is the mapping that may come from a request."""
    if type(owner) in MAPPINGS and type(key) in TEXTS and not dict.__contains__(owner, key):
        _texts(site, KEY, next(iter(owner), ""), key)


def lookup(site: int, owner: Any, key: Any) -> None:
    member(site, owner, key)
    if type(owner) in MAPPINGS and type(key) in TEXTS and not dict.__contains__(owner, key):
        membership(site, key, list(islice(owner, MEMBERS_MAX)))


def keyed(site: int, owner: Any, key: Any) -> None:
    """Only to show when two keys are the same. The top bit keeps it from reading as text."""
    if type(owner) in MAPPINGS and type(key) in KEYS:
        native.compared_numbers(site, zlib.crc32(ascii(key).encode()) | 1 << 31, 0, False)


def membership(site: int, item: Any, owner: Any) -> None:
    if type(owner) in MAPPINGS:
        lookup(site, owner, item)
    elif type(owner) in COLLECTIONS:
        for member in islice(owner, MEMBERS_MAX):
            against_constant(site, item, member)
    elif type(owner) in TEXTS or owner is MISSING:
        _texts(site, PART, owner, item)


def among_letters(site: int, item: Any, letters: str) -> None:
    membership(site, item, list(letters))


def search(site: int, text: Any, wanted: Any) -> None:
    for part in islice(wanted, MEMBERS_MAX) if type(wanted) in (tuple, list) else [wanted]:
        _texts(site, PART, text, part)


def digits(site: int, text: Any) -> None:
    if text is not MISSING:
        _texts(site, WHOLE, text, "1")


def matching(site: int, pattern: Any, text: Any) -> None:
    pattern = pattern.pattern if type(pattern) is re.Pattern else pattern
    for sample in sorted(samples_of(pattern)) if type(pattern) in TEXTS else ():
        _texts(site, WHOLE, text, sample)


# The others want the same on every run of their line, and cost far more.
OF_EVERY_RUN = {equality, against_constant, keyed}


def _is_constant(node: ast.AST) -> bool:
    name = node.attr if isinstance(node, ast.Attribute) else getattr(node, "id", "")
    return isinstance(node, ast.Constant) or name.isupper()


def _lookups(owner: ast.expr, key: ast.expr) -> list[Test]:
    tests = [member] if isinstance(key, ast.Constant) else [lookup, keyed]
    return [(test, (owner, key)) for test in tests]


def _comparison(left: ast.expr, operator: ast.cmpop, right: ast.expr) -> list[Test]:
    if not isinstance(operator, ast.In | ast.NotIn):
        pair = (right, left) if _is_constant(left) else (left, right)
        return [(against_constant if _is_constant(pair[1]) else equality, pair)]
    if isinstance(right, ast.Constant) and isinstance(right.value, str):
        return [(among_letters, (left, right))]
    return [(membership, (left, right)), (keyed, (right, left))]


def _cases(subject: ast.expr, patterns: Iterable[ast.pattern]) -> Iterator[Test]:
    for pattern in patterns:
        for node in ast.walk(pattern):
            if isinstance(node, ast.MatchValue):
                yield against_constant, (subject if node is pattern else pattern, node.value)
            elif isinstance(node, ast.MatchMapping):
                yield from ((member, (subject, key)) for key in node.keys)


def _tests(node: ast.AST) -> Iterator[Test]:
    match node:
        case ast.Compare(ops=[ast.Is() | ast.IsNot()], comparators=[ast.Constant()]):
            pass
        case ast.Compare(first, operators, others):
            yield from chain(*map(_comparison, [first, *others], operators, others))
        case ast.Match(subject, cases):
            yield from _cases(subject, (case.pattern for case in cases))
        case ast.BinOp(left, ast.Mod() | ast.BitAnd(), right) if _is_constant(right):
            yield against_constant, (left, right)
        case ast.Subscript(owner, key, ast.Load()):
            yield from _lookups(owner, key)
        case ast.Call(ast.Attribute(owner, "get" | "pop"), [key, *_]):
            yield from _lookups(owner, key)
        case ast.Call(
            ast.Attribute(ast.Name("re"), "match" | "fullmatch" | "search" | "split"),
            [pattern, text, *_],
        ):
            yield matching, (pattern, text)
        case ast.Call(ast.Attribute(ast.Name("re"), "sub"), [pattern, _, text, *_]):
            yield matching, (pattern, text)
        case ast.Call(ast.Attribute(pattern, "match" | "fullmatch" | "search" | "sub"), [*_, text]):
            yield matching, (pattern, text)
        case ast.Call(ast.Attribute(text, name), [wanted, *_]) if name in SEARCHES:
            yield search, (text, wanted)
        case ast.Call(ast.Attribute(text, "isdigit" | "isdecimal" | "isnumeric")) | ast.Call(
            ast.Name("int"), [text]
        ):
            yield digits, (text,)


def _probe(
    tests: list[tuple[Callable[..., None], list[Reader]]], line: int, frame: FrameType, runs: int
) -> None:
    scope = frame.f_locals, frame.f_globals
    try:
        for index, (test, operands) in enumerate(tests):
            if runs <= FIRST_RUNS or test in OF_EVERY_RUN:
                test(line << 4 | index & 15, *[operand(scope) for operand in operands])
    finally:
        _ = frame.f_locals  # Or sys.settrace would write back what shared cells held before.


def set_probes(spelling: str, tree: ast.AST) -> None:
    """Gives each line of that file that compares something its probe."""
    lines = defaultdict(list)
    for node in ast.walk(tree):
        for test, operands in _tests(node):
            lines[vars(node)["lineno"]].append((test, [reader(operand) for operand in operands]))
    for line, tests in lines.items():
        native.set_probe(spelling, line, partial(_probe, tests))
