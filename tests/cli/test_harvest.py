"""The commands of docs/harvest.md, from a dump to an evaluated model."""

import gzip
import json
import random
import re
import shlex
from pathlib import Path

import polars as pl
from harvest.made_up_dumps import BUSINESS, HUMAN, LAKE, dump_of, item, onoma

from onoma.harvest.definitions import read_definitions

PAGE = Path(__file__).parents[2] / "docs/harvest.md"


def example(language):
    return re.search(f"```{language}\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.DOTALL)[1]


def made_up_entities():
    chance = random.Random(0)
    forms = {HUMAN: ("Anna {}", "Anna {}"), BUSINESS: ("{} Ltd", "{} GmbH"), "Q9001": ("Lake {}", "{}see")}
    for number in range(1, 301):
        hypernym, word = chance.choice(list(forms)), "".join(chance.choices("abdeiklmnortu", k=6)).title()
        english, german = forms[hypernym]
        yield item(number, {"en": english.format(word), "de": german.format(word)}, hypernym)
    yield item(9001, "tarn", superclasses=[LAKE])
    yield item(9002, "Rex", "Q144")


def test_the_walk(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("latest-all.json.gz").write_bytes(gzip.compress(dump_of(made_up_entities())))
    for line in example("sh").replace("\\\n", "").splitlines():
        command, _, target = line.partition(" > ")
        arguments = shlex.split(command)[1:]
        result = onoma(*arguments)
        assert result.exit_code == 0, result.stderr
        if target:
            Path(target).write_bytes(result.stdout_bytes)
    train, test = (pl.read_parquet(f"{side}.parquet") for side in ("train", "test"))
    assert len(train) + len(test) == 600 and 20 < len(test) < 120
    assert not set(train["entity"]) & set(test["entity"])
    assert pl.read_csv("unclaimed.csv")["hypernym"].to_list() == ["Q144"]
    assert json.loads(onoma(*arguments, "--json").stdout)["overall"][0]["f1"] > 0.9


def test_the_examples_of_types_and_records(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("types.toml").write_text(example("toml"))
    assert read_definitions("types.toml").negative["ORG-CO"] == ["Q515", "Q3918", "Q3914"]
    Path("types.toml").write_text("types.BANK.positive = ['bank']")
    onoma("harvest", "-", "--types", "types.toml", "--no-aliases", "-o", "banks.csv", stdin=example("json"))
    assert pl.read_csv("banks.csv")["name"].to_list() == ["Acme Savings", "Acme Sparkasse"]


def test_a_language_that_matches_nothing_is_named(tmp_path):
    def harvest(labels, *options):
        return onoma(
            "harvest", "-", "-o", tmp_path / "n.csv", *options, stdin=dump_of([item(1, labels, HUMAN)])
        )

    result = harvest({"en": "Ada"}, "--languages", "english")
    assert result.exit_code == 1 and "no entity has a name in english" in result.stderr
    result = harvest({"en": "Ada"}, "--languages", "EN", "--languages", "fr")
    assert result.exit_code == 0 and "no entity has a name in fr:" in result.stderr
    assert "english does not look like" in harvest({"mul": "Ada"}, "--languages", "english").stderr
