import json
import pickle
import subprocess
import sys

import polars as pl
import pytest

import onoma
from onoma.labels import EXPRESSION_TYPES

TEXT = "Lena Ortiz paid €5 million on 2 March 2026 and left next Friday."


def found(text, types=EXPRESSION_TYPES):
    return [(span.text, span.type, span.value) for span in onoma.tag(text, types=types)]


def test_they_come_only_on_request():
    assert found(TEXT, None) == [("Lena Ortiz", "PER", None)]
    assert found(TEXT, ["date"]) == [("2 March 2026", "DATE", "2026-03-02"), ("next Friday", "DATE", None)]
    every = found(f"{TEXT} Write to lena@example.org.", ["all"])
    assert [kind for _, kind, _ in every] == ["PER", "MONEY", "DATE", "DATE", "EMAIL"]


def test_a_default_job_does_not_load_them():
    code = "import sys, onoma; onoma.mask('Ask Lena in May.'); assert 'onoma.expressions' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_span_with_a_value_is_still_six_fields():
    [span] = onoma.tag(TEXT, types=["MONEY"])
    assert isinstance(span, onoma.Span) and tuple(span) == (16, 26, "€5 million", "MONEY", "MONEY", 0.9)
    assert pickle.loads(pickle.dumps(span)).value == span._replace(start=0).value == "5000000 EUR"


def test_a_person_stays_a_person():
    text = "Theresa May spoke in May. May said that April Jones would come in April."
    kinds = [(text, kind) for text, kind, _ in found(text, ["PER", "DATE"])]
    assert kinds == [
        ("Theresa May", "PER"),
        ("May", "DATE"),
        ("May", "PER"),
        ("April Jones", "PER"),
        ("April", "DATE"),
    ]
    rows = {(entity.name, entity.mentions) for entity in onoma.mentions([text], types=["PER", "DATE"])}
    assert {("Theresa May", 2), ("May", 1)} <= rows
    masked = onoma.mask(text, types=["PER", "DATE"])
    assert masked == "[PER] spoke in [DATE]. [PER] said that [PER] would come in [DATE]."


@pytest.mark.parametrize(
    "text",
    [
        "Call 030 1234 2019 or (713) 446-1987.",
        "Patient no. 1987 lives at 1984 Elm Street.",
        "Kundennummer: 2019",
        "We upgraded to version 3.10.12 of Windows 2000.",
    ],
)
def test_an_identifier_or_a_version_is_no_date(text):
    assert found(text, ["DATE"]) == []


def test_mentions_groups_by_value(tmp_path):
    texts = ["It is due on 2 March 2026, in March, for €5m.", "Am 02.03.2026 sind 5 Millionen Euro fällig."]
    entities = onoma.mentions(texts, types=["DATE", "MONEY"])
    assert {(own.value, own.mentions, own.documents) for own in entities} == {
        ("2026-03-02", 2, 2),
        ("5000000 EUR", 2, 2),
        ("--03", 1, 1),
    }
    onoma.write_mentions(entities, tmp_path / "dates.parquet")
    assert pl.read_parquet(tmp_path / "dates.parquet")["value"].to_list() == [own.value for own in entities]


def test_each_comes_back_as_it_was_written():
    text = "Lena Ortiz paid 5\xa0€ on 2 March 2026 (2026-03-02), five euros on Monday"
    text += " and FIVE EUROS on 2 March 2026."
    key, types = onoma.Key(), ["PER", "DATE", "MONEY"]
    masked = onoma.mask(text, types=types, key=key)
    assert (
        masked
        == "[PER_1] paid [MONEY_1] on [DATE_1] ([DATE_2]), [MONEY_2] on [DATE_3] and [MONEY_3] on [DATE_1]."
    )
    key = onoma.Key.from_dict(json.loads(json.dumps(key.as_dict())))
    assert onoma.unmask(masked, key) == text
    assert onoma.mask("We march on 2 March 2026.", types=types, key=key) == "We march on [DATE_1]."


@pytest.mark.parametrize("source", ["note.txt", "notes.csv"])
def test_the_outputs_have_values_only_on_request(source, tmp_path):
    (tmp_path / source).write_text(f"text\n{TEXT}\n", "utf-8")
    for types in (None, ["PER", "MONEY"]):
        for output in ("spans.csv", "spans.jsonl"):
            onoma.tag_file(tmp_path / source, tmp_path / output, pipeline=onoma.Pipeline(types=types))
        table, line = pl.read_csv(tmp_path / "spans.csv"), json.loads((tmp_path / "spans.jsonl").read_bytes())
        if types:
            assert (
                table["value"].to_list()
                == [own.get("value") for own in line["spans"]]
                == [None, "5000000 EUR"]
            )
        else:
            assert "value" not in table.columns and "value" not in line["spans"][0]


def test_a_column_of_phone_numbers_has_no_dates(tmp_path):
    (tmp_path / "staff.csv").write_text("phone,born\n1987,12.03.1987\n2019,1960-01-31\n")
    onoma.mask_file(tmp_path / "staff.csv", tmp_path / "masked.csv", types=["DATE"])
    assert (tmp_path / "masked.csv").read_text() == "phone,born\n1987,[DATE]\n2019,[DATE]\n"


def test_a_heading_tells_dates_from_versions_amounts_and_scores():
    dates = {"dob": "14031957", "birth_date": "040357", "year": "2019", "paid": "1.12.2020", "start": "21:19"}
    others = {"appVersion": "10.11.12", "build": "2020.1.3", "Unit price (EUR)": "1999", "score": "21:19"}
    frame = pl.DataFrame([dates | others | {"total": "2020-03-12"}])
    masked = onoma.mask(frame, types=["DATE", "TIME"]).row(0)
    assert masked == (*["[DATE]"] * 4, "[TIME]", *others.values(), "[DATE]")


@pytest.mark.parametrize(
    "text", ["", "9" * 5000, "1," * 3000, "one " * 3000, "0 0.0 00:00 0-0 \ud800 ½ -", "$"]
)
def test_odd_text_gives_spans_that_are_in_it(text):
    assert all(text[span.start : span.end] == span.text for span in onoma.tag(text, types=["all"]))
