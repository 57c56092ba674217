import io
import quopri
import random
import tracemalloc
import warnings
import zipfile
from base64 import b64encode, encodebytes
from contextlib import suppress

import pytest
from made_up_documents import mail, pdf, word, write_files
from made_up_mail import SEPARATOR, attachment, mailbox, multipart, part, signed

import onoma
from onoma import InputError, InputWarning
from onoma.formats.documents import mail_copies
from onoma.formats.documents.folders import list_documents
from onoma.formats.documents.reading import read_document
from onoma.formats.layout import Layout

BODY = part("text/plain", "Ask Omar Lind.")
NOTE = "From: Zoë Berg\n\nGrüße, Omar".encode()


@pytest.fixture
def read(tmp_path):
    return lambda content, name="a.eml", **options: (
        read_document(write_files(tmp_path, {name: content}) / name, **options).text
    )


def test_an_email_is_decoded_with_its_attachments(read):
    options = {
        "html": "<style>Arial</style><p>Grüße an Anna</p>",
        "charset": "latin-1",
        "cte": "quoted-printable",
    }
    content = mail(
        "Grüße an Anna", "Jörg Weiß <jw@example.org>", attachments=[("cv.docx", word("Omar"))], **options
    )
    assert read(content).split("\n\n") == [
        "From: Jörg Weiß <jw@example.org>\nSubject: Notes",
        *("Grüße an Anna", "Attachment: cv.docx", "Omar"),
    ]


@pytest.mark.parametrize(
    ("charset", "codec", "text"),
    [
        ("shift_jis", "cp932", "髙橋 山﨑"),
        ("gb2312", "gb18030", "朱镕基 刘䶮"),
        ("gbk", "gbk", "郑伟"),  # which is valid UTF-8 too
        ("ks_c_5601-1987", "cp949", "김똠방"),
        ("iso-2022-jp", "iso2022_jp_ext", "山田 ﾀﾛｳ"),
        ("iso-2022-kr", "iso2022_kr", "김민준"),
        ("us-ascii", "cp1252", "O’Néill"),
        ("x-cp1250", "cp1250", "Győző"),
        ("iso-8859-1", "utf-8", "Jürgen"),
    ],
)
def test_headers_bodies_names_and_pages_have_the_charsets_of_browsers(read, charset, codec, text):
    data = text.encode(codec)
    halves = " ".join(f"=?{charset}?B?{b64encode(own).decode()}?=" for own in (data[:1], data[1:]))
    named = f"Content-Disposition: attachment; filename*={charset}''%{data.hex('%')}.txt"
    parts = multipart("mixed", part(f"text/plain; charset={charset}", data), part("text/plain", "x", named))
    content = f"From: {halves}\nTo: ".encode() + data + b"\n" + parts
    assert read(content) == f"From: {text}\nTo: {text}\n\n{text}\n\nAttachment: {text}.txt\n\nx"
    assert read(f"<meta charset={charset}><p>".encode() + data, "a.html") == text


@pytest.mark.parametrize(
    ("name", "opening"),
    [("a.eml", b"Content-Type: text/plain; charset=utf-8\n\n"), ("a.html", b"<meta charset=utf-8>")],
)
def test_a_wrong_charset_is_named(read, name, opening):
    with pytest.warns(
        InputWarning, match=f"{name} is not 'utf-8' text, as it declares: it was read as cp1252"
    ):
        assert read(opening + "Zoë und ".encode() + "Jürgen".encode("cp1252"), name) == "Zoë und Jürgen"
    with pytest.raises(InputError, match="is not 'utf-8' text"):
        read(opening + "Людмила".encode("cp1251"), name)
    assert read(opening + "Людмила".encode("cp1251"), name, encoding="cp1251") == "Людмила"


