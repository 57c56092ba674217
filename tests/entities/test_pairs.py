import csv
from pathlib import Path

import pytest
from made_up_corpus import onoma as run
from made_up_documents import write_files

import onoma
from onoma.entities import pairs

NAMES = onoma.NameList({f"Unit {number}": "UNIT" for number in range(100)})


def counts(texts):
    entities = onoma.mentions(texts, name_list=NAMES, types=["UNIT"])
    numbers = {own.id: int(own.name.split()[1]) for own in entities}
    return {(numbers[own.id], numbers[other]): count for own in entities for other, count in own.appears_with}


def test_a_pair_counts_once_a_page():
    page = "and so on " * 400
    assert counts(["Unit 1, Unit 2 and Unit 1", f"Unit 2, Unit 1 {page} Unit 3 {page} Unit 1, Unit 2"]) == {
        (1, 2): 3,
        (2, 1): 3,
    }


def test_a_long_list_gives_pairs_in_proportion_to_its_length():
    found = counts([", ".join(NAMES.listed)])
    assert (0, 20) in found
    assert (0, 21) not in found


def test_the_rarer_pairs_are_forgotten_with_a_warning(monkeypatch):
    monkeypatch.setattr(pairs, "MOST_PAIRS", 50)
    with pytest.warns(onoma.InputWarning, match="over 50 pairs"):
        found = counts(["Unit 0, Unit 99"] * 3 + [", ".join(NAMES.listed)])
    assert found[0, 99] == 3
    assert len(found) <= 2 * 50


def test_the_table_has_the_columns_of_gephi_and_a_node_for_each_namesake(tmp_path):
    entities = [
        onoma.Entity("Jordan", "PER", "PER", 3, 1, [], id=5, appears_with=[(2, 3), (9, 2), (7, 1)]),
        onoma.Entity("Jordan", "LOC", "LOC-GP", 2, 1, [], id=2, appears_with=[(5, 3)]),
        onoma.Entity("=Lind", "PER", "PER", 1, 1, [], id=7, appears_with=[(5, 1)]),
    ]
    onoma.write_pairs(entities, tmp_path / "pairs.csv")
    assert (tmp_path / "pairs.csv").read_text().splitlines() == [
        "Source,Target,Type,Weight,source_type,target_type",
        "Jordan,Jordan (2),Undirected,3,PER,LOC",
        "Jordan,'=Lind,Undirected,1,PER,PER",
    ]


def test_the_command_writes_pairs_and_overwrites_no_input(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_files(Path("in"), {"a.txt": "Lena Ortiz met Omar Lind.", "b.txt": "Omar Lind paid Lena Ortiz."})
    run("mentions", "in", "--pairs", "pairs.csv")
    [row] = csv.DictReader(Path("pairs.csv").read_text().splitlines())
    assert (row["Source"], row["Target"], row["Weight"]) == ("Lena Ortiz", "Omar Lind", "2")
    assert "also an input" in run("mentions", "in", "--pairs", "in/a.txt").stderr
    assert "same file" in run("mentions", "in", "--pairs", "x.csv", "-o", "x.csv").stderr


def test_a_format_that_pairs_lack_is_refused_without_an_option_that_would_not_help(tmp_path):
    (tmp_path / "a.txt").write_text("Lena Ortiz met Omar Lind.")
    told = run("mentions", tmp_path / "a.txt", "--pairs", tmp_path / "pairs.gexf").stderr
    assert ".csv" in told and "--format" not in told
    with pytest.raises(onoma.InputError, match=r"\.txt$"):
        onoma.write_pairs([], tmp_path / "pairs.gexf")
