"""What the Python peers read of a policy, with the defaults of docs/policy.md."""

import ast
import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

# What their judge can see broken. It knows nothing of scopes, owners, secrets or approval.
RULES = {
    *("grant-widened", "granted-refused", "advertised-ungranted", "session-bleed", "stale-grant"),
    *("delegation-leak", "budget-exceeded", "blocked-argument", "unauthenticated-dispatch"),
    *("request-replayed", "loop-stalled", "profile-bleed", "crash"),
}
WORD_LENGTH = 32


class Policy:
    def __init__(self, declared: dict[str, Any], *, resolves: bool) -> None:
        self.get = declared.get
        tools = declared.get("tools", [])
        self.details: dict[str, Any] = tools if isinstance(tools, dict) else {t: {} for t in tools}
        self.tools = list(self.details)
        self.ceiling = set(declared.get("ceiling", tools))
        self.groups: dict[str, list[str]] = declared.get("groups", {})
        usual = {"resolve": ["list"], "execute": ["list", *["session"] * resolves]}
        self.grants: dict[str, Any] = usual | declared.get("grants", {})
        self.transports: list[str] = declared.get("transports", ["direct"])
        self.token: str = declared.get("token", "none")
        self.budget: float = declared.get("budget", float("inf"))
        self.keys: dict[str, Any] = declared.get("settings", {}).get("keys", {})
        routes = declared.get("settings", {}).get("routes", ["scope"])
        self.routes: list[Any] = [route for route in routes if route != "unscoped"]
        self.limits: dict[str, Any] = declared.get("limits", {})
        letters, length = self.limits.get("name_bytes"), self.limits.get("name_length", "")
        self._name = re.compile(f"{f'[{letters}]' if letters else '.'}{{0,{length}}}", re.S)

    def can_name(self, name: str) -> bool:
        return name in self.details or bool(self._name.fullmatch(name))

    def listable(self, names: Iterable[str]) -> tuple[str, ...]:
        """Those that a grant may hold. Of patterns, the judge knows only a glob's star."""
        plain = {None: r"(?s).*", "glob": r"[\w*/.-]*"}.get(self.get("patterns"), r"\w+")
        odd = self.limits.get("odd_names", True)
        kept = [
            name
            for name in names
            if name in self.details or (odd and self.can_name(name) and re.fullmatch(plain, name))
        ]
        return tuple(kept[: self.limits.get("names")])

    def _named(self, names: Iterable[str]) -> set[str]:
        stars = [name for name in names if "*" in name and self.get("patterns")]
        return {*names, *(t for star in stars for t in self.tools if fnmatchcase(t, star))}

    def allows(self, grant: Any) -> set[str]:
        """By itself: a grant that falls back on the session's allows nothing."""
        if grant.kind == "groups":
            names = {tool for group in grant.names for tool in self.groups[group]}
            names -= {tool for group in grant.disabled for tool in self.groups[group]}
        elif grant.kind == "omitted" and self.get("omitted_grant") == "ceiling":
            names = self.ceiling
        else:
            names = self._named(grant.names) - self._named(grant.disabled)
        return names if self.get("ceiling") is None else names & self.ceiling

    def words(self, root: Path) -> list[str]:
        """A dictionary: the policy's words, and the short strings in the files that it watches."""
        trees = (ast.parse((root / name).read_text()) for name in self.get("watch", []))
        found = {
            node.value
            for tree in trees
            for node in ast.walk(tree)
            if isinstance(node, ast.Constant) and isinstance(node.value, str)
        }
        short = {word for word in found if len(word) <= WORD_LENGTH and " " not in word}
        return sorted({"", *self.get("words", []), *short} - set(self.tools))
