import errno
import gzip
import os
import stat

import pytest

from onoma.errors import InputError
from onoma.formats import files
from onoma.formats.files import read_text, split_lines
from onoma.formats.output import atomic_output


@pytest.mark.parametrize("block_bytes", [4, 5, 7, 1 << 20])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le"])
def test_lines_keep_their_ends_and_lose_the_mark(tmp_path, monkeypatch, block_bytes, pack, encoding):
    monkeypatch.setattr(files, "_BLOCK_BYTES", block_bytes)
    lines = ["மதுரை\r\n", "a\u2028b\x0cc\r", "\r\n", "d\n", "end"]
    path = tmp_path / "lines"
    path.write_bytes(pack(("\ufeff" + "".join(lines)).encode(encoding)))
    assert split_lines(read_text(path, encoding)) == lines


@pytest.mark.parametrize("block_bytes", [7, 1 << 20])
def test_undecodable_bytes_name_the_line_and_the_option(tmp_path, monkeypatch, block_bytes):
    monkeypatch.setattr(files, "_BLOCK_BYTES", block_bytes)
    path = tmp_path / "old.txt"
    path.write_bytes(b"Gent\r\n" * 99 + "Köln\r\n".encode("cp1252"))
    with pytest.raises(InputError, match=r"old\.txt, line 100: .*--encoding"):
        read_text(path)
    assert read_text(path, "cp1252").endswith("\nKöln\r\n")


@pytest.mark.parametrize(
    ("data", "encoding", "message"),
    [
        (gzip.compress(b"Gent\n" * 100)[:-9], "utf-8", "cut off"),
        ("Gent\n".encode("utf-16-le"), "utf-8", "--encoding"),
        ("Иван\nОльга".encode("utf-16-le"), "utf-8", "--encoding"),
        ("Gent\n".encode("utf-16-le"), "utf-16", "utf-16-le"),
        (b'\n\1\0\0\0\0\0\0{"__metadata__"', "utf-8", "not a text file"),
        ("a\nம".encode()[:-1], "utf-8", "line 2"),
        (b"Gent", "hex", "unknown encoding"),
    ],
)
def test_unreadable_text_is_refused(tmp_path, data, encoding, message):
    (tmp_path / "text").write_bytes(data)
    with pytest.raises(InputError, match=message):
        read_text(tmp_path / "text", encoding)


def test_an_interrupted_write_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "out"
    path.write_bytes(b"good")
    with pytest.raises(KeyboardInterrupt), atomic_output(path) as stream:
        stream.write(b"half")
        raise KeyboardInterrupt
    assert path.read_bytes() == b"good"
    assert list(tmp_path.iterdir()) == [path]


def test_output_follows_a_link_and_keeps_permissions(tmp_path):
    target, link = tmp_path / "target", tmp_path / "link"
    target.touch()
    target.chmod(0o640)
    link.symlink_to(target)
    with atomic_output(link) as stream:
        stream.write(b"new")
    assert link.is_symlink()
    assert (target.read_bytes(), stat.S_IMODE(target.stat().st_mode)) == (b"new", 0o640)


def test_a_new_file_obeys_the_umask(tmp_path):
    previous = os.umask(0o027)
    try:
        with atomic_output(tmp_path / "out"):
            pass
    finally:
        os.umask(previous)
    assert stat.S_IMODE((tmp_path / "out").stat().st_mode) == 0o640


def test_a_pipe_is_written_directly(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    reader = os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)
    with atomic_output(tmp_path / "pipe") as stream:
        stream.write(b"through")
    assert os.read(reader, 100) == b"through"
    os.close(reader)


def test_errors_name_the_users_path(tmp_path):
    with pytest.raises(FileNotFoundError) as missing, atomic_output(tmp_path / "absent" / "out"):
        pass
    assert missing.value.filename == str(tmp_path / "absent" / "out")
    with pytest.raises(OSError) as full, atomic_output(tmp_path / "out"):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    assert full.value.filename == str(tmp_path / "out")
