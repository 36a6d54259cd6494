"""Mutants of a source file: a condition negated or dropped, a bound moved, a statement dropped.

Python is read by its own parser, and C by clang's.
"""

import ast
import hashlib
import json
import re
import subprocess
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

BOUNDS = {"<": "<=", "<=": "<", ">": ">=", ">=": ">"}
ORDERS = {ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">="}
DROPPED = (ast.Expr, ast.Assign, ast.AugAssign, ast.Delete, ast.Raise, ast.Break, ast.Continue)
C_DROPPED = ("CallExpr", "BinaryOperator", "CompoundAssignOperator", "UnaryOperator")
C_CONDITIONS = {"IfStmt": 0, "WhileStmt": 0, "ConditionalOperator": 0, "ForStmt": 2}
C_BODIES = {"CompoundStmt": 0, "IfStmt": 1, "WhileStmt": 1, "ForStmt": 4}

Span = tuple[int, int]  # in bytes
Edit = tuple[str, Span, str]  # its kind, and what replaces the span; {} is the span's own text


class Mutant(NamedTuple):
    id: str  # it outlasts edits to other lines
    file: str
    function: str
    line: int
    kind: str
    old: str  # the lines that change
    new: str
    source: bytes


def python_edits(node: ast.AST, source: bytes, starts: list[int]) -> Iterator[Edit]:
    def span(part: Any) -> Span:
        return starts[part.lineno] + part.col_offset, starts[part.end_lineno] + part.end_col_offset

    tests = node.ifs if isinstance(node, ast.comprehension) else []
    if isinstance(node, ast.If | ast.IfExp):
        tests = [node.test]
    for test in tests:
        yield from (("drop condition", span(test), value) for value in ("True", "False"))
    if isinstance(node, ast.BoolOp):
        neutral = str(isinstance(node.op, ast.And))
        yield from (("drop condition", span(value), neutral) for value in node.values)
        tests = node.values
    if isinstance(node, ast.Compare):
        tests = [node]
        for left, order, right in zip([node.left, *node.comparators], node.ops, node.comparators):  # noqa: B905
            if sign := ORDERS.get(type(order)):
                at = source.index(sign.encode(), span(left)[1], span(right)[0])
                yield "move bound", (at, at + len(sign)), BOUNDS[sign]
    yield from (("negate", span(test), "(not ({}))") for test in tests)
    if isinstance(node, DROPPED) and not (
        isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    ):
        yield "drop statement", span(node), "pass"


def python_functions(source: bytes) -> Iterator[tuple[str, Edit]]:
    starts = [0, 0, *(found.end() for found in re.finditer(b"\n", source))]
    for top in ast.parse(source).body:
        for function in top.body if isinstance(top, ast.ClassDef) else [top]:
            if isinstance(function, ast.FunctionDef | ast.AsyncFunctionDef):
                for node in ast.walk(function):
                    yield from ((function.name, e) for e in python_edits(node, source, starts))


def c_span(node: Any, source: bytes) -> Span:
    """A macro counts as its name and its arguments."""
    first, last = (place.get("expansionLoc", place) for place in node["range"].values())
    end = last["offset"] + last["tokLen"]
    if "expansionLoc" in node["range"]["end"] and source[end : end + 1] == b"(":
        start, end = end, source.index(b")", end) + 1
        while source.count(b"(", start, end) > source.count(b")", start, end):
            end = source.index(b")", end) + 1
    return first["offset"], end


def c_edits(node: Any, source: bytes) -> Iterator[Edit]:
    kind, parts, sign = node.get("kind"), node.get("inner", []), node.get("opcode")
    ends = [end.get("expansionLoc", {}).get("offset") for end in node.get("range", {}).values()]
    if not ends or (ends[0] is not None and ends[0] == ends[1]):  # all within one macro
        return
    tests = [test for test in parts[C_CONDITIONS.get(kind, len(parts)) :][:1] if test]
    if kind in ("IfStmt", "ConditionalOperator"):
        yield from (("drop condition", c_span(parts[0], source), value) for value in "10")
    if sign in ("&&", "||"):
        tests = [part for part in parts if part.get("opcode") != sign]
        yield from (("drop condition", c_span(t, source), "01"[sign == "&&"]) for t in tests)
    if sign in ("==", "!=", *BOUNDS):
        tests = [node]
    if sign in BOUNDS:
        at = source.index(sign.encode(), c_span(parts[0], source)[1])
        yield "move bound", (at, at + len(sign)), BOUNDS[sign]
    yield from (("negate", c_span(test, source), "!({})") for test in tests)
    for statement in parts[C_BODIES.get(kind, len(parts)) :]:
        if statement.get("kind") in (*C_DROPPED, "BreakStmt", "ContinueStmt"):
            yield "drop statement", c_span(statement, source), "(void)0"
    for part in parts:
        yield from c_edits(part, source)


def c_functions(path: Path, flags: list[str]) -> Iterator[tuple[str, Edit]]:
    words = ["clang", "-fsyntax-only", "-Xclang", "-ast-dump=json", *flags, str(path)]
    tree = json.loads(subprocess.run(words, check=True, stdout=subprocess.PIPE).stdout)
    for top in tree["inner"]:
        place = top["loc"].get("expansionLoc", top["loc"])
        if top["kind"] == "FunctionDecl" and "includedFrom" not in place:
            for body in top.get("inner", []):
                if body["kind"] == "CompoundStmt":
                    yield from ((top["name"], edit) for edit in c_edits(body, path.read_bytes()))


def mutants_of(root: Path, file: str, c_flags: list[str]) -> list[Mutant]:
    source = (root / file).read_bytes()
    edits = python_functions(source) if file.endswith(".py") else c_functions(root / file, c_flags)
    mutants = []
    seen: Counter[str] = Counter()
    for function, (kind, (start, end), form) in sorted(set(edits), key=lambda e: (e[1][1], e[1])):
        text = form.encode().replace(b"{}", source[start:end])
        first, last = source.rfind(b"\n", 0, start) + 1, source.index(b"\n", end)
        old, new = (
            source[first:last].decode(),
            (source[first:start] + text + source[end:last]).decode(),
        )
        key = f"{file} {function} {old.split()} {new.split()}"
        seen[key] += 1
        name = hashlib.sha256(f"{key} {seen[key]}".encode()).hexdigest()[:8]
        line, whole = source.count(b"\n", 0, start) + 1, source[:start] + text + source[end:]
        if old != new:
            mutants.append(Mutant(name, file, function, line, kind, old, new, whole))
    return mutants
