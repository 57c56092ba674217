"""Which names come out, and under which types."""

import json
from pathlib import Path

import polars as pl
import pytest
import xlsxwriter
from harvest.made_up_dumps import (
    BUSINESS,
    CITY,
    HUMAN,
    LAKE,
    UNIVERSITY,
    dump_of,
    item,
    onoma,
    people,
    statement,
)

from onoma.harvest import grouping
from onoma.harvest.definitions import read_definitions
from onoma.labels import TYPES
from onoma.names.labelled import read_labelled_names

EXCERPTS = Path(__file__).parents[3] / "shared/data/wikidata"


@pytest.fixture
def harvest(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(entities, *options, columns=("name", "type")):
        result = onoma("harvest", "-", "-o", "names.parquet", *options, stdin=dump_of(entities))
        assert result.exit_code == 0, result.stderr
        return sorted(pl.read_parquet("names.parquet").select(columns).rows())

    return run


def test_the_shipped_lists_cover_the_types_and_do_not_overlap():
    definitions = read_definitions()
    assert tuple(definitions.positive) == TYPES
    listed = [own for hypernyms in (*definitions.positive.values(), definitions.exclude) for own in hypernyms]
    assert len(listed) == len(set(listed))
    assert {own for hypernyms in definitions.negative.values() for own in hypernyms} <= set(listed)


def test_only_the_best_statements_with_a_value_count(harvest):
    old = {"mainsnak": {"datavalue": {"value": {"numeric-id": 5}}}, "rank": "normal"}
    entities = [
        item(1, "preferred", HUMAN, statement(LAKE, "preferred")),
        item(2, "deprecated", statement(HUMAN, "deprecated"), LAKE),
        item(3, "numeric", {"mainsnak": {"snaktype": "somevalue"}, "rank": "normal"}, old) | {"aliases": []},
        item(4, "property", HUMAN) | {"type": "property", "id": "P4"},
        {"type": "item", "id": "Q6", "labels": [], "aliases": [], "claims": []},
        item(7, "disambiguation", HUMAN, "Q4167410"),
    ]
    assert harvest(entities) == [("deprecated", "LOC-OT"), ("numeric", "PER"), ("preferred", "LOC-OT")]


def test_subclasses_count_through_cycles_but_not_from_afar(harvest):
    chain = [item(101, "", superclasses=[LAKE, "Q103"])]
    chain += [item(number, "", superclasses=[f"Q{number - 1}"]) for number in range(102, 106)]
    assert harvest([item(1, "near", "Q104"), item(2, "far", "Q105"), *chain]) == [("near", "LOC-OT")]


def test_the_nearest_listed_class_wins(harvest):
    classes = [item(101, "", superclasses=[BUSINESS, "Q102"]), item(102, "", superclasses=[CITY])]
    assert harvest([item(1, "Acme", "Q101"), *classes]) == [("Acme", "ORG-CO")]


def test_subclasses_may_come_from_a_table(harvest):
    Path("edges.csv").write_text(f"Class;Superclass\nhttp://www.wikidata.org/entity/Q101; {LAKE}\n")
    assert harvest([item(1, "Tarn", "Q101")], "--subclasses", "edges.csv") == [("Tarn", "LOC-OT")]
    Path("edges.csv").write_text("class,superclass\nQ101,\n")
    assert "no row with both" in onoma("harvest", "-", "-o", "a.csv", "--subclasses", "edges.csv").stderr


def test_subclasses_may_come_from_one_of_several_sheets(harvest):
    with xlsxwriter.Workbook("edges.xlsx") as book:
        for sheet, superclass in (("Old", CITY), ("New", LAKE)):
            pl.DataFrame({"class": ["Q101"], "superclass": [superclass]}).write_excel(book, sheet)
    options = ("--subclasses", "edges.xlsx", "--sheet", "New")
    assert harvest([item(1, "Tarn", "Q101")], *options) == [("Tarn", "LOC-OT")]


def test_both_policies(harvest):
    entities = [item(1, "Yale", "Q101", BUSINESS), item(101, "", superclasses=[UNIVERSITY])]
    assert harvest(entities) == [("Yale", "ORG-ER")]
    assert harvest(entities, "--policy", "keep-all") == [("Yale", "ORG-CO"), ("Yale", "ORG-ER")]


def test_languages_variants_and_the_default_label(harvest):
    labels = {"mul": "Ada", "pt-br": "Adá", "pt": "Adá", "zh-hant": "愛達", "zh-yue": "阿達", "nb": "Åda"}
    entities = [item(1, labels, HUMAN, aliases={"pt": ["Condessa"]})]

    def names(*options):
        return [":".join(row) for row in harvest(entities, *options, columns=("lang", "name"))]

    assert names() == ["mul:Ada", "no:Åda", "pt:Adá", "pt:Condessa", "yue:阿達", "zh:愛達"]
    assert names("--languages", "PT,de,nb", "--no-aliases") == ["de:Ada", "no:Åda", "pt:Adá"]
    assert names("--languages", "pt-br", "--keep-variants") == ["pt-br:Adá"]


@pytest.mark.parametrize("rows_in_memory", [1, 100])
def test_the_papers_filters(harvest, monkeypatch, rows_in_memory):
    monkeypatch.setattr(grouping, "_ROWS_IN_MEMORY", rows_in_memory)
    names = ["Cher", "Malcolm X", "!!! ???", "Anna Berg", "Anna Berg"]
    entities = [*(item(number, name, HUMAN) for number, name in enumerate(names)), item(9, "Anna Berg", LAKE)]
    assert harvest(entities, "--multiword", "--unique", columns=("type", "entity")) == [
        ("LOC-OT", "Q9"),
        ("PER", "Q3"),
    ]


def test_sampling_thins_only_the_large_types(harvest):
    rows = harvest([*people(1000), item(5000, "Kivu", LAKE)], "--per-type", 100)
    assert ("Kivu", "LOC-OT") in rows
    assert 60 < len(rows) < 140


def test_unclaimed_hypernyms_are_ranked_and_named(harvest):
    entities = [
        item(1, "Rex", "Q144"),
        item(2, "Ada", "Q144", HUMAN),
        item(3, "Tom", "Q146"),
        item(144, "dog"),
    ]
    harvest(entities, "--unclaimed", "unclaimed.csv")
    assert pl.read_csv("unclaimed.csv").rows() == [("Q144", "dog", 2, 1, "Rex"), ("Q146", None, 1, 1, "Tom")]


def test_no_name_becomes_a_formula(harvest):
    onoma("harvest", "-", "-o", "names.csv", stdin=dump_of([item(1, "=1+1", HUMAN), item(2, "+44", HUMAN)]))
    assert Path("names.csv").read_text() == "name,lang,type,entity\n'=1+1,en,PER,Q1\n'+44,en,PER,Q2\n"
    assert read_labelled_names(["names.csv"])["name"].to_list() == ["=1+1", "+44"]
    assert harvest([item(1, "=1+1", HUMAN)]) == [("=1+1", "PER")]


def test_any_knowledge_base_with_its_own_types(harvest):
    Path("types.toml").write_text('[types.PET]\npositive = ["dog", 7]\nnegative = ["statue"]\n')
    records = [
        {"id": "bn:1", "hypernyms": ["collie"], "names": {"EN": ["Lassie", "Pal"], "de": "Lassie"}},
        {"id": 2, "hypernyms": [7, "statue"], "names": {"en": "Balto"}},
        {"id": "collie", "subclass_of": ["dog"]},
    ]
    Path("kb.jsonl").write_text("\ufeff" + "\r\n".join(map(json.dumps, records)), encoding="utf-8")
    assert onoma("harvest", "kb.jsonl", "--types", "types.toml", "-o", "pets.csv").exit_code == 0
    rows = ["name,lang,type,entity", "Lassie,en,PET,bn:1", "Pal,en,PET,bn:1", "Lassie,de,PET,bn:1"]
    assert Path("pets.csv").read_text().splitlines() == rows


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_types_as_people_save_and_type_them(tmp_path, line_end):
    lines = [
        "\ufeff# mine",
        "types.BANK.positive = ['bank', 'lender']",
        "types.ORG-ER.positive = ['school']",
        "types.SHOP = {positive = ['shop'], negative = ['org-er', 'bank']}",
    ]
    (tmp_path / "types.toml").write_bytes(line_end.join(lines).encode())
    assert read_definitions(tmp_path / "types.toml").negative["SHOP"] == ["org-er", "school", "bank"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[types.A]\npositives = ['Q5']", "type 'A': Object contains unknown field `positives`"),
        ("[types.A]\npositive = 'Q5'", "Expected `array`"),
        ("[types.A\n", "line 1"),
        ("", "missing required field `types`"),
        (
            "[types.A]\npositive = ['Q6']",
            "no entity has a type (unclaimed hypernyms: Q5); give --types",
        ),
    ],
)
def test_unusable_types_are_explained(harvest, text, message):
    Path("types.toml").write_text(text)
    result = onoma("harvest", "-", "--types", "types.toml", "-o", "names.csv", stdin=dump_of(people(1)))
    assert result.exit_code == 1
    assert message in result.stderr
    assert not Path("names.csv").exists()


