"""Where a result goes: a file that appears whole or not at all, or standard output."""

import errno
import gzip
import io
import os
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import BinaryIO, cast

from onoma.errors import InputError, Option, OptionError, Remedy
from onoma.formats.extensions import format_by_name, is_gzip
from onoma.formats.files import STANDARD_INPUT

_DESCRIPTORS = Path("/proc/self/fd")


@contextmanager
def open_output(path: str | Path | None, *, is_synced: bool = True) -> Iterator[BinaryIO]:
    """Open a file, gzipped if it is named so, or standard output for None. Scratch files need no sync."""
    if path is None:
        with standard_output() as stream:
            yield stream
        return
    with atomic_output(path) if is_synced else Path(path).open("wb") as stream:
        if not is_gzip(path):
            yield stream
            return
        # No name or time in the header, so that equal results give equal files.
        with gzip.GzipFile("", "wb", compresslevel=4, fileobj=stream, mtime=0) as compressed:
            yield cast(BinaryIO, compressed)


@contextmanager
def standard_output() -> Iterator[BinaryIO]:
    """Standard output for bytes, flushed at the end."""
    if sys.stdout is None:
        raise OSError(errno.EBADF, "it is closed", "standard output")
    if isinstance(sys.stdout.buffer, io.RawIOBase):
        # Under PYTHONUNBUFFERED, a write to a full disk can stop halfway without an error.
        with open(sys.stdout.fileno(), "wb", closefd=False) as stream:
            yield stream
    else:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()


@contextmanager
def atomic_output(path: str | Path, *, is_secret: bool = False) -> Iterator[BinaryIO]:
    """Write a file that takes the place of `path` only if the block succeeds.

    Devices and pipes cannot be replaced, so they are written directly. Only its owner can read a secret file.
    """
    target = Path(os.path.realpath(path))
    temporary = target.with_name(f".onoma-{os.urandom(6).hex()}.part")
    try:
        if _is_stream(Path(path)):
            with Path(path).open("ab") as stream:
                yield stream
            return
        if target.exists() and not os.access(target, os.W_OK):
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
        try:
            nameless = _nameless_file(target.parent, mode := 0o600 if is_secret else 0o666)
            with nameless or open(temporary, "xb", opener=partial(os.open, mode=mode)) as stream:
                if target.exists() and not is_secret:
                    os.chmod(stream.name, stat.S_IMODE(target.stat().st_mode))  # noqa: PTH101
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
                if nameless:
                    # Only when it is given a descriptor does Python ask the system to follow the link.
                    os.link(_DESCRIPTORS / str(stream.fileno()), temporary, src_dir_fd=stream.fileno())
            temporary.replace(target)
        finally:
            temporary.unlink(missing_ok=True)
    except OSError as error:
        if error.errno and (error.filename in (None, str(temporary), str(target)) or error.filename2):
            raise OSError(error.errno, error.strerror, str(path)) from None
        raise


def _nameless_file(folder: Path, mode: int) -> io.BufferedWriter | None:
    """Open a file that not even SIGKILL leaves behind. Most of Linux's file systems have them."""
    if hasattr(os, "O_TMPFILE") and _DESCRIPTORS.is_dir():
        with suppress(OSError):
            return open(os.open(folder, os.O_TMPFILE | os.O_WRONLY, mode), "wb")  # noqa: PTH123
    return None


def _is_stream(path: Path) -> bool:
    # These names stand for an open descriptor, even when the shell has pointed it at a regular file.
    if str(path) in ("/dev/stdout", "/dev/stderr") or path.parent in (Path("/dev/fd"), _DESCRIPTORS):
        return True
    return path.exists() and not path.is_file()


def is_terminal(output: str | Path | None) -> bool:
    """Say whether a result goes to a terminal."""
    return output is None and sys.stdout is not None and sys.stdout.isatty()


def refuse_input_as_output(
    output: str | Path | None, inputs: Iterable[object], option: str = "output"
) -> None:
    """Refuse an output that is an input under any name. Inputs that are no paths are passed over.

    None is standard output, which the shell may have pointed at an input.
    """
    target = _status(output or 1)
    if target is None or not stat.S_ISREG(target.st_mode):
        return
    for source in (own for own in inputs if isinstance(own, str | os.PathLike)):
        status = _status(0 if source == STANDARD_INPUT else source)
        if status is not None and os.path.samestat(status, target):
            remedy = Remedy("{} another path", Option(option)) if output else "redirect it to another file"
            raise OptionError(f"{output or 'standard output'} is also an input", remedy)


def check_output(output: str | Path, *inputs: object, option: str = "output") -> None:
    """Refuse, before any long work, a file that is an input or could not be written."""
    refuse_input_as_output(output, inputs, option)
    if not ((folder := Path(output).parent).is_dir() and os.access(folder, os.W_OK)):
        raise InputError(f"cannot write {output}: {folder} is not a folder that you can write to")


def check_second_table(
    path: str | Path | None, output: str | Path | None, inputs: Iterable[object], option: str
) -> None:
    """Check the path of any table that `option` writes beside the main output."""
    if path is not None:
        check_output(path, *inputs, option=option)
        format_by_name(path)
        if output is not None and os.path.realpath(output) == os.path.realpath(path):
            raise OptionError(f"the output and the {option} are the same file, {path}", "give each its own")


def _status(file: str | os.PathLike[str] | int) -> os.stat_result | None:
    try:
        return os.stat(file)  # noqa: PTH116
    except OSError:  # using it will say what is wrong
        return None
