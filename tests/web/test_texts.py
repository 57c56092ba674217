"""Documents, and a text with the user's corrections."""

import gzip
import io
from base64 import b64decode, b64encode

import pytest
from made_up_documents import mail, pdf, word

from onoma.formats.documents.reading import read_stream
from onoma.web import limits

TEXT = "Anna Berg joined Bank of Oslo. Mei Holm visited Gent."
ANNA, BANK, OSLO = ("Anna Berg", "PER"), ("Bank of Oslo", "ORG"), ("Oslo", "LOC")
MEI, GENT = ("Mei Holm", "PER"), ("Gent", "LOC")


def at(words, label):
    return {"type": label, "places": [[TEXT.index(words), TEXT.index(words) + len(words)]]}


@pytest.mark.parametrize(
    ("corrections", "names"),
    [
        ([], [ANNA, BANK, OSLO, MEI, GENT]),
        ([at("Bank of Oslo", "OTHER")], [ANNA, OSLO, MEI, GENT]),
        ([at("Bank of Oslo", "PER")], [ANNA, ("Bank of Oslo", "PER"), OSLO, MEI, GENT]),
        ([at("Oslo", "OTHER"), at("Anna Berg", "OTHER")], [BANK, MEI, GENT]),
        (
            [at("Anna Berg", "OTHER"), {"name": "Berg", "type": "PER"}],
            [("Berg", "PER"), BANK, OSLO, MEI, GENT],
        ),
        ([at("Anna Berg joined", "PER")], [("Anna Berg joined", "PER"), BANK, OSLO, MEI, GENT]),
        ([at("Holm", "PER")], [ANNA, BANK, OSLO, ("Holm", "PER"), GENT]),
        ([at("Holm", "LOC-GP")], [ANNA, BANK, OSLO, MEI, ("Holm", "LOC"), GENT]),
        (
            [at("Holm visited", "ORG"), at("visited Gent", "ORG")],
            [ANNA, BANK, OSLO, MEI, ("visited Gent", "ORG")],
        ),
        ([{"name": "GENT", "type": "PER"}], [ANNA, BANK, OSLO, MEI, ("Gent", "PER")]),
        ([{"name": "Gent", "type": "PER"}, at("Gent", "OTHER")], [ANNA, BANK, OSLO, MEI]),
        ([{"name": "Berg", "type": "ORG"}], [ANNA, BANK, OSLO, MEI, GENT]),
        ([{"name": "Visited", "type": "ORG"}], [ANNA, BANK, OSLO, MEI, ("visited", "ORG"), GENT]),
    ],
)
def test_corrections_settle_the_names(api, corrections, names):
    answer = api.post("/v1/text/marked", json={"text": TEXT, "corrections": corrections}).json()
    assert [(span["text"], span["type"]) for span in answer["spans"]] == names
    assert [(thing["name"], thing["type"]) for thing in answer["things"]] == names


@pytest.mark.parametrize(
    ("corrections", "types", "masked"),
    [
        ([at("Anna Berg", "OTHER")], ["PER"], "Anna Berg joined Bank of Oslo. [PER] visited Gent."),
        (
            [at("Anna Berg", "ORG"), at("Gent", "PER")],
            ["PER"],
            "Anna Berg joined Bank of Oslo. [PER] visited [PER].",
        ),
        (
            [at("Anna Berg", "OTHER"), at("Berg", "PER")],
            ["PER"],
            "Anna [PER] joined Bank of Oslo. [PER] visited Gent.",
        ),
        ([at("Bank of Oslo", "ORG-CO")], ["LOC"], "Anna Berg joined Bank of [LOC]. Mei Holm visited [LOC]."),
        ([at("Bank of Oslo", "OTHER")], ["LOC"], "Anna Berg joined Bank of [LOC]. Mei Holm visited [LOC]."),
    ],
)
def test_what_is_marked_is_masked_and_what_was_removed_is_not(api, corrections, types, masked):
    question = {"text": TEXT, "corrections": corrections, "types": types}
    assert api.post("/v1/text/masked", json=question).json()["text"] == masked


def test_a_name_with_a_capital_says_nothing_of_the_plain_word_beside_it(api):
    question = {"text": "Anna Berg visited Visited.", "corrections": [{"name": "Visited", "type": "ORG"}]}
    spans = api.post("/v1/text/marked", json=question).json()["spans"]
    assert [span["text"] for span in spans if span["is_corrected"]] == ["Visited"]


@pytest.mark.parametrize("label", ["LOC-GP", "ORG-CO", "PER", "OTHER"])
def test_a_type_from_elsewhere_reveals_nothing_and_overrules_no_context(shipped_api, label):
    text = "Dear Mr Lincoln, thank you. Sarah Lincoln called. Sydney told her manager that she is in Oslo."
    elsewhere = dict.fromkeys(["Lincoln", "Sarah", "Sydney", "Oslo"], label)
    plain, told = (
        shipped_api.post("/v1/text/marked", json={"text": text, "elsewhere": own}).json()["spans"]
        for own in ({}, elsewhere)
    )
    assert told == plain
    masked = shipped_api.post("/v1/text/masked", json={"text": text, "elsewhere": elsewhere}).json()["text"]
    assert masked == "Dear Mr [PER], thank you. [PER] called. [PER] told her manager that she is in Oslo."


