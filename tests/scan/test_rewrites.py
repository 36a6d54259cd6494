"""A fault is still found when its code is rewritten by machine to do the same."""

import ast
import itertools

import pytest
from scan_cases import FAULTY, scan

MOST_LOST = 0.03
EXITS = (ast.Return, ast.Raise, ast.Continue, ast.Break)


def negate(test):
    is_negated = isinstance(test, ast.UnaryOp) and isinstance(test.op, ast.Not)
    return test.operand if is_negated else ast.UnaryOp(ast.Not(), test)


def assign(name, value):
    return ast.Assign([ast.Name(name, ast.Store())], value, lineno=0)


# Each takes a statement, those after it in its block, and a new name. It gives what stands for the
# statement, or None, and may empty the rest.


def condition_in_a_variable(node, rest, name):
    if isinstance(node, ast.If):
        return [assign(name, node.test), ast.If(ast.Name(name), node.body, node.orelse)]


def result_in_a_variable(node, rest, name):
    if isinstance(node, ast.Return) and node.value:
        return [assign(name, node.value), ast.Return(ast.Name(name))]


def value_in_a_variable(node, rest, name):
    if isinstance(node, ast.Assign):
        return [assign(name, node.value), ast.Assign(node.targets, ast.Name(name), lineno=0)]


def argument_in_a_variable(node, rest, name):
    call = node.value if isinstance(node, (ast.Expr, ast.Assign, ast.Return)) else None
    if isinstance(call, ast.Call) and call.args and not isinstance(call.args[0], ast.Starred):
        first, call.args[0] = call.args[0], ast.Name(name)
        return [assign(name, first), node]


def branches_swapped(node, rest, name):
    if isinstance(node, ast.If):
        return [ast.If(negate(node.test), node.orelse or [ast.Pass()], node.body)]


def early_exit_as_else(node, rest, name):
    if isinstance(node, ast.If) and isinstance(node.body[-1], EXITS) and rest and not node.orelse:
        node.orelse, rest[:] = rest[:], []
        return [node]


def early_exit_last(node, rest, name):
    if early_exit_as_else(node, rest, name):
        return branches_swapped(node, rest, name)


def conjunction_nested(node, rest, name):
    test = node.test if isinstance(node, ast.If) and not node.orelse else None
    if isinstance(test, ast.BoolOp) and isinstance(test.op, ast.And):
        for part in reversed(test.values):
            node.body = [ast.If(part, node.body, [])]
        return node.body


def de_morgan(node, rest, name):
    if isinstance(node, ast.If) and isinstance(node.test, ast.BoolOp):
        other = ast.Or() if isinstance(node.test.op, ast.And) else ast.And()
        node.test = negate(ast.BoolOp(other, [negate(part) for part in node.test.values]))
        return [node]


def choice_as_statement(node, rest, name):
    if isinstance(node, (ast.Assign, ast.Return)) and isinstance(node.value, ast.IfExp):
        choice, node.value = node.value, ast.Name(name)
        return [
            ast.If(choice.test, [assign(name, choice.body)], [assign(name, choice.orelse)]),
            node,
        ]


def comprehension_as_loop(node, rest, name):
    if isinstance(node, (ast.Assign, ast.Return)) and isinstance(node.value, ast.ListComp):
        made, node.value = node.value, ast.Name(name)
        body = [ast.Expr(ast.Call(ast.Attribute(ast.Name(name), "append"), [made.elt], []))]
        for loop in reversed(made.generators):
            for test in reversed(loop.ifs):
                body = [ast.If(test, body, [])]
            body = [ast.For(loop.target, loop.iter, body, [], lineno=0)]
        return [assign(name, ast.List([])), *body, node]


REWRITES = [
    condition_in_a_variable,
    result_in_a_variable,
    value_in_a_variable,
    argument_in_a_variable,
    branches_swapped,
    early_exit_as_else,
    early_exit_last,
    conjunction_nested,
    de_morgan,
    choice_as_statement,
    comprehension_as_loop,
]


def rewritten(source, rewrite):
    """The source with every statement of every function rewritten that can be."""
    tree, names = ast.parse(source), (f"v{number}" for number in itertools.count())
    functions = [
        n for n in ast.walk(tree) if isinstance(n, (ast.FunctionDef, ast.AsyncFunctionDef))
    ]
    for node in dict.fromkeys(n for function in functions for n in ast.walk(function)):
        for field in ("body", "orelse", "finalbody"):
            rest, done = getattr(node, field, None), []
            while isinstance(rest, list) and rest:
                statement = rest.pop(0)
                done += rewrite(statement, rest, next(names)) or [statement]
            if done:
                rest[:] = done
    return ast.unparse(tree) + "\n"


@pytest.mark.parametrize("rewrite", REWRITES)
def test_a_rewrite_loses_few_of_the_faults_that_it_changes(grantfence, rewrite):
    changed, lost = 0, []
    for case in FAULTY:
        sources = case.sources("!-")
        if "(missed)" in case.limits or not all(path.endswith(".py") for path in sources):
            continue
        after = {path: rewritten(text, rewrite) for path, text in sources.items()}
        if any(after[path] != ast.unparse(ast.parse(sources[path])) + "\n" for path in sources):
            changed += 1
            if case.rule not in [each["rule"] for each in scan(grantfence, after, "--all")]:
                lost.append(f"{case.rule}/{case.name}")
    print(f"{rewrite.__name__}: {len(lost)} lost of {changed}")
    assert changed >= 5 and len(lost) <= MOST_LOST * changed, " ".join(lost)
