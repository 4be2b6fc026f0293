"""Reading a user's text files, and writing outputs whole or not at all."""

import os
from collections.abc import Iterable
from pathlib import Path

from symmnar import limits
from symmnar.errors import InputError, LimitError, Place

PathLike = str | os.PathLike[str]


def read_text(path: PathLike) -> str:
    """The text of a file in any encoding, with `\\n` for every line end."""
    from charset_normalizer import from_bytes

    place = Place(os.fspath(path))
    try:
        with open(path, "rb") as file:
            data = file.read(limits.FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot read this file: {error.strerror}", place) from None
    if len(data) > limits.FILE_BYTES:
        raise LimitError(f"the file is larger than the limit of {limits.FILE_BYTES // 10**6} MB", place)
    match = from_bytes(data).best()
    if match is None or "\0" in str(match):
        raise InputError("this is not a text file", place)
    return str(match).replace("\r\n", "\n").replace("\r", "\n")


def write_whole(path: PathLike, data: str | bytes, *, inputs: Iterable[PathLike] = ()) -> None:
    """Replace `path` in one step, unless it is one of `inputs`. Text is written as UTF-8."""
    target, place = Path(path).resolve(), Place(os.fspath(path))
    if target.exists():
        if any(os.path.exists(source) and target.samefile(source) for source in inputs):
            raise InputError("this file is an input, so it is not overwritten; choose another name", place)
        if not target.is_file():
            raise InputError("cannot write here: it is not an ordinary file", place)
    draft = target.with_name(f".{os.urandom(8).hex()}.part")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_bytes(data.encode() if isinstance(data, str) else data)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"cannot write this file: {error.strerror}", place) from None
