"""The command line, up to where a target would start."""

import json
import os
import re

import pytest


def commands(grantfence):
    listing = grantfence("--help").stdout.split("Commands:\n")[1].split("\n\n")[0]
    return re.findall(r"^  ([a-z]+(?: [a-z]+)?) ", listing, re.M)


def test_every_command_has_help_that_fits_the_page(grantfence):
    for command in commands(grantfence):
        text = grantfence(*command.split(), "--help").stdout
        assert text.startswith(f"Usage: grantfence {command}")
        assert max(map(len, text.splitlines())) <= 100
        assert grantfence("help", *command.split()).stdout == text


def test_the_manual_names_every_command_and_option(grantfence):
    manual = (grantfence.repository / "docs" / "commands.md").read_text()
    for command in commands(grantfence):
        assert f"`{command}" in manual
    for option in re.findall(r"^  (--[\w-]+)", grantfence("check", "--help").stdout, re.M):
        assert f"`{option}" in manual


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("", "name a command"),
        ("chekc", 'unknown command "chekc"; did you mean "check"?'),
        ("--time 5 check", "the command comes before"),
        ("corpus", "corpus must be followed by one of: merge"),
        ("corpus mrege", 'corpus: unknown command "mrege"; did you mean "merge"?'),
        ("check", "nothing to check"),
        ("fuzz", "usage: grantfence fuzz TARGET"),
        ("fuzz gateway extra", 'unexpected argument "extra"'),
        ("replay gateway", "usage: grantfence replay TARGET PATH..."),
        ("fuzz gateway --sead 1", 'did you mean "--seed"?'),
        ("fuzz gateway -seed 1", 'did you mean "--seed"?'),
        ("race gateway --engine afl", "race takes no --engine"),
        ("fuzz gateway --engine honggfuzz", "choose from: libfuzzer, afl"),
        ("fuzz gateway --format sariff", 'did you mean "sarif"?'),
        ("fuzz gateway --time", "--time needs a value"),
        ("fuzz gateway --corpus --first", "--corpus needs a value"),
        ("fuzz gateway --corpus=", "the value is empty"),
        ("fuzz gateway --time 5m", '"5m" is not a number of seconds'),
        ("fuzz gateway --time 0", "not a number of seconds above 0"),
        ("fuzz gateway --time nan", "not a number of seconds"),
        ("fuzz gateway --runs 0", "not a whole number of 1 or more"),
        ("fuzz gateway --seed -1", '"-1" is not a whole number'),
        ("fuzz gateway --seed 99999999999999999999", "not a whole number from 0 to"),
        ("fuzz gateway --allow-port 70000", "from 1 to 65535"),
        ("fuzz gateway --allow-env A=1", "name alone"),
        ("fuzz gateway --first=yes", "--first takes no value"),
        ("fuzz gateway --format json --format html", "cannot both go to standard output"),
        ("fuzz gateway -o a.json -o a.json", "named twice"),
        ("fuzz gateway -o .", "is a folder"),
        ("fuzz gateway --baseline none.json", "write it with --update-baseline"),
        ("fuzz gateway --update-baseline", "needs a file"),
        ("fuzz gateway --baseline b.json --update-baseline --first", "leave out --first"),
        ("fuzz gateway --since HEAD --first", "could stop at an older finding"),
        ("fuzz gateway --since HEAD", "use --baseline"),
    ],
)
def test_a_mistake_is_named_and_is_exit_2(grantfence, line, message):
    assert message in grantfence(*line.split(), status=2).stderr


def test_a_mistake_still_gets_its_report_in_each_format(grantfence):
    done = grantfence("fuzz", "gateway", "--sead", "--format", "json", "-o", "-", status=2)
    assert "--sead" in json.loads(done.stdout)["errors"][0]
    grantfence("fuzz", "-o", "out/a.sarif", "-o", "out/a.xml", "-o", "out/a.html", status=2)
    for name, start in [("a.sarif", "{"), ("a.xml", "<?xml"), ("a.html", "<!doctype")]:
        text = (grantfence.folder / "out" / name).read_text()
        assert text.startswith(start)
        assert "too few arguments" in text


def test_formats_and_files_pair_up_in_order(grantfence):
    grantfence("fuzz", "--format", "junit", "--format", "json", "-o", "a", "-o", "b", status=2)
    assert (grantfence.folder / "a").read_text().startswith("<?xml")
    assert json.loads((grantfence.folder / "b").read_text())["status"] == 2


def test_a_report_is_written_through_a_link(grantfence):
    (grantfence.folder / "link.json").symlink_to("real.json")
    grantfence("fuzz", "-o", "link.json", status=2)
    assert (grantfence.folder / "link.json").is_symlink()
    assert json.loads((grantfence.folder / "real.json").read_text())["format"] == 1


def test_an_argument_cannot_steer_the_terminal(grantfence):
    assert "\\x1b[2J" in grantfence("\x1b[2J", status=2).stderr


def test_the_version_gives_the_package_for_a_missing_engine(grantfence):
    text = grantfence("--version", env=os.environ | {"PATH": str(grantfence.folder)}).stdout
    assert text.startswith("grantfence 0.")
    assert re.search(r"AFL\+\+ +missing.* afl\+\+", text)