@pytest.mark.skipif(not EXCERPTS.is_dir(), reason="needs the real excerpts in ../shared/data/wikidata")
def test_real_excerpts(tmp_path):
    def types(*options):
        result = onoma("harvest", *EXCERPTS.glob("*.json.*"), "-o", tmp_path / "names.parquet", *options)
        assert "bad lines: 0" in result.stderr
        return set(pl.read_parquet(tmp_path / "names.parquet").select("entity", "type").rows())

    alone, with_edges = types(), types("--subclasses", EXCERPTS / "p279.tsv")
    assert {("Q31", "LOC-GP"), ("Q2052", "ORG-SP"), ("Q22566039", "LOC-OT")} <= alone & with_edges
    assert ("Q1521", "LOC-FA") in with_edges - alone


def test_held_out_entities_have_no_namesake_in_training(harvest):
    """Entities are linked in threes, the first to the second by one name and that to the third by another."""
    linked = [
        item(1000 + at, {"en": f"Link {at}", "de": f"LINK {at + (at % 3 < 2)}"}, HUMAN) for at in range(900)
    ]
    entities, columns = people(200) + linked, ("name", "entity")
    training = harvest(entities, "--hold-out", "test.parquet", columns=columns)
    test = pl.read_parquet("test.parquet").select(columns).rows()
    assert 10 < len(test) < 50
    for column in (0, 1):
        assert {row[column].lower() for row in test}.isdisjoint(row[column].lower() for row in training)
    assert sorted(training + test) == harvest(entities, columns=columns)