def test_the_users_encoding_reaches_old_messages_in_a_folder(tmp_path):
    write_files(tmp_path, {"Inbox": mailbox(NOTE, "To: Людмила\n".encode("cp1251"))})
    [doc] = onoma.read(tmp_path, layout=Layout("cp1251"))
    assert doc.text == NOTE.decode() + "\n\nTo: Людмила"


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (part("application/pkcs7-mime; smime-type=enveloped-data", "x"), "is encrypted"),
        (multipart("encrypted", BODY), "is encrypted"),
        (signed(BODY)[:-30], "is damaged"),
        (b"Content-Type: multipart/mixed; boundary=x\n\ntext", "is damaged"),
        ("\nЛюдмила".encode("cp1251"), "is not UTF-8"),
        (
            signed(signed(b"Content-Type: multipart/mixed\n\n")),
            "is damaged",
        ),
    ],
    ids=range(6),
)
def test_a_bad_message_is_named_and_the_rest_are_read(read, bad, cause):
    with pytest.warns(InputWarning, match=f"a.mbox, message 2 {cause}"):
        assert read(mailbox(BODY, bad, NOTE), "a.mbox") == f"Ask Omar Lind.\n\n{NOTE.decode()}"
    with pytest.warns(InputWarning), pytest.raises(InputError, match="no message that can be read"):
        read(mailbox(bad), "a.mbox")
    with pytest.raises(InputError, match=f"a.eml {cause}"):
        read(bad)


@pytest.mark.parametrize(
    "wrapped",
    [
        b"Content-Type: message/rfc822\n\n" + NOTE,
        part("message/rfc822", NOTE),
        b"Content-Type: message/rfc822\nContent-Transfer-Encoding: base64\n\n" + NOTE,
        b"Content-Type: message/global\nContent-Transfer-Encoding: quoted-printable\n\n"
        + quopri.encodestring(NOTE),
        attachment("fwd.eml", NOTE),
        multipart("digest", b"\n" + NOTE),
        signed(part("message/rfc822", NOTE)),
        multipart(
            "signed",
            part("message/rfc822", NOTE),
            attachment("smime.p7s", "x", "application/pkcs7-signature"),
        ),
    ],
    ids=range(8),
)
def test_attached_and_signed_messages_are_read(read, wrapped):
    assert read(wrapped) == NOTE.decode()


@pytest.mark.parametrize(
    ("content", "text"),
    [
        (attachment("README", "Omar Lind", "text/plain"), "Attachment: README.txt\n\nOmar Lind"),
        (part("text/csv", "who,n\nOmar Lind,1\n"), "Attachment: unnamed.csv\n\nwho\tn\nOmar Lind\t1"),
        (
            attachment(
                "o.vcf", "BEGIN:VCARD\r\nFN:Omar L\r\n ind\r\nPHOTO:AAAA\r\nitem1.ADR:;;1 High St;York\r\n"
            ),
            "Attachment: o.vcf.txt\n\nName: Omar Lind\nAddress: 1 High St, York",
        ),
        (
            part("text/calendar", 'ATTENDEE;CN="Lind: Omar";X=1:MAILTO:o@x.org\nSUMMARY:Tea\\, then\\nwork'),
            'Attachment: unnamed.txt\n\nTo: "Lind: Omar" <o@x.org>\nSubject: Tea, then\nwork',
        ),
        (part("text/plain; format=flowed; delsp=yes", "> Omar Li \n> nd\n-- \nAl"), "> Omar Lind\n-- \nAl"),
        (b"To: Al,\nOmar Lind\n" + BODY, "To: Al, Omar Lind\n\nAsk Omar Lind."),
        (multipart("alternative", BODY, part("text/html", "<p>Ask <b>Omar</b> Lind")), "Ask Omar Lind"),
        (
            multipart("alternative", BODY, part("text/html", "<p>See the text")),
            "See the text\n\nAsk Omar Lind.",
        ),
    ],
    ids=range(8),
)
def test_parts_of_each_kind_are_read(read, content, text):
    assert read(content) == text


def test_messages_within_messages_have_a_limit(read):
    with pytest.warns(InputWarning, match="attached over 20 deep"):
        assert read(b"To: Al\nContent-Type: message/rfc822\n\n" * 500).count("Al") == 21


def test_parts_that_are_passed_over_are_named_in_one_line(read):
    pasted = part("text/plain", b"Bounced:\n" + encodebytes(bytes(range(250))))
    others = [
        attachment("winmail.dat", "x", "application/ms-tnef"),
        part("image/png", "x"),
        part("image/png", "y"),
    ]
    with pytest.warns(InputWarning) as caught:
        assert read(multipart("mixed", pasted, *others)) == "Bounced:"
    [notice] = caught
    assert str(notice.message).endswith("image/png (2), encoded data in the text, winmail.dat")


def test_an_unreadable_attachment_is_named(read, monkeypatch):
    monkeypatch.setattr("onoma.formats.documents.reading._MOST_UNPACKED_BYTES", 999)
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a", " " * 1000)
    for name, data, cause in [
        ("a.pdf", pdf("x", password="y"), "encrypted"),
        ("b.xlsx", packed.getvalue(), "compressed"),
    ]:
        with pytest.warns(InputWarning, match=f"attachment {name} is {cause}"):
            assert read(multipart("mixed", BODY, attachment(name, data))) == "Ask Omar Lind."


