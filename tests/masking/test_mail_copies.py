import email.policy
import io
import random
import re
from base64 import b64encode
from mailbox import Maildir, mbox
from urllib.parse import quote

import openpyxl
import pytest
from made_up_documents import word, write_files
from made_up_mail import attachment, mailbox, multipart, part, signed
from PIL import Image

import onoma
from onoma import InputError, InputWarning, pipeline
from onoma.formats.documents import mail_copies, sources
from onoma.formats.documents.reading import read_document

BODY = part("text/plain", "Please ask Lena Ortiz about it.")
FIRST_NAMES = ["Rosalind", "Jürgen", "Marta", "Priya", "Győző", "Devlin"]
SURNAMES = ["Thackeray", "Müllerhoff", "Kowalczyk", "Venkataraman", "Szentgyörgyi", "Brightwater"]


def parsed(data):
    """Open a copy as a client would, and insist that nothing in it is amiss."""
    message = email.message_from_bytes(data, policy=email.policy.strict)
    assert not [defect for own in message.walk() for value in own.values() for defect in value.defects]
    return message


@pytest.fixture
def mask(tmp_path):
    def masked(content, name="a.eml", **options):
        onoma.mask_file(write_files(tmp_path / "in", {name: content}) / name, tmp_path / name, **options)
        return (tmp_path / name).read_bytes()

    return masked


def encoded(text):
    return f"=?utf-8?B?{b64encode(text.encode()).decode()}?="


