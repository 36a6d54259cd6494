"""grantfence init."""

import pytest

PYTHON = "def dispatch(tool, allowed_tools):\n    return tool in allowed_tools\n"
C = "int may(int tool, int allowed_tools) { return tool & allowed_tools; }\n"
RUN = ("--runs", 200, "--seed", 1)


def test_a_python_adapter_runs_at_once_and_watches_the_boundary(grantfence):
    grantfence.write('app/the "gate".py', PYTHON)
    grantfence.write("app/sums.py", "def add(a, b):\n    return a + b\n")
    assert 'app/the "gate".py' in grantfence("init").stdout
    report = grantfence.report("check", *RUN)
    assert report["checks"]["grant-widened"] > 0
    assert any("stand-in" in warning for warning in report["warnings"])
    watched = {file["path"] for file in report["coverage"]["unreached"]}
    assert 'app/the "gate".py' in watched and "app/sums.py" not in watched


def test_a_c_adapter_runs_by_the_commands_that_init_prints(grantfence):
    grantfence.write("src/gate.c", C)
    lines = grantfence("init").stdout.splitlines()
    assert " *   src/gate.c\n" in (grantfence.folder / "grantfence_adapter.c").read_text()
    grantfence(*lines[-2].split()[1:], "-Wall", "-Wextra", "-Werror")
    report = grantfence.report("check", *RUN)
    assert report["checks"]["grant-widened"] > 0
    assert ["stand-in" in warning for warning in report["warnings"]] == [True]


def test_an_empty_folder_gets_an_adapter_that_can_fail(grantfence):
    assert "--grant-word" in grantfence("init").stdout
    adapter = grantfence.folder / "grantfence_adapter.py"
    adapter.write_text(adapter.read_text().replace("set(names) &", "set(names or self.handlers) &"))
    report = grantfence.report("check", "--no-scan", "--first", *RUN, status=1)
    assert report["findings"][0]["rule"] == "grant-widened"


def test_the_users_own_word_and_interpreter_are_kept(grantfence):
    grantfence.write("gate.py", "def may(name, perks):\n    return name in perks\n")
    grantfence.write(".venv/bin/python", "").chmod(0o755)
    assert "  gate.py\n" in grantfence("init", "--grant-word", "perks").stdout
    config = (grantfence.folder / "grantfence.yml").read_text()
    assert "python: .venv/bin/python\n" in config and '- "perks"\n' in config
    grantfence("scan")


@pytest.mark.parametrize("name", ["grantfence.yml", "grantfence.yaml", "grantfence_adapter.py"])
def test_nothing_is_replaced(grantfence, name):
    path = grantfence.write(name, "# mine\n")
    assert f"{name} is there already" in grantfence("init", status=2).stderr
    assert list(grantfence.folder.iterdir()) == [path] and path.read_text() == "# mine\n"


def test_an_unknown_language_is_refused(grantfence):
    assert "python, c" in grantfence("init", "rust", status=2).stderr


def test_the_files_that_resolve_and_dispatch_beat_larger_ones(grantfence):
    noise = "".join(f"def view{n}(user):\n    return user.permissions\n" for n in range(99))
    for number in range(12):
        grantfence.write(f"app/admin{number}.py", noise)
    grantfence.write("z/a.py", "def resolve(key):\n    return key.allowed_tools\n")
    grantfence.write("z/b.py", "def call_tool(tools, name):\n    return tools[name]()\n")
    assert {"z/a.py", "z/b.py"} <= set(grantfence("init").stdout.split())
