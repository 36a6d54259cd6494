"""Reads cases/RULE.txt, which holds small programs, each under `=== NAME`.

A line that starts with `-` is only in the faulty version, and one with `+` only in the fixed one.
`!` is like `-`, and marks where the finding must point; `~` marks such a line that is in both
versions. A case with no marks is correct code that resembles the fault. One with no `+` has no
fixed version. `>>> FILE` starts one file of a case that has several.

The scanner's known limits follow the name: `(note)` is reported only with --all, `(missed)` not at
all, and `(false alarm)` is correct code that is reported. A test fails when such a remark is no
longer true. The cases are model-written and model-labelled.
"""

from pathlib import Path
from typing import NamedTuple

MARKS = ("!", "~", "-", "+")


class Case(NamedTuple):
    rule: str
    name: str
    limits: str
    lines: list[str]

    def has(self, *marks):
        return any(line.startswith(marks) for line in self.lines)

    def files(self, marks):
        """By path, each file's lines that have no mark or one of `marks`."""
        files, path = {}, self.name
        for line in self.lines:
            if line.startswith(">>> "):
                path = f"{self.name}/{line.removeprefix('>>> ')}"
            elif not line.startswith(("!", "-", "+")) or line[0] in marks:
                files.setdefault(path, []).append(line)
        return files

    def sources(self, marks):
        return {
            path: "".join(line[line.startswith(MARKS) :] + "\n" for line in lines)
            for path, lines in self.files(marks).items()
        }


def read_cases():
    for path in sorted(Path(__file__).with_name("cases").glob("*.txt")):
        for section in ("\n" + path.read_text()).split("\n=== ")[1:]:
            heading, *lines = section.splitlines()
            name, _, limits = heading.partition(" ")
            yield Case(path.stem, name, limits, lines)


FAULTY = [case for case in read_cases() if case.has("!", "~")]
CORRECT = [case for case in read_cases() if case.has("+") or not case.has("!", "~")]


def scan(grantfence, sources, *words):
    paths = [grantfence.write(path, text) for path, text in sources.items()]
    report = grantfence.report("scan", *paths, *words, status=None)
    assert report["stats"]["files"] == len(sources)
    return report["findings"]
