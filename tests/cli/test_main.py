import json
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pytest

from symmnar.cli import COMMANDS


@pytest.mark.parametrize("name", ["notes.md", "notes.tex"])
def test_the_sample_checks_and_is_never_overwritten(symmnar, name):
    assert symmnar("init", name)[0] == 0
    status, out, _ = symmnar("check", name, "--strict")
    assert status == 0
    assert "12/19" in out  # 0.3(0.4) / (0.3(0.4) + 0.7(0.1))
    Path(name).write_text("mine")
    assert symmnar("init", name)[0] == 2
    assert Path(name).read_text() == "mine"


def test_eval_answers_and_lists_the_parameters(symmnar):
    Path("m.model").write_text("Y ~ Bernoulli(p)")
    lines = symmnar("eval", "m.model", "-E[Y]")[1].splitlines()
    assert (lines[0], lines[-1]) == ("-E[Y] = -p", "parameters: p")
    result = json.loads(symmnar("eval", "m.model", "--at", "p=0.2", "Var(Y)", "--json")[1])
    assert (result["exact"], result["value"], result["latex"]) == ("4/25", 0.16, r"\frac{4}{25}")
    assert float(result["crosscheck"]["value"]) == pytest.approx(0.16)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((), "usage"),
        (("prove",), "invalid choice"),
        (("check", "absent.md"), "absent.md:1:1: "),
        (("check", "bad.model"), "bad.model:2:"),
        (("check", "m.model", "--time-limit", "0"), "positive"),
        (("eval", "m.model", "P(Y=1"), "<expression>:1:"),
        (("eval", "m.model", "P(Z=1)"), "Z"),
        (("eval", "m.model", "E[Y]", "--at", "p"), "NAME=VALUE"),
        (("init", "notes.docx"), ".md or .tex"),
    ],
)
def test_bad_input_exits_2_with_its_cause(symmnar, arguments, message):
    Path("m.model").write_text("Y ~ Bernoulli(p)")
    Path("bad.model").write_text("Y ~ Bernoulli(p)\nR ~ Bernoulli(2)")
    status, out, error = symmnar(*arguments)
    assert (status, out) == (2, "")
    assert message in error


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_help_and_json(symmnar, name):
    status, out, _ = symmnar(name, "--help")
    assert status == 0
    assert "--json" in out


def test_the_version_is_that_of_the_package(symmnar):
    assert symmnar("--version")[1] == f"symmnar {version('symmnar')}\n"


def test_a_check_loads_no_heavy_library_and_survives_a_closed_pipe(tmp_path):
    (tmp_path / "a.md").write_text("$1 + 1 = 2$")
    script = (
        "import sys; from symmnar.cli import main; status = main(['check', 'a.md'])\n"
        "print(status, {'sympy', 'numpy', 'flint', 'rich'} & set(sys.modules), file=sys.stderr)"
    )
    with subprocess.Popen(
        [sys.executable, "-c", script], cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as process:
        process.stdout.close()
        assert process.stderr.read() == "141 set()\n"


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="no device that is always full")
@pytest.mark.parametrize("argument", ["init", "--help"])
def test_a_full_disk_is_no_fault_of_ours(tmp_path, argument):
    with open("/dev/full", "w") as full:
        command = [sys.executable, "-m", "symmnar", argument]
        done = subprocess.run(command, cwd=tmp_path, stdout=full, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 2
    assert done.stderr == "symmnar: cannot read or write standard output: No space left on device\n"


def test_a_fault_of_our_own_is_one_line_unless_the_traceback_is_asked_for(symmnar, monkeypatch):
    monkeypatch.setattr("symmnar.cli.init.run", lambda _: 1 / 0)
    monkeypatch.delenv("SYMMNAR_TRACEBACK", raising=False)
    status, _, error = symmnar("init")
    assert (status, error.count("\n")) == (2, 1)
    assert "internal error: ZeroDivisionError" in error
    monkeypatch.setenv("SYMMNAR_TRACEBACK", "1")
    with pytest.raises(ZeroDivisionError):
        symmnar("init")
