import json
import stat
from pathlib import Path

import pytest
from made_up_corpus import onoma as run
from made_up_documents import write_files

import onoma
from onoma import Key

SAVED = Path(__file__).parents[1] / "saved/key-1.json"
LETTER = "Lena Ortiz met Omar Lind. Ortiz paid. Write to omar@example.org."


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_files(Path("in"), {"Lena Ortiz.txt": LETTER, "b.csv": "note\nAsk Omar Lind today.\n"})


@pytest.fixture
def key():
    key = Key()
    assert onoma.mask(LETTER, key=key) == "[PER_1] met [PER_2]. [PER_1] paid. Write to [EMAIL_1]."
    return key


@pytest.mark.parametrize("label", ["[PER_1]", "PER_1", "[PER 1]", r"\[PER\_1\]", "[per-1]", r"PER\_1"])
def test_a_label_comes_back_however_it_is_spelt(key, label):
    assert onoma.unmask(f"Dear {label}, **{label}**'s turn", key) == "Dear Lena Ortiz, **Lena Ortiz**'s turn"


def test_unknown_labels_stay_and_are_named(key):
    with pytest.warns(onoma.InputWarning, match="PER_12, PHONE_1"):
        assert (
            key.unmask("[PER_12] [PHONE_1] [PER] SUPER_1 [PER_2]")
            == "[PER_12] [PHONE_1] [PER] SUPER_1 Omar Lind"
        )


@pytest.mark.parametrize("is_new", [True, False])
def test_text_that_looks_like_a_label_survives(key, is_new):
    key, text = Key() if is_new else key, "Lena Ortiz wrote [PER_1] and PER_2 to Devlin Brightwater."
    masked = onoma.mask(text, key=key)
    assert "Ortiz" not in masked
    assert Key.from_dict(key.as_dict()).unmask(masked) == text


def test_a_key_keeps_its_numbers_and_adds_new_ones(key):
    key.save("key.json")
    assert stat.S_IMODE(Path("key.json").stat().st_mode) == 0o600
    text = "Mark Ortiz thanked Omar Lind and Lena Ortiz."
    assert run("mask", text, "--key", "key.json").stdout == "[PER_3] thanked [PER_2] and [PER_1].\n"
    assert run("unmask", "[PER_3], [PER_1]", "--key", "key.json").stdout == "Mark Ortiz, Lena Ortiz\n"


@pytest.mark.parametrize(
    "texts",
    [
        ["Mr Halloran signed the lease.", "Mrs Halloran signed the lease."],
        ["Mr Halloran came, and later Mrs Halloran left."],
        ["Paul Smith came, and later Mark Smith left."],
        ["Paul Halloran signed the lease.", "Mrs Halloran signed the lease."],
        ["Priya Kumar signed the lease.", "Then Kumar said that he agreed."],
        ["Mario Ruiz debe 500 euros.", "María Ruiz está embarazada."],
        ["Dear Mrs Holloway, your mother, Margaret Holloway, died on Monday."],
        ["Mrs Holloway called about her son Kiran Holloway."],
        ["We asked Mark Halloran about the file of Halloran, Summer"],
        ["Daniel Novak signed the lease.", "Daniela Novak signed the lease."],
    ],
)
def test_two_people_never_share_a_number_in_one_run_or_in_several(texts):
    together, key = " ".join(onoma.Masker(key=Key()).mask_many(texts)), Key()
    apart = " ".join(onoma.mask(text, key=key) for text in texts)
    for masked in (together, apart):
        assert (masked.count("[PER_1]"), masked.count("[PER_2]")) == (1, 1)


def test_a_bare_surname_never_gets_the_number_of_a_person_from_an_earlier_run(key):
    assert onoma.mask("Then Ortiz left.", key=key) == "Then [PER_3] left."
    assert key.unmask("[PER_3]") == "Ortiz"


@pytest.mark.parametrize(
    ("text", "hidden"),
    [
        ("Lena Brightwater runs https://brightwater.org/shop now.", "rightwater"),
        (r"Open C:\Users\rose\Notes.txt", "rose"),
        ("Patient no. 12-345 and patient no. 123-45", "45"),
    ],
)
def test_domains_paths_and_numbers_come_back_as_they_were(text, hidden):
    masked = onoma.mask(text, key=(key := Key()))
    assert hidden not in masked
    assert key.unmask(masked) == text


