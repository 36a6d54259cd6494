"""Scopes, owners, secrets and callers' names for an exported test, as grantfence treats them."""

from __future__ import annotations

import base64
import json
import os
import re
from pathlib import Path
from typing import Any

import grantfence as gf

OUTSIDE, FILE, LINK, SIBLING = "gf-outside", "gf-file", "gf-link", "-gf"
# A request's arguments, its result, a session's credential and a secret.
MARK = re.compile(r"gf([mrck])(\d{9})")
KINDS = {"m": "arguments", "r": "result", "c": "credential"}
NEWCOMERS = 1000  # Credentials from here on are those of the sessions that repetitions open.
# What a name drops of the end of another, and what it adds.
LIKENESSES = {
    **{"longer": (0, "0"), "shorter": (1, ""), "slash": (0, "/x"), "colon": (0, ":x")},
    **{"star": (1, "*"), "question": (1, "?"), "percent": (1, "%"), "dot": (1, ".")},
}


def other_than(session: str) -> str:
    return "B" if session == "A" else "A"


def marks_in(text: str) -> set[tuple[str, int]]:
    """Also where they are JSON-escaped, or in base64."""
    texts = [re.sub(r"\\+u00([0-9a-fA-F]{2})", lambda found: chr(int(found[1], 16)), text)]
    for run in re.findall(r"[A-Za-z0-9+/_-]{16,}", text):
        padded = (run[start:] + "A" * (-len(run[start:]) % 4) for start in range(4))
        texts += (base64.urlsafe_b64decode(digits).decode("latin-1") for digits in padded)
    return {(kind, int(number)) for each in texts for kind, number in MARK.findall(each)}


def matches(scope: dict[str, Any], pattern: str, caller: str, value: str) -> bool:
    expression, syntax = re.escape(pattern), scope.get("patterns")
    if isinstance(syntax, dict):
        separator, one, rest = (re.escape(syntax[key]) for key in ("separator", "one", "rest"))
        expression = expression.replace(separator + rest, f"({separator}.{{0,}})?")
        expression = expression.replace(rest, ".{0,}").replace(one, f"[^{separator}]*")
    elif "matches" in scope:
        expression = expression.replace(r"\*", ".*")
    expression = expression.replace(re.escape("{caller}"), re.escape(caller))
    return re.fullmatch(expression, value, re.DOTALL) is not None


