import subprocess
import sys

import pytest

import onoma

GANDHI = [
    "महात्मा गांधी ने कहा कि सत्य ही ईश्वर है।",
    "আজ মহাত্মা গান্ধীর জন্মদিন।",
    "మహాత్మా గాంధీ ఇలా అన్నారు.",
    "Вчера говорил Махатма Ганди.",
    "Today we remember Mahatma Gandhi.",
]
INDIRA = ["इंदिरा गांधी ने कहा कि देश एक है।", "Then Indira Gandhi spoke."]


def rows(texts, **options):
    return {own.name: own.documents for own in onoma.mentions(texts, **options)}


@pytest.mark.parametrize("order", [list, lambda texts: texts[::-1]])
def test_a_person_has_one_row_under_a_latin_spelling(order):
    assert rows(order(GANDHI + INDIRA), types=["PER"]) == {"Mahatma Gandhi": 5, "Indira Gandhi": 2}


@pytest.mark.parametrize(
    "names",
    [
        ["Vladimir Putin", "Wladimir Putin"],
        ["Anna Kournikova", "Anna Kurnikova"],
        ["Cipla Ltd", "Cipla Limited"],
        ["Cipla Ltd", "Cipla Limited", "Cipla"],
        ["Tata Sons Pvt. Ltd.", "Tata Sons Private Limited"],
    ],
)
def test_these_spellings_share_a_row(names):
    assert list(rows([f"Last year they paid {name} a fee." for name in names]).values()) == [len(names)]


@pytest.mark.parametrize(
    "names",
    [
        ["Daniel Novak", "Daniela Novak"],
        ["Mario Lopez", "Maria Lopez"],
        ["Anil Ambani", "Mukesh Ambani"],
        ["Anil Kumar", "Sunil Kumar"],
        ["Jan Berg", "Jon Berg"],
        ["John Smith", "John Smith Jr."],
        ["Mr John Smith", "Mrs John Smith"],
        ["Siemens AG", "Siemens Ltd"],
        ["Tata Motors Ltd", "Tata Motors Finance Ltd"],
    ],
)
def test_these_like_names_have_a_row_each(names):
    assert len(onoma.mentions([f"Last year they paid {name} a fee." for name in names])) == 2


def test_ids_part_what_the_matcher_would_join():
    names = onoma.NameList([("Mahatma Gandhi", "PER", 1), ("महात्मा गांधी", "PER", 2)])
    assert rows([GANDHI[0], GANDHI[-1]], name_list=names) == {"Mahatma Gandhi": 1, "महात्मा गांधी": 1}


def test_a_later_part_of_a_run_leaves_the_ids_as_they_were():
    pipeline, run = onoma.Pipeline(types=["PER"]), onoma.pipeline.Run()
    [first] = pipeline.pipe(GANDHI[:1], run=run)
    later = pipeline.pipe(GANDHI, run=run)
    assert {entity.id for doc in later for entity in doc.entities} == {first.entities[0].id}


def test_a_key_restores_each_spelling_as_it_was():
    texts = [GANDHI[0], GANDHI[-1], "Ask Anna Kournikova.", "Ask Anna Kurnikova."]
    masked = list(onoma.Masker(key=(key := onoma.Key())).mask_many(texts))
    assert all("[PER_" in text for text in masked)
    assert list(map(key.unmask, masked)) == texts


def test_a_listed_person_is_found_in_another_script():
    names = onoma.NameList({"Mahatma Gandhi": "LEADER", "Omar Lind": "STAFF"})
    for text in GANDHI[:-1]:
        [span] = onoma.tag(text, name_list=names, types=["LEADER", "STAFF"])
        assert span.type == "LEADER"
        assert 0.8 <= span.confidence < 1
    assert onoma.tag(INDIRA[0], name_list=names, types=["LEADER"]) == []
    assert onoma.mask(GANDHI[0], name_list=names).startswith("[LEADER] ने")
    assert rows(GANDHI + INDIRA, name_list=names, types=["LEADER"]) == {"Mahatma Gandhi": 5}


@pytest.mark.filterwarnings("ignore:The names that are listed as LEADER")
@pytest.mark.parametrize("label", ["OTHER", "LEADER"])
def test_a_likeness_to_a_listed_name_spares_nobody_from_masking(label):
    names = onoma.NameList({"Mahatma Gandhi": label})
    assert onoma.mask(GANDHI[0], name_list=names, types=["PER"]).startswith("[PER] ने")


def test_a_small_call_does_not_load_the_matcher():
    program = (
        "import onoma, sys; names = onoma.NameList({'Lena Ortiz': 'PER'});"
        "onoma.mentions(['Lena Ortiz met Omar Lind at Siemens AG.'], name_list=names);"
        "sys.exit('onoma.matching' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0
