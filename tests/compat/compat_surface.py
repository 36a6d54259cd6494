"""Describes reports and modules in the form in which frozen/ describes the release's.

As a program, it prints the public names of the Python modules in the folder that it is given.
"""

import importlib
import inspect
import json
import sys
import typing

FINDING_LISTS = ("findings", "known", "older", "fixed", "unconfirmed")
TYPES = {
    bool: "boolean",
    int: "integer",
    float: "number",
    str: "string",
    list: "array",
    dict: "object",
    type(None): "null",
}


def fields(value, path):
    """Yields "PATH: TYPE" for a JSON value and for all that it holds."""
    yield f"{path}: {TYPES[type(value)]}"
    if isinstance(value, dict):
        for key, member in value.items():
            yield from fields(member, f"{path}.{key}")
    elif isinstance(value, list):
        for item in value:
            yield from fields(item, f"{path}[]")


def report_fields(name, report):
    """A finding has one form, whichever list it is in."""
    found = set(fields(report | {key: [] for key in FINDING_LISTS if key in report}, name))
    for key in FINDING_LISTS:
        for finding in report.get(key, ()):
            found.update(fields(finding, "finding"))
    return found


def parameters(function):
    """Such as ["a", "b=", "*", "c=", "**more"], where = marks a default."""
    words = []
    for parameter in inspect.signature(function).parameters.values():
        if parameter.kind is parameter.KEYWORD_ONLY and not any(w[0] == "*" for w in words):
            words.append("*")
        stars = {parameter.VAR_POSITIONAL: "*", parameter.VAR_KEYWORD: "**"}.get(parameter.kind, "")
        words.append(stars + parameter.name + "=" * (parameter.default is not parameter.empty))
    return words


def names(name, value):
    """Yields each name with its parameters, or with None if it takes none."""
    if typing.get_origin(value) is typing.Literal:
        yield from ((f"{name}[{word}]", None) for word in typing.get_args(value))
    is_class = type(value) is type and not issubclass(value, Exception)
    yield name, parameters(value) if is_class or inspect.isfunction(value) else None
    if is_class:
        own = [base for base in value.__mro__ if base.__module__ != "builtins"]
        for member in {m for base in own for m in [*vars(base), *inspect.get_annotations(base)]}:
            if not member.startswith("_"):
                found = getattr(value, member, None)
                yield f"{name}.{member}", parameters(found) if inspect.isfunction(found) else None


if __name__ == "__main__":
    sys.path.insert(0, sys.argv[1])
    surface = {}
    for module in ("grantfence", "grantfence_async", "grantfence_stage"):
        for name, value in vars(importlib.import_module(module)).items():
            is_own = getattr(value, "__module__", "").startswith("grantfence")
            if not name.startswith("_") and (is_own or typing.get_origin(value)):
                surface.update(names(f"{module}.{name}", value))
    json.dump(surface, sys.stdout)
