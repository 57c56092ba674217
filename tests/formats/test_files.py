import errno
import gzip
import os
import re
import stat

import polars as pl
import pytest

from onoma.errors import EncodingError, InputError
from onoma.formats import files
from onoma.formats.corpora import read_corpus
from onoma.formats.documents.reading import read_document
from onoma.formats.files import read_text, split_lines
from onoma.formats.layout import Layout
from onoma.formats.output import atomic_output
from onoma.formats.tables import open_table, write_frame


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
    with pytest.raises(InputError, match=r"old\.txt, line 100: .*give encoding="):
        read_text(path)
    assert read_text(path, "cp1252").endswith("\nKöln\r\n")


@pytest.mark.parametrize(
    ("data", "encoding", "message"),
    [
        (gzip.compress(b"Gent\n" * 100, mtime=0)[:-9], "utf-8", "cut off"),
        ("Gent\n".encode("utf-16-le"), "utf-16", "line 1: this is not utf-16 text"),
        ("\ufeffa\nb\r\n\ud800c".encode("utf-16-be", "surrogatepass"), "utf-16", "line 3"),
        ("a\nம".encode()[:-1], "utf-8", "line 2"),
        (b"Gent", "hex", "unknown encoding"),
    ],
)
def test_unreadable_text_is_refused(tmp_path, data, encoding, message):
    (tmp_path / "text").write_bytes(data)
    with pytest.raises(InputError, match=message):
        read_text(tmp_path / "text", encoding)


def read_table(path, encoding):
    with open_table(path, layout=Layout(encoding)) as table:
        return [cell for batch in table.batches for cell in batch.text(0)]


READERS = {
    "names.txt": read_table,
    "names.csv": read_table,
    "corpus.conll": lambda path, encoding: read_corpus(path, encoding=encoding),
    **dict.fromkeys(
        ["a.txt", "a.html", "a.eml"], lambda path, encoding: read_document(path, encoding=encoding)
    ),
}


@pytest.mark.parametrize("name", READERS)
@pytest.mark.parametrize("text", ["Gent\n", "Иван\nОльга", "Иван\n", "ਮਨਜੀਤ\r\nਕੌਰ\r\n"])
def test_no_reader_takes_unmarked_utf16_for_utf8(tmp_path, name, text):
    (tmp_path / name).write_bytes(text.encode("utf-16-le"))
    with pytest.raises(EncodingError, match=r"line \d.*give encoding=.*, such as utf-16-le"):
        READERS[name](tmp_path / name, "utf-8")


def advice_followed(path):
    """What each encoding gives that an error suggests, starting from the default."""
    outcomes, waiting = {}, ["utf-8"]
    for encoding in waiting:
        assert len(waiting) < 10, f"a circle: {waiting}"
        try:
            outcomes[encoding] = read_table(path, encoding)
        except EncodingError as error:
            outcomes[encoding] = None
            waiting += re.findall(r"(?:such as|or) ((?:utf|cp)[\w-]+)", str(error))
    return outcomes


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_the_advice_leads_to_the_right_text(tmp_path, encoding):
    (tmp_path / "names.txt").write_bytes("Köln\nGent\n".encode(encoding))
    found = [names for names in advice_followed(tmp_path / "names.txt").values() if names]
    assert found and all(names == ["Köln", "Gent"] for names in found)


@pytest.mark.parametrize("name", READERS)
@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_a_mark_tells_the_encoding_unless_another_is_named(tmp_path, name, encoding):
    text = "Köln O\n" if "conll" in name else "name: Köln\n\nKöln\n" if "eml" in name else "name\nKöln\n"
    (path := tmp_path / name).write_text(text, "utf-8")
    clean = READERS[name](path, "utf-8")
    path.write_bytes(f"\ufeff{text}".encode(encoding))
    assert getattr(found := READERS[name](path, "utf-8"), "text", found) == getattr(clean, "text", clean)
    if path.suffix not in (".html", ".eml"):  # in which a mark overrules all
        with pytest.raises(InputError, match=f"marked as {encoding.upper()}, not cp1252"):
            READERS[name](path, "cp1252")


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_a_workbook_named_as_csv_is_told_so(tmp_path, encoding):
    write_frame(pl.DataFrame({"name": ["Gent"]}), tmp_path / "names.xlsx")
    with pytest.raises(InputError, match="is no text, but a workbook"):
        read_table((tmp_path / "names.xlsx").rename(tmp_path / "names.csv"), encoding)


def test_a_pdf_in_ascii_is_not_read_as_text(tmp_path):
    (tmp_path / "a").write_bytes(b"%PDF-1.3\n1 0 obj\n")
    with pytest.raises(InputError, match="is a PDF"):
        read_document(tmp_path / "a")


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
