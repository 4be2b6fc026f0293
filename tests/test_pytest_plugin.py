import subprocess
import sys

FILES = {
    "right.md": "So $1/2 + 1/3 = 5/6$.",
    "wrong.md": "First.\n\nSo $1/2 + 1/3 = 2/5$.",
    "prose.md": "No mathematics here.",
    "broken.md": "```model\nY ~ Bernoulli(2)\n```\n$P(Y=1) = 1$",
    "main.tex": "\\newcommand{\\two}{2}\\input{part}",
    "part.tex": "$\\two + \\two = 4$",
}


def pytest_in(folder, *options):
    for name, text in FILES.items():
        (folder / name).write_text(text)
    command = [sys.executable, "-m", "pytest", "-v", "-p", "no:cacheprovider", *options]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


def test_documents_are_tests_that_fail_with_the_checkers_message(tmp_path):
    done = pytest_in(tmp_path, "--symmnar", ".")
    assert done.returncode == 1
    assert "wrong.md:3:15: wrong: 1/2 + 1/3 = 2/5" in done.stdout
    assert "broken.md:2:" in done.stdout
    assert "2 failed, 2 passed" in done.stdout
    assert "part.tex" not in done.stdout and "prose.md" not in done.stdout


def test_unasked_it_collects_and_imports_nothing(tmp_path):
    (tmp_path / "test_start.py").write_text(
        "import sys\n"
        "def test_light():\n"
        "    loaded = {name for name in sys.modules if name.startswith(('symmnar', 'sympy', 'flint'))}\n"
        "    assert loaded == {'symmnar', 'symmnar.pytest_plugin'}\n"
    )
    done = pytest_in(tmp_path)
    assert done.returncode == 0 and "1 passed" in done.stdout