def workbook(*rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(stream := io.BytesIO())
    return stream.getvalue()


def planted(name, chance, depth=0):
    """Make a message with a name in every place, in an order and in wrappings that are left to chance."""
    first, last = name.split()
    login = re.sub(r"[^a-z]", "", last.lower())
    address, sentence = f"{login}@{login}.example", f"We met {name} on Monday."
    headers = [
        *(
            f"{own}: {chance.choice([encoded(name), name])} <{address}>"
            for own in ("From", "Reply-To", "Sender")
        ),
        f'To: "{last}, {first}" <{address}>, {address} ({name}),\n {login}@localhost',
        f"Cc: Team: {encoded(f'{last}, {first}')} </O=FIRM/CN={login}>;",
        f"Bcc: {name}",
        f"Subject: {encoded(f'Re: Notes from {first} ')}\n {encoded(last)}",
        f"Date: Mon, 4 Jan 2027 10:00:00 +0100 ({name})",
        *(f"{own}: <1.{login}@{login}> ({name})" for own in ("Message-ID", "References", "In-Reply-To")),
        *(f"{own}: {name} {address}" for own in ("Received", "DKIM-Signature", "Thread-Topic", "Status")),
        f"X-{login}: 1",
    ]
    page = f"""<title>{name}</title><!-- {name} --><style>.{login} {{}}</style><p class={login}>We met
        <b>{first}</b> <a href="mailto:{address}">{last}</a> today.
        <img alt="{name}" src="//{login}"><{login}>"""
    parts = [
        multipart("alternative", part("text/plain", sentence), part("text/html", page)),
        part(f"text/plain; charset=utf-16; x={login}", sentence.encode("utf-16"), f"Content-ID: <{login}>"),
        part("text/plain", sentence, f"Content-Disposition: inline; filename*=utf-8''{quote(name)}.txt"),
        attachment(f"C:/{login}/{first}_{last}_notes.md", f"[{name}](x) was **here**."),
        attachment(encoded(f"{name}.docx"), word(sentence)),
        attachment("page.html", page),
        attachment("staff.csv", f"Surname,Note\n{last},{sentence}\n"),
        attachment("staff.xlsx", workbook(["Surname"], [last])),
        attachment("card.vcf", f"N:{last};{first}\nFN:{name}\nUID:{login}"),
        part("text/calendar", f"ORGANIZER;CN={name}:mailto:{address}"),
        attachment(f"{name}.zip", sentence),
        part("application/pgp-signature", sentence),
        *([] if depth else [part("message/rfc822", planted(name, chance, 1))]),
    ]
    chance.shuffle(headers)
    chance.shuffle(parts)
    content = multipart("mixed", *parts).replace(b"\n\n", f"\n\n{name}\n".encode(), 1) + name.encode()
    return "\n".join(headers).encode() + b"\n" + chance.choice([bytes, signed])(content)


@pytest.mark.parametrize("seed", range(3))
def test_no_place_in_a_mail_keeps_a_name(mask, tmp_path, seed):
    chance = random.Random(seed)
    names = [
        f"{first} {last}"
        for first, last in zip(*(chance.sample(own, 2) for own in (FIRST_NAMES, SURNAMES)), strict=True)
    ]
    content = mailbox(*(planted(name, chance) for name in names)).replace(b"\n", [b"\n", b"\r\n"][seed % 2])
    with pytest.warns(InputWarning, match=r"\.zip"):
        shown = mask(content, "a.mbox", style=["label", "numbered", "block"][seed]).decode()
    messages = [parsed(box.get_bytes(key)) for box in [mbox(tmp_path / "a.mbox")] for key in box.iterkeys()]
    for own in (own for message in messages for own in message.walk()):
        shown += " ".join(own.values())
        if file_name := own.get_filename():
            path = write_files(tmp_path, {file_name: own.get_payload(decode=True)}) / file_name
            shown += " ".join(doc.source for doc in onoma.read(path, everything=True))
        if own.get_content_maintype() == "text":
            shown += own.get_content()
    words = {own for word in " ".join(names).lower().split() for own in (word, re.sub("[^a-z]", "", word))}
    assert [word for word in words if len(word) > 3 and word in shown.lower()] == []
    assert len(messages) == 2 and shown.count("on Monday.") >= 16


@pytest.mark.parametrize(
    ("header", "mailboxes"),
    [
        ('"Ortiz, Lena" <lo@x.org>, o@x.org (Omar Lind)', [("[PER]", "EMAIL"), ("[PER]", "EMAIL")]),
        (f"{encoded('Büro, Süd')} <b@x.org>; <root>", [("Büro, Süd", "EMAIL"), ("", "unknown")]),
        ("undisclosed-recipients:;", [("undisclosed-recipients", "unknown")]),
    ],
)
def test_addresses_stay_valid(mask, header, mailboxes):
    addresses = parsed(mask(f"To: {header}\n".encode() + BODY))["To"].addresses
    assert [(own.display_name, own.addr_spec) for own in addresses] == [
        (shown, f"{login}@masked.invalid") for shown, login in mailboxes
    ]


def test_threads_dates_and_flags_hold_from_run_to_run(mask):
    start = b"From: Jan Berg <j@x.org>\nDate: Mon, 4 Jan 2027 10:00 +0100\nX-Mozilla-Status: 0009\n"
    first = parsed(mask(start + b"Message-ID: <1@host>\n" + part("text/plain", "Ask Jan, or Mr Berg.")))
    mail_copies._secret.cache_clear()
    reply = parsed(
        mask(b"Message-ID: <2@host>\nReferences: <0@host>\n <1@host>\nIn-Reply-To: <1@host>\n" + BODY)
    )
    assert (
        first["Message-ID"] == reply["In-Reply-To"] == reply["References"].split()[1] != reply["Message-ID"]
    )
    assert (first["Date"], first["X-Mozilla-Status"]) == ("Mon, 04 Jan 2027 10:00:00 +0100", "0009")


def test_signatures_are_dropped(mask):
    text = "-----BEGIN PGP SIGNED MESSAGE-----\nHash: SHA256\n\nHello\n-----BEGIN PGP SIGNATURE-----\n\nAB\n"
    inner = part("text/plain", text + "-----END PGP SIGNATURE-----\n")
    copy = parsed(
        mask(multipart("signed", inner, attachment("smime.p7s", "x", "application/x-pkcs7-signature")))
    )
    assert (copy.get_content_type(), copy.get_content()) == ("text/plain", "Hello\n")


def test_pictures_are_left_out_and_named(mask):
    Image.new("L", (9, 9)).save(picture := io.BytesIO(), "png")
    with pytest.warns(InputWarning, match="passed over .*: face.png"):
        copy = parsed(mask(multipart("mixed", BODY, attachment("face.png", picture.getvalue()))))
    assert copy.get_content() == "Please ask [PER] about it.\n"


def test_unmask_gives_the_mail_back(mask, tmp_path):
    head = (
        f"From: {encoded('Jürgen Müllerhoff')} <jm@example.org>\nSubject: A call from Lena Ortiz\n".encode()
    )
    parts = [
        part("text/html", "<p>Ask <b>Lena Ortiz</b> &amp; me."),
        part("text/plain", "Hello\nFrom us Mon Jan  4 10:00:00 2027\n>From here"),
        attachment("Lena Ortiz.csv", "name,n\nLena Ortiz,1\n"),
    ]
    masked = mask(
        mailbox(b"Cc: <al@x.org>\n" + head + multipart("mixed", *parts)), "a.mbox", key=tmp_path / "key"
    )
    assert b'From: "[PER_1]" <EMAIL_2@masked.invalid>' in masked and b"<b>[PER_2]</b> &amp;" in masked
    onoma.unmask_file(tmp_path / "a.mbox", tmp_path / "back.mbox", tmp_path / "key")
    back, original = (read_document(tmp_path / own).text for own in ("back.mbox", "in/a.mbox"))
    assert back == original.replace("<al@x.org>", "al@x.org")
    assert mask(masked, "again.mbox").count(b"<EMAIL_2@masked.invalid>") == 1


@pytest.mark.parametrize("plain_text", [False, True])
def test_a_mailbox_that_is_masked_in_shares_gets_the_same_copy(tmp_path, monkeypatch, plain_text):
    notes = [b"Subject: Tea &amp; cake\n" + BODY, part("text/plain", ""), attachment("empty.txt", "")]
    write_files(tmp_path / "in", {"Inbox": mailbox(*notes * 3), "z.txt": "Ask Omar Lind."})
    onoma.mask_file(tmp_path / "in", tmp_path / "whole", plain_text=plain_text)
    monkeypatch.setattr(sources, "_MAILBOX_SHARE", 1)
    assert len(list(onoma.read(tmp_path / "in/Inbox", everything=True))) == 6
    onoma.mask_file(tmp_path / "in", tmp_path / "shares", plain_text=plain_text)
    whole, shares = (
        [own.read_text() for own in sorted((tmp_path / to).iterdir())] for to in ("whole", "shares")
    )
    assert whole == shares and whole[0].count("ask [PER] about") == 3


def test_names_in_the_names_of_attachments_are_hidden(mask):
    names = ["devlin_brightwater_passport.txt", "lena.ortiz@x.org.txt", "price-list_2027.txt"]
    copy = parsed(mask(multipart("mixed", *(attachment(name, "x") for name in names))))
    shown = [own.get_filename() for own in copy.iter_attachments()]
    assert shown[0].startswith("[PER]") and "brightwater" not in shown[0]
    assert shown[1:] == ["[EMAIL].txt", "price-list_2027.txt"]


def test_a_folder_of_thunderbird_keeps_its_subfolders(tmp_path):
    write_files(tmp_path / "in", dict.fromkeys(["Lena Ortiz", "Lena Ortiz.sbd/Old"], mailbox(BODY)))
    onoma.mask_file(tmp_path / "in", tmp_path / "out", style="numbered")
    assert sorted(own.name for own in (tmp_path / "out").iterdir()) == ["[PER_1]", "[PER_1].sbd"]


def test_a_maildir_stays_one_without_its_host(tmp_path, monkeypatch):
    monkeypatch.setattr(pipeline, "_BATCH_SIZE", 1)  # so that other processes read it
    names = [
        f"{folder}cur/1700000000.M{n}.ortiz-laptop:2,RS" for folder in ("", ".Lena Ortiz/") for n in (1, 2)
    ]
    write_files(tmp_path / "in", dict.fromkeys(names, multipart("mixed", BODY, attachment("a.zip", "x"))))
    with pytest.warns(InputWarning, match="a.zip") as caught:
        onoma.mask_file(tmp_path / "in", tmp_path / "out", threads=2)
    assert len(caught) == 4
    assert "ortiz" not in str(list((tmp_path / "out").rglob("*"))).lower()
    inbox = Maildir(tmp_path / "out", create=False)
    shown = [
        (own.get_flags(), own.get_payload()) for box in (inbox, inbox.get_folder("[PER]")) for own in box
    ]
    assert shown == [("RS", "Please ask [PER] about it.\n")] * 4


@pytest.mark.parametrize(
    "leaky",
    [
        f"X-Any: {encoded('Lena Ortiz')}\n\n".encode(),
        part("text/html", "<b>Le</b>na Ortiz"),
        part("text/html", "<a title='Lena Ortiz'>"),
        attachment("Lena Ortiz.txt", "x"),
        attachment("a.xlsx", workbook(["Lena Ortiz"])),
        b"Content-Type: message/rfc822\n\n" + BODY,
    ],
    ids=range(6),
)
def test_the_check_finds_what_a_faulty_writer_would_leave(mask, monkeypatch, leaky):
    monkeypatch.setattr(mail_copies, "write_copy", lambda *arguments: arguments[-1].write(leaky))
    with pytest.raises(InputError, match="would still show 'Lena Ortiz'"):
        mask(BODY)


def test_a_sender_whose_name_is_ordinary_words_is_hidden_in_the_header_and_the_body(mask):
    head = f"From: {encoded('Day, Sunny')} <sd@x.com>\nTo: hs@x.com (Happy Spring)\n\n"
    copy = mask(f"{head}Ask Sunny about it.\n".encode())
    assert not any(word in copy for word in (b"Sunny", b"Day", b"Happy", b"Spring"))