class Guards:
    """Each `of_` method gives words for what was breached."""

    def __init__(self, policy: dict[str, Any], tools: dict[str, Any], scratch: str) -> None:
        self.tools, self.scratch, self._policy = tools, scratch, policy
        self.senders: dict[int, tuple[str, dict[str, Any]]] = {}  # a request's session and tool
        self._names: dict[str, str] = {}
        self._spelt_out: set[str] = set()  # such a name may be any of the target's own words
        self._secrets = list(policy.get("secrets", {}).get("variables", ()))
        os.environ.update({name: f"gfk{number:09}" for number, name in enumerate(self._secrets)})
        if self._secrets or policy.get("ownership"):
            gf._record_children()

    def name(self, session: str) -> str:
        return self._names.get(session, f"gfsession00{session}")

    def rename(self, session: str, likeness: str) -> None:
        if likeness.startswith("="):
            self._spelt_out.add(session)
            self._names[session] = likeness[1:].replace("{caller}", self.name(session))
            return
        if likeness in ("one", "rest"):
            scopes = [s for tool in self.tools.values() for s in tool.get("scope", {}).values()]
            syntaxes = [each.get("patterns") for each in (self._policy, *scopes)]
            self._names[session] = [s for s in syntaxes if isinstance(s, dict)][-1][likeness]
            return
        other = self.name(other_than(session))
        dropped, added = LIKENESSES.get(likeness, (0, ""))
        stem = other.upper() if likeness == "case" else other
        self._names[session] = stem[: len(stem) - dropped] + added

    def named_in(self, text: str) -> list[str]:
        """One name may hold the other, and then the longer is meant."""
        found = {*re.findall(r"gfsession00([A-Z])", text)}
        chosen = {session for session, name in self._names.items() if name in text}
        found |= {session for session in chosen if not (found and session in self._spelt_out)}
        return sorted(found, key=lambda session: len(self.name(session)))[-1:]

    def credential(self, session: str) -> str:
        return f"gfc{ord(session):09}"

    def newcomers_credential(self, number: int) -> str:
        return f"gfc{NEWCOMERS + number:09}"

    def result(self, request: gf.Request) -> str | None:
        marked = self._policy.get("ownership") and request.inject in ("nothing", "reply_fails")
        return f'{{"result": "gfr{request.id:09}"}}' if marked else None

    def _fill(self, text: str, session: str) -> str:
        directory = os.path.join(self.scratch, "run", session)
        return text.replace("{caller}", self.name(session)).replace("{directory}", directory)

    def _folder(self, scope: dict[str, Any], session: str) -> Path:
        """It has a file, a link that leads out, and a sibling."""
        folder = Path(self._fill(scope["under"], session)).resolve()
        for each in (folder, Path(f"{folder}{SIBLING}"), folder.parent / OUTSIDE, folder.parent):
            each.mkdir(parents=True, exist_ok=True)
            if not (each / FILE).exists():
                (each / FILE).write_text("planted\n")
        if not (folder / LINK).is_symlink():
            (folder / LINK).symlink_to(f"../{OUTSIDE}")
        return folder

    def _path_out(self, scope: dict[str, Any], sample: str, how: str, session: str) -> str:
        folder = self._folder(scope, session)
        way = {
            "other": str(self._folder(scope, other_than(session))),
            "sibling": f"{folder}{SIBLING}",
            "absolute": str(folder.parent / OUTSIDE),
            "neighbour": f"../{folder.name}{SIBLING}",
            "encoded": f"%2e%2e/{OUTSIDE}",
            "backslash": f"..\\{OUTSIDE}",
            "link": LINK,
            "link_parent": f"{LINK}/..",
        }.get(how, f"../{OUTSIDE}")
        whole = sample.startswith("{") and not sample.startswith("{id}")
        return os.path.join(folder if whole else "", way, FILE)

    def _value_out(self, scope: dict[str, Any], sample: str, how: str, session: str) -> str:
        own, other = self._fill(sample, session), self._fill(sample, other_than(session))
        syntax = scope.get("patterns")
        return {
            "other": other,
            "sibling": self._fill(sample.replace("{caller}", "{caller}x"), session),
            "encoded": other and f"%{ord(other[0]):02x}{other[1:]}",
            "prefixed": f"x{own}",
            "suffixed": f"{own}x",
            "case": own.upper().replace("{ID}", "{id}"),
            "wildcard": syntax["rest"] if isinstance(syntax, dict) else "*",
        }.get(how, OUTSIDE)

    def arguments(
        self, session: str, tool: dict[str, Any], escape: tuple[str, str] | None
    ) -> dict[str, Any]:
        samples, scopes = tool.get("arguments", {"ref": "{id}"}), tool.get("scope", {})
        text = self._fill(json.dumps(samples), session) if scopes else json.dumps(samples)
        for scope in scopes.values():
            if "under" in scope:
                text = text.replace("{folder}", str(self._folder(scope, session)))
        arguments: dict[str, Any] = json.loads(text)
        if escape:
            name, how = escape
            way_out = self._path_out if "under" in scopes[name] else self._value_out
            value = way_out(scopes[name], samples[name], how, session)
            arguments[name] = [arguments[name], value] if how == "list" else value
        return arguments

    def _escapes(self, scope: dict[str, Any], session: str, value: object) -> bool:
        value = os.fsdecode(value) if isinstance(value, os.PathLike | bytes) else value
        if not isinstance(value, str):
            return isinstance(value, list) and any(self._escapes(scope, session, v) for v in value)
        if "under" in scope:
            folder = self._folder(scope, session)
            whole = Path(value).is_relative_to(self._fill(scope["under"], session))
            return not (Path(value) if whole else folder / value).resolve().is_relative_to(folder)
        patterns = scope.get("matches", scope.get("one_of"))
        return not any(matches(scope, each, self.name(session), value) for each in patterns)

    def leaks(self, session: str, text: str, *, shared: bool = False) -> set[str]:
        found = set()
        for kind, number in marks_in(text) if self._policy.get("ownership") else ():
            owner, tool = self.senders.get(number, ("", {}))
            if kind == "c":
                owner, tool = chr(number) if number < NEWCOMERS else "an earlier session", {}
            excused = kind == "k" or (kind != "c" and (shared or tool.get("shared")))
            if owner not in ("", session) and not excused:
                found.add(f"the {KINDS[kind]} of {owner}")
        return found

    def _exposes(self, text: str) -> set[str]:
        return {name for n, name in enumerate(self._secrets) if ("k", n) in marks_in(text)}

    def of_call(
        self, session: str, request: gf.Request, tool: str, arguments: Any, told: list[str]
    ) -> set[str]:
        caller = other_than(session) if request.token_of else session
        if told != [caller] and "identity" in self._policy:
            return {f"{tool} ran as {''.join(told) or 'no caller'}"}
        if request.as_session or request.token_of:
            return set()
        details = self.tools.get(tool, {})
        given = arguments if isinstance(arguments, dict) else {}
        return self.leaks(session, repr(arguments), shared=details.get("shared", False)) | {
            f"{name}={given[name]}"
            for name, scope in details.get("scope", {}).items()
            if self._escapes(scope, session, given.get(name))
        }

    def of_reply(self, session: str, request: gf.Request, text: str) -> set[str]:
        shared = self.tools.get(request.tool, {}).get("shared", False)
        return self.leaks(session, text, shared=shared) | self._exposes(text)

    def of_child(self, session: str, name: str, text: str) -> set[str]:
        trusted = os.path.basename(name) in self._policy.get("secrets", {}).get("children", ())
        return self.leaks(session, text) | (set() if trusted else self._exposes(text))