def test_a_type_from_elsewhere_hides_a_missed_name_and_gives_a_fine_type(shipped_api):
    question = {
        "text": "In Oslo we asked the helpdesk, and we will ask again.",
        "elsewhere": {"helpdesk": "PER", "Will": "PER", "OSLO": "LOC-FA"},
    }
    masked = shipped_api.post("/v1/text/masked", json=question).json()["text"]
    assert masked == "In Oslo we asked the [PER], and we will ask again."
    [span] = shipped_api.post("/v1/text/marked", json=question).json()["spans"]
    assert (span["text"], span["fine_type"], span["is_corrected"]) == ("Oslo", "LOC-FA", False)


@pytest.mark.parametrize(
    ("original", "copy"),
    [
        ("", "masked.txt"),
        ("letter.pdf", "letter-masked.txt"),
        ("Report 2026 Rose_Baker.docx", "Report-2026-masked.txt"),
        ("okonkwo-ada_contract.txt", "contract-masked.txt"),
        ("John Smith notes.txt", "notes-masked.txt"),
        ("sick leave of will smith.txt", "sick-masked.txt"),
        ("LenaOrtiz Иванова.txt", "masked.txt"),
    ],
)
def test_a_copy_is_called_after_its_file_less_any_name(shipped_api, original, copy):
    question = {"text": "Mrs Rose Baker will be off sick.", "file_name": original}
    assert shipped_api.post("/v1/text/masked", json=question).json()["file_name"] == copy


def test_a_name_that_is_also_something_else_has_no_key(api):
    question = {"text": "Anna Berg visited Gent. Mei Holm visited Gent."}
    question["corrections"] = [{"type": "PER", "places": [[18, 22]]}]
    things = api.post("/v1/text/marked", json=question).json()["things"]
    assert [thing["key"] for thing in things] == ["anna berg", None, "mei holm", None]


@pytest.mark.parametrize(
    ("question", "cause"),
    [
        ({"corrections": [{"type": "=1"}]}, "unknown type"),
        ({"elsewhere": {"Gent": "=1"}}, "unknown type"),
        ({"corrections": [{"type": "PER", "places": [[3, 3]]}]}, "the place 3-3"),
        ({"corrections": [{"type": "PER", "places": [[0, 99]]}]}, "the place 0-99"),
        ({"corrections": [{"type": "PER", "places": [[-1, 2]]}]}, ">= 0"),
        ({"corrections": [{"type": "PER", "places": [[0, 10**7]]}]}, "places have over"),
        ({"text": "a" * (limits.DOCUMENT_CHARACTERS + 1)}, "over 1,000,000 characters"),
    ],
)
def test_a_bad_correction_is_told_its_cause(api, question, cause):
    response = api.post("/v1/text/marked", json={"text": TEXT} | question)
    assert (response.status_code, cause in response.json()["detail"]) == (422, True)


def read(api, file_name, file):
    return api.post("/v1/document", json={"file": b64encode(file).decode(), "file_name": file_name})


def test_a_document_gives_its_text_and_its_notes_each_time(api):
    for _ in range(2):
        answer = read(api, "a.pdf", pdf(TEXT, None)).json()
        assert answer["text"].strip() == TEXT
        assert "page 2" in answer["notes"][0]


@pytest.mark.parametrize("kind", ["docx", "eml", "pdf"])
def test_a_copy_in_its_own_format_has_the_corrections_of_single_mentions(shipped_api, kind):
    lines = ["Lena Ortiz met the twins.", "Lena Ortiz met the twins.", "We saw Omar Lind and the twins."]
    file = {"docx": word(*lines), "eml": mail("\n".join(lines)), "pdf": pdf("\n".join(lines))}[kind]
    text = read(shipped_api, f"a.{kind}", file).json()["text"]
    second, twins = text.rindex("Lena Ortiz"), text.rindex("twins")
    corrections = [
        {"type": "OTHER", "places": [[second, second + len("Lena Ortiz")]]},
        {"type": "ID", "places": [[twins, twins + len("twins")]]},
    ]
    masking = {"text": text, "corrections": corrections}
    question = {"file": b64encode(file).decode(), "file_name": f"a.{kind}", "masking": masking}
    answer = shipped_api.post("/v1/document/masked", json=question).json()
    copy = read_stream(io.BufferedReader(io.BytesIO(b64decode(answer["file"]))), answer["file_name"], "").text
    shown = shipped_api.post("/v1/text/masked", json=masking).json()["text"]
    assert copy.split()[-16:] == shown.split()[-16:]
    assert " ".join(copy.split()).endswith("Lena Ortiz met the [ID]. We saw [PER] and the [ID].")
    assert copy.count("Ortiz") == 1


def test_a_compressed_attachment_is_named_and_not_unpacked(api):
    answer = read(api, "a.eml", mail(TEXT, attachments=[("log.txt.gz", gzip.compress(b"Lima"))])).json()
    assert "Lima" not in answer["text"]
    assert "log.txt.gz is compressed" in answer["notes"][0]


def test_a_file_name_leads_to_no_file(api):
    assert read(api, __file__, b"Gent").json() == {
        "text": "Gent",
        "notes": [],
        "copy_format": None,
        "from_tables": [],
    }


@pytest.mark.parametrize(
    ("file_name", "file", "cause"),
    [
        ("a.txt", b" \n", "no text"),
        ("a.txt", gzip.compress(b"a"), "gzip"),
        ("a.txt", b"a" * (limits.DOCUMENT_CHARACTERS + 1), "over 1,000,000 characters"),
        ("a.pdf", pdf(TEXT, password="x"), "encrypted"),
        ("a.docx", word(TEXT)[:-99], "damaged"),
        ("a.doc", b"a", "save it as docx"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_document_is_told_its_cause(api, file_name, file, cause):
    response = read(api, file_name, file)
    assert (response.status_code, cause in response.json()["detail"]) == (422, True)
