import json
import random
from pathlib import Path

import pytest

import onoma
from onoma.errors import OptionError
from onoma.formats.model_file import load_model, save_model
from onoma.matching.model import MatchModel
from onoma.matching.pairs import score_pairs

SAVED = Path(__file__).parents[1] / "saved"
SPELLINGS = {
    "Narendra Modi": ["नरेंद्र मोदी", "நரேந்திர மோடி", "নরেন্দ্র মোদী", "నరేంద్ర మోదీ", "നരേന്ദ്ര മോദി", "ਨਰਿੰਦਰ ਮੋਦੀ"],
    "Sharad Pawar": ["शरद पवारांनी", "Shri Sharad Pawar", "PAWAR, SHARAD", "SHARADPAWAR"],
    "Viktor Orbán": ["Orbán Viktornak", "Виктора Орбана"],
    "William Henry Gates": ["Bill Gates", "W. H. Gates"],
    "Xi Jinping": ["习近平"],
    "Kim Jong-un": ["김정은"],
    "Cipla Ltd": ["Cipla Limited", "M/s. CIPLA"],
    "Tata Consultancy Services Ltd": ["TCS Ltd", "TATA CONSULTANCY SERV"],
}
OTHERS = [
    ("Mukesh Ambani", "Anil Ambani"),
    ("मुकेश अंबानी", "Anil Ambani"),
    ("John Smith Jr.", "John Smith Sr."),
    ("Tata Motors Ltd", "Tata Motors Finance Ltd"),
    ("Alpha Fund II LP", "Alpha Fund III LP"),
    ("Mr A. Berg", "Mrs A. Berg"),
    ("K. Sharma", "R. Sharma"),
    ("Rajesh Sharma", "Rakesh Sharma"),
]


def test_each_kind_of_spelling_finds_its_entry():
    expected = {own: entry for entry, spellings in SPELLINGS.items() for own in spellings}
    found = onoma.match(expected, list(SPELLINGS))
    assert dict(zip(expected, (own.name for own in found), strict=True)) == expected


@pytest.mark.parametrize(("first", "second"), OTHERS)
def test_relatives_and_subsidiaries_stay_apart(first, second):
    assert onoma.match_score(first, second) < 0.5
    assert onoma.match([first], [second, *SPELLINGS]) == [onoma.Match()]
    assert [own.number for own in onoma.dedupe([first, second])] == [1, 2]


@pytest.mark.parametrize("names", [[], [None], ["", " ", "?!", "\0"], ["Anna Berg " * 2000]])
def test_what_is_no_name_matches_nothing(names):
    assert onoma.match(names, ["Anna Berg", *names]) == [onoma.Match()] * len(names)
    assert onoma.match(["Anna Berg"], names) == [onoma.Match()]
    assert score_pairs(names, names).tolist() == [0] * len(names)
    assert len(onoma.dedupe(names)) == len(names)


def test_namesakes_are_shown_and_not_chosen_between():
    entries = ["John Smith", "Jane Smith", "Lena Ortiz"]
    torn, sure = onoma.match(["J. Smith", "Jane Smith"], entries)
    assert (torn.name, sorted(own.row for own in torn.namesakes)) == (None, [0, 1])
    assert (sure.row, sure.namesakes) == (1, ())
    (both,) = onoma.match(["J. Smith"], entries, top=2)
    assert {both.row, both.alternatives[0].row} == {0, 1}


def test_the_spellings_of_one_id_are_no_rivals():
    entries = ["Lena Ortiz", "ORTIZ, Lena"]
    assert onoma.match(["Lena Ortiz"], entries, ids=[7, 7])[0].confidence > 0.9
    assert len(onoma.match(["Lena Ortiz"], entries, ids=[7, 8])[0].namesakes) == 2


def test_bad_options_are_refused():
    for options in ({"top": 0}, {"min_confidence": 2}, {"ids": [1, 2]}):
        with pytest.raises(OptionError):
            onoma.match(["a"], ["a"], **options)


def test_a_pair_has_one_score_either_way_round_and_beside_any_other():
    first, second = ["Sharad Pawar", "Lena Ortiz"], ["शरद पवारांनी", "Ortiz, Lena"]
    alone = [score_pairs([other], [one], "PER")[0] for one, other in zip(first, second, strict=True)]
    assert score_pairs(first, second, "PER") == pytest.approx(alone, abs=1e-4)
    assert min(alone) > 0.5


def test_groups_do_not_chain_whatever_the_order_of_the_rows():
    expected = {
        "J. Berg": "J. Berg",
        "BERG, JOHAN": "Johan Berg",
        "Johan Berg": "Johan Berg",
        "Julia Berg": "Julia Berg",
    }
    expected |= {"Cipla Ltd": "Cipla Limited", "Cipla Limited": "Cipla Limited", None: None, " ": None}
    for seed in range(3):
        names = random.Random(seed).sample(list(expected), len(expected))
        groups = onoma.dedupe(names)
        assert [own.canonical for own in groups] == [expected[name] for name in names]
        assert list(dict.fromkeys(own.number for own in groups if own.number)) == [1, 2, 3, 4]


def test_a_model_of_the_first_format_gives_the_scores_that_it_gave():
    first, second, scores = zip(*json.loads((SAVED / "matcher-1.json").read_text("utf-8")), strict=True)
    assert score_pairs(
        first, second, "PER", model=MatchModel.load(SAVED / "matcher-1.model")
    ) == pytest.approx(scores, abs=1e-4)


@pytest.mark.parametrize("array", ["row_starts", "partner_starts", "partners", "chunks"])
def test_tables_that_a_kernel_would_overrun_are_refused(tmp_path, array):
    contents = load_model(SAVED / "matcher-1.model", "matcher", lambda contents: contents)
    contents.arrays[array] = ~contents.arrays[array]
    save_model(tmp_path / "bad.model", "matcher", contents)
    with pytest.raises(onoma.DamagedModelError):
        MatchModel.load(tmp_path / "bad.model")


@pytest.mark.parametrize(
    "names",
    [
        ["ROSENSON, Greta C", "ROSENSON, Carla G"],
        ["محمد علي حسن", "أحمد علي حسن", "محمود علي حسن"],
        ["John Berg", "Mary Berg", "John & Mary Berg"],
        ["Daniel Weiss", "Danielle Weiss"],
        ["Александр Иванов", "Александра Иванова"],
        ["Mohammed bin Salman", "Salman bin Mohammed"],
    ],
)
def test_the_members_of_a_family_stay_apart(names):
    assert len({group.number for group in onoma.dedupe(names)}) == len(names)
