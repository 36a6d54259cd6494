"""Edits that put a fault into a copy of the Python gateway, as (file, correct, faulty)."""

EMPTY_GRANT = ("gateway/grants.py", "if names is None else", "if not names else")
PREFIX_MATCH = (
    "gateway/grants.py",
    "CEILING.intersection(names)",
    "frozenset(t for t in CEILING if t.startswith(tuple(n for n in names if n)))",
)
WIDE_HINT = ("gateway/grants.py", 'sorted(allowed)) or "none"', 'sorted(CEILING)) or "none"')
WIDENED = {"do": "execute", "grant": [], "transport": "socket", "requests": ["terminal"]}


def mend(grantfence, fault):
    grantfence.edit(fault[0], fault[2], fault[1])


def rules(findings):
    return sorted({finding["rule"] for finding in findings})
