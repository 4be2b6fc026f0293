"""Coverage-guided fuzzing of a reader with atheris. It stops at the first traceback, or input that takes 10 s.

python run.py python -m benchmarks.fuzz formula|model|document [SECONDS]
"""

import sys

import atheris


def main():
    with atheris.instrument_imports(include=["symmnar"]):
        from tests.fuzzing.targets import TARGETS

    target, parts = TARGETS[sys.argv[1]]

    def run(data):
        """Low bytes stand for pieces of the notation, so that most inputs get past the scanner."""
        target("".join(parts[byte % len(parts)] if byte < 176 else chr(byte - 144) for byte in data))

    seconds = sys.argv[2] if len(sys.argv) > 2 else "60"
    atheris.Setup(
        [
            sys.argv[0],
            f"-max_total_time={seconds}",
            "-timeout=10",
            "-max_len=60",
            "-verbosity=0",
            "-print_final_stats=1",
        ],
        run,
    )
    atheris.Fuzz()


if __name__ == "__main__":
    main()
