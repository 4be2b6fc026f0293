import os
import re
import shutil
import subprocess

import pytest


def program(*names):
    found = next(filter(None, map(shutil.which, names)), None)
    if not found and not os.environ.get("CI"):
        pytest.skip(f"{names[0]} is not installed")
    assert found, f"CI must install {names[0]}"
    return found


def tex_faults(source, folder):
    """The errors and overfull lines of a LaTeX file."""
    command = [program("pdflatex"), "-no-shell-escape", "-interaction=batchmode", f"-output-directory={folder}"]
    subprocess.run([*command, source.name], cwd=source.parent, capture_output=True, timeout=300, check=False)
    log = (folder / f"{source.stem}.log").read_text(errors="replace")
    return re.findall(r"^(?:!.*\n.*\n.*|Overfull.*|Missing character.*)", log, re.MULTILINE)


def pdf_text(path):
    return subprocess.run([program("pdftotext"), path, "-"], capture_output=True, check=True).stdout.decode()


def browser_dom(path, folder):
    """The page as headless Chromium has it once it has loaded."""
    flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking"
    flags += " --disable-component-update --disable-sync --dump-dom"
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        flags += " --no-sandbox"
    command = [program("chromium", "chromium-browser", "google-chrome"), *flags.split(), f"--user-data-dir={folder}"]
    return subprocess.run([*command, path.as_uri()], capture_output=True, check=True, timeout=120).stdout.decode()