def test_the_parts_of_names_come_back_into_their_own_cells():
    Path("a.csv").write_text(
        table := "first_name,last_name,note\nAnna,Berger,Anna Berger owes 5\nPaul,Berger,ok\n"
    )
    onoma.mask_file("a.csv", "b.csv", key="key.json")
    onoma.unmask_file("b.csv", "c.csv", "key.json")
    assert "Berger" not in Path("b.csv").read_text()
    assert Path("c.csv").read_text() == table


def test_a_folder_comes_back_with_its_names():
    assert run("mask", "-i", "in", "-o", "out", "--key", "key.json").exit_code == 0
    assert sorted(path.name for path in Path("out").iterdir()) == ["[PER_1].txt", "b.csv"]
    assert run("unmask", "-i", "out", "-o", "back", "--key", "key.json").exit_code == 0
    assert Path("back/Lena Ortiz.txt").read_text() == LETTER.replace(". Ortiz", ". Lena Ortiz")
    assert Path("back/b.csv").read_text() == Path("in/b.csv").read_text()


@pytest.mark.parametrize("path", ["out/key.json", "out/deep/../key.json", "in/b.csv", "missing/key.json"])
def test_a_key_in_a_bad_place_stops_all_copies(path):
    before = Path("in/b.csv").read_text()
    assert run("mask", "-i", "in", "-o", "out", "--key", path).exit_code
    assert not list(Path().glob("out/*"))
    assert Path("in/b.csv").read_text() == before


def test_no_copy_appears_unless_the_key_is_saved(monkeypatch):
    def fail(*_):
        raise OSError("the disk is full")

    monkeypatch.setattr(Key, "save", fail)
    with pytest.raises(OSError, match="full"):
        onoma.mask_file("in", "out", key="key.json")
    assert not list(Path("out").iterdir())


def test_a_key_that_another_run_has_changed_is_not_written_over(key):
    key.save("key.json")
    first, second = Key.load("key.json"), Key.load("key.json")
    onoma.mask("Ask Devlin Brightwater.", key=first)
    first.save("key.json")
    with pytest.raises(onoma.InputError, match="has changed"):
        second.save("key.json")


def test_a_key_of_the_first_format_opens():
    key = Key.load(SAVED)
    assert key.unmask("[PER_1], [PER_2], [EMAIL_1]") == "Lena Ortiz, Omar Lind, omar@example.org"
    assert onoma.mask("Ask Omar Lind.", key=key) == "Ask [PER_2]."


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"version": 2}, "later release"),
        ({"format": "x"}, "not a masking key"),
        ({"labels": [{}]}, "damaged"),
    ],
)
def test_a_strange_key_is_refused_and_left_as_it_is(change, cause):
    Path("key.json").write_text(text := json.dumps(json.loads(SAVED.read_text()) | change))
    result = run("mask", "Ask Lena Ortiz.", "--key", "key.json")
    assert (result.exit_code, result.stdout, Path("key.json").read_text()) == (1, "", text)
    assert cause in result.stderr


def test_a_listed_id_is_not_given_to_a_sister():
    names = onoma.NameList([("Ivan Petrov", "PER", 1)])
    masked = onoma.mask("Ivan Petrov and Ivana Petrova came.", name_list=names, key=Key())
    assert masked == "[PER_1] and [PER_2] came."


@pytest.mark.parametrize(
    "text",
    [
        "Please ask my good friend and neighbour Lena\nOrtiz about the boiler. Lena Ortiz\n knows it well.",
        "Send it to\r\n14 Elm Road\r\nLeeds LS6 2AB\r\n\r\nand soon.",
        "> I have asked my good friend and neighbour Lena\n> Ortiz about it. Lena Ortiz said no.",
        "We met on the long and rainy day of 2 March\n2026, and not on 2 March 2026.",
        "I have asked my good friend and neighbour Lena\nOrtiz about it.\n\nLena Ortiz\nLena Ortiz\n",
    ],
)
def test_a_line_break_within_a_hidden_span_comes_back_in_its_place(text):
    masked = onoma.mask(text, key=(key := Key()), types=["PER", "ADDRESS", "DATE"])
    assert not any(word in masked for word in ("Lena", "Ortiz", "Elm", "Leeds", "2026"))
    key.save("key.json")
    assert onoma.unmask(masked, "key.json") == text


def test_a_name_that_went_over_two_lines_comes_back_once_and_whole_in_an_answer():
    onoma.mask("Please ask my good friend and neighbour Lena\nOrtiz about the boiler.", key=(key := Key()))
    assert key.unmask("Ask [PER_1] [PER_1]. [PER_1]\nknows.") == "Ask Lena Ortiz. Lena Ortiz\nknows."