@pytest.mark.parametrize("separator", [SEPARATOR, b"From - Mon Jan 04 10:00:00 2027\r\n", b"From \r\n"])
def test_a_mailbox_is_split_wherever_its_blocks_end(read, monkeypatch, separator):
    content = (separator + b"Message-ID: <1>\nTo: Al\n\n>From Omar\nFrom Oslo\n\n") * 3
    for size in range(70, 140, 3):
        monkeypatch.setattr("onoma.formats.files._BLOCK_BYTES", size)
        assert read(content, "Inbox") == "\n\n".join(["To: Al\n\nFrom Omar\nFrom Oslo"] * 3)


@pytest.mark.parametrize(
    ("name", "line_end", "codec", "encoding"),
    [
        ("Inbox", "\r", "utf-8", "utf-8"),
        ("a.mbox", "\r\n", "utf-16", "utf-8"),
        ("a.mbox", "\n", "utf-16-le", "utf-16-le"),
    ],
)
def test_a_mailbox_that_was_saved_as_text_is_still_mail(read, name, line_end, codec, encoding):
    content = mailbox(BODY, NOTE).decode().replace("\n", line_end).encode(codec)
    assert read(content, name, encoding=encoding) == f"Ask Omar Lind.\n\n{NOTE.decode()}"


def test_mail_is_found_in_folders_as_mail_programs_keep_it(tmp_path):
    mails = {
        "Maildir/.Sent/cur/1700000000.M1P2.host:2,S": NOTE,
        "Maildir/new/1700000001.M1P2.mail.example.org": NOTE,
        "Thunderbird/Inbox": mailbox(NOTE),
        "Thunderbird/Inbox.sbd/Dr. Lind": mailbox(NOTE),
    }
    others = [
        "Maildir/cur/.keep",
        "Maildir/dovecot-uidlist",
        "Maildir/.Sent/maildirfolder",
        "Thunderbird/Inbox.msf",
        ".git/a.txt",
    ]
    write_files(tmp_path, mails | dict.fromkeys(others, "x"))
    with pytest.warns(InputWarning, match="not documents: 1 .msf$"):
        files = list_documents([str(tmp_path)])
    assert [file.within.as_posix() for file in files] == list(mails)
    assert {(doc.kind, doc.text) for doc in onoma.read([file.path for file in files])} == {
        ("email", NOTE.decode())
    }


def test_a_mailbox_is_never_held_whole(tmp_path, monkeypatch):
    monkeypatch.setattr("onoma.formats.files._BLOCK_BYTES", 10_000)
    content = mailbox(*[multipart("mixed", BODY, part("image/png", bytes(10_000)))] * 150)
    path = write_files(tmp_path, {"a.mbox": content}) / "a.mbox"
    tracemalloc.start()
    with pytest.warns(InputWarning):
        read_document(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < len(content) / 2


def test_damaged_mail_is_refused_or_copied_and_never_crashes(tmp_path):
    headers = (
        b'From: "Lind, O" <o@x.org> (Al), =?utf-8?q?Zo=C3=AB?=:;\nDate: 4 Jan 2027 10:00 +0100\nSubject: a\n'
    )
    parts = [part("text/html; charset=utf-8", "<p>x"), attachment("a.csv", "a,b"), signed(BODY)]
    whole = mailbox(headers + multipart("mixed", *parts, b"Content-Type: message/rfc822\n\n" + headers), NOTE)
    chance, copies = random.Random(0), 0
    for _ in range(150):
        data = bytearray(whole)
        for _ in range(8):
            at = chance.randrange(len(data))
            data[at : at + chance.randrange(3)] = chance.choices(
                b'\n\r\0 "<>@:;,=?*\\(9\xff', k=chance.randrange(3)
            )
        path = write_files(tmp_path, {"a.mbox": data}) / "a.mbox"
        with warnings.catch_warnings(action="ignore"), suppress(InputError), path.open("rb") as original:
            mail_copies.write_copy(
                original, "a", read_document(path, everything=True), [], copy := io.BytesIO()
            )
            copies += bool(
                list(mail_copies.texts_of_copy(io.BufferedReader(io.BytesIO(copy.getvalue())), "a"))
            )
    assert copies > 100
