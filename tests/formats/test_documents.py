import gzip

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from made_up_documents import pdf, word, write_files

from onoma import InputError, InputWarning
from onoma.formats.documents import markdown
from onoma.formats.documents.escapes import unescaped
from onoma.formats.documents.folders import list_documents
from onoma.formats.documents.reading import read_document


@pytest.fixture
def read(tmp_path):
    return lambda name, content, **options: read_document(
        write_files(tmp_path, {name: content}) / name, **options
    )


@pytest.mark.parametrize(
    ("source", "prose"),
    [
        ("# Ask [Anna](http://x/Berg 'Jo') Berg ![Omar](o.png)", "Ask Anna Berg Omar"),
        ("**Anna** _Berg_ \\* J&ouml;rg `Helvetica` <b class='Arial'>x</b>", "Anna Berg * Jörg … x"),
        ("> - Anna\r\n>   Berg[^1]\r\n\r\n[^1]: Omar\r\n", "Anna\nBerg\n\n Omar"),
        ("[Anna][a] <jo@x.org>\n\n[a]: http://x/Omar\n\n```css\nArial\n```", "Anna jo@x.org"),
        ("| a | b |\n|---|---|\n| Anna | a \\| b |", "a\n\nb\n\nAnna\n\na | b"),
        ('---\nfont: Arial\nauthor: "Anna Berg"\n---\nText', "Anna Berg\n\nText"),
        ("<div style='Arial'><script>Jo</script><!-- Al -->Anna &amp; Omar</div>", "Anna & Omar"),
    ],
)
def test_markdown_gives_its_prose(source, prose):
    assert unescaped(markdown.read(source)).text.strip() == prose


def test_markdown_prose_leads_back_to_its_source():
    source = "[Berg](Berg)Berg and **J&ouml;rg** Lind"
    prose = markdown.read(source)
    assert prose.in_source(0, 8) == [(1, 5), (12, 16)]
    assert [source[start:end] for start, end in prose.in_source(13, 22)] == ["J&ouml;rg", " Lind"]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from([*"*_`[]()<>|\\!#-\n\t \0", "\r\n", "&amp;", "    ", "```", "<b>", "](", "Qz"]))
)
def test_each_word_of_markdown_prose_is_that_word_in_the_source(pieces):
    source = "".join(pieces)
    for with_code in (False, True):
        prose = markdown.read(source, with_code=with_code)
        places = [prose.in_source(at, at + 2) for at in range(len(prose.text)) if prose.text[at] == "Q"]
        assert all([source[start:end] for start, end in own] == ["Qz"] for own in places)


def test_a_pdf_has_pages_and_whole_words(read):
    content = read("a.pdf.gz", gzip.compress(pdf("We met Adam Neu-\nmann and Jean-\nPaul.", "Omar Lind")))
    assert content.text == "We met Adam Neumann and Jean-Paul.\n\fOmar Lind"
    assert [content.page_at(content.text.index(name)) for name in ("We", "Paul", "Omar")] == [1, 1, 2]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8"])
def test_a_page_may_declare_its_encoding(read, encoding):
    assert read("a.html", "<meta charset=ISO-8859-1><p>Jörg’s".encode(encoding)).text == "Jörg’s"


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.pdf", pdf("x", password="secret"), "is encrypted"),
        ("a.pdf", pdf(""), "has no text"),
        ("a.pdf", b"%PDF-1.4 and no more", "damaged"),
        ("a.pdf", b"", "damaged"),
        ("a.docx", word("x")[:900], "damaged"),
        ("a.docx", word(), "has no text"),
        ("a.doc", b"\xd0\xcf\x11\xe0", "save it as docx"),
        ("a.eml", b"Content-Type: multipart/encrypted; boundary=x\n\n--x\n\n1\n--x--", "is encrypted"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_is_named_with_its_cause(read, name, content, cause):
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        read(name, content)


def test_a_folder_gives_its_documents_once_and_in_order(tmp_path):
    write_files(
        tmp_path, dict.fromkeys(["b.TXT", "a/c.pdf", "old.doc", ".git/x.txt", "~$d.docx", "e.gif"], "")
    )
    (tmp_path / "a/loop").symlink_to(tmp_path)
    with pytest.warns(InputWarning, match="1 .gif"):
        files = list_documents([str(tmp_path), str(tmp_path / "b.TXT")])
    assert [str(file.within) for file in files] == ["a/c.pdf", "b.TXT", "old.doc"]
