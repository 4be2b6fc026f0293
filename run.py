"""Run a command in the project's own environment, which is made from the lock file on first use.

python run.py symmnar check derivations/
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")


def install() -> None:
    lock, stamp = ROOT / "requirements.lock", ENVIRONMENT / "installed"
    wanted = lock.read_bytes() + (ROOT / "pyproject.toml").read_bytes()
    if stamp.exists() and stamp.read_bytes() == wanted:
        return
    print(f"Installing into {ENVIRONMENT} ...", file=sys.stderr)
    venv.create(ENVIRONMENT, with_pip=True, clear=True)
    subprocess.run([PROGRAMS / "python", "-m", "pip", "install", "-q", "-r", lock, "-e", ROOT], check=True)
    stamp.write_bytes(wanted)


def main() -> int:
    if len(sys.argv) < 2:
        print(__doc__, file=sys.stderr)
        return 2
    install()
    path = os.pathsep.join([str(PROGRAMS), os.environ.get("PATH", "")])
    return subprocess.call([PROGRAMS / sys.argv[1], *sys.argv[2:]], env={**os.environ, "PATH": path})


if __name__ == "__main__":
    sys.exit(main())
