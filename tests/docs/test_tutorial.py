"""Follows docs/tutorial.md as a reader would, from the page's own code blocks.

python  the whole of the file that the paragraph before it names last
diff    a change to that file
sh      commands, which exit 0 unless a comment says "exits N"
text    what those commands print, in order; "..." stands for anything
"""

import re
import shlex

BLOCK = re.compile(r"(.*?)^```(\w+)\n(.*?)^```$", re.M | re.S)


def file_named(prose):
    return re.findall(r"`(\w+\.(?:py|yml))`", prose)[-1]


def side(diff, sign):
    return "".join(line[1:] for line in diff.splitlines(keepends=True) if line[0] in (" ", sign))


def run(grantfence, line):
    program, *words = shlex.split(line, comments=True)
    assert program == "grantfence"
    status = re.search(r"# exits (\d)$", line)
    return grantfence(*words, status=int(status[1]) if status else 0).stdout


def assert_shows(output, excerpt):
    rest = output
    for piece in filter(None, (piece.strip("\n") for piece in excerpt.split("..."))):
        _, found, rest = rest.partition(piece)
        assert found, f"the page shows\n{piece}\nbut the output is\n{output}"


def test_the_tutorial_works_as_written(grantfence):
    page = (grantfence.repository / "docs" / "tutorial.md").read_text()
    output = ""
    for prose, language, body in BLOCK.findall(page):
        if language == "python":
            grantfence.write(file_named(prose), body)
        elif language == "diff":
            grantfence.edit(file_named(prose), side(body, "-"), side(body, "+"))
        elif language == "sh":
            output = "".join(run(grantfence, line) for line in body.splitlines())
        else:
            assert language == "text"
            assert_shows(output, body)
    assert "advertised-ungranted" in (grantfence.folder / "grantfence-baseline.json").read_text()
