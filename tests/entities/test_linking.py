import pytest

import onoma
from onoma.entities.index import Index
from onoma.entities.linking import Linker
from onoma.pipeline import Run


def things(kind, *names, common_words="the"):
    """Groups the names of one document. A title before a name is in the text, and not in its span."""
    text, spans = common_words, []
    for titled in names:
        title, _, name = titled.rpartition("|")
        text += f"; {title} "
        spans.append(onoma.Span(len(text), len(text) + len(name), name, kind, kind, 0.9))
        text += name
    given = dict(zip(spans, names, strict=True))
    return sorted(sorted(map(given.get, entity.spans)) for entity in Linker().link(onoma.Doc(text), spans))


@pytest.mark.parametrize(
    ("kind", "names", "common_words"),
    [
        (
            "PER",
            ["Adam Neumann", "Neumann", "NEUMANN", "Neumann's", "A. Neumann", "Adam", "Neumann, Adam"],
            "the",
        ),
        ("PER", ["Adam J. Neumann", "Adam Neumann", "Mr Neumann"], "the"),
        ("PER", ["Angela Merkel", "Merkels"], "und"),
        ("PER", ["Jan Kowalski", "Jana Kowalskiego", "Kowalskiemu"], "nie"),
        ("PER", ["मिलिंद पाटील", "पाटीलांनी"], ""),
        ("ORG", ["Siemens AG", "Siemens"], "the"),
        ("ORG", ["the World Health Organization", "WHO"], "the"),
        ("LOC", ["Москва", "Москве", "Москву"], ""),
    ],
)
def test_these_are_one(kind, names, common_words):
    assert things(kind, *names, common_words=common_words) == [sorted(names)]


@pytest.mark.parametrize(
    ("kind", "names", "common_words"),
    [
        ("PER", ["Adam Neumann", "Rebekah Neumann", "Neumann"], "the"),
        ("PER", ["Daniel Novak", "Daniela Novak"], "the"),
        ("PER", ["Andreas Berg", "Andrea Berg"], "und"),
        ("PER", ["Jan Novák", "Jana Nováková"], "je"),
        ("PER", ["John Smith", "John Smith Jr."], "the"),
        ("ORG", ["Google", "Google DeepMind"], "the"),
        ("LOC", ["New York", "York", "Mexico", "Mexico City"], "the"),
    ],
)
def test_these_stay_apart(kind, names, common_words):
    assert things(kind, *names, common_words=common_words) == [[name] for name in sorted(names)]


def test_a_compound_does_not_keep_a_short_form_from_its_name():
    assert things("PER", "Adam Neumann", "Neumann-critic", "Neumann")[0] == ["Adam Neumann", "Neumann"]


def test_an_entity_has_its_spellings_and_passages():
    texts = ["Adam Neumann resigned. NEUMANN said nothing.", "Then Adam Neumann spoke."]
    [adam] = onoma.mentions(texts, types=["PER"])
    assert adam[:6] == ("Adam Neumann", "PER", "PER", 3, 2, ["NEUMANN"])
    assert adam.passages[0] == ("Text 1", None, "", "Adam Neumann", " resigned. NEUMANN said nothing.")


def test_a_path_is_read(tmp_path):
    (tmp_path / "a.md").write_text("Ask **Lena Ortiz** today.")
    assert onoma.mentions(tmp_path)[0].passages == [
        (str(tmp_path / "a.md"), None, "Ask ", "Lena Ortiz", " today.")
    ]
    with pytest.raises(TypeError, match="not a path"):
        onoma.mask(tmp_path)


def test_endings_and_legal_forms_join_across_documents():
    texts = [
        "Это письмо Владимиру Путину.",
        "Вчера Владимир Путин приехал.",
        "He left Siemens AG.",
        "She left Siemens.",
    ]
    assert [(own.name, own.documents) for own in onoma.mentions(texts)] == [
        ("Siemens AG", 2),
        ("Владимир Путин", 2),
    ]


def rows(texts, **options):
    return {own.name: sorted(own.other_spellings) for own in onoma.mentions(texts, **options)}


TWAIN = onoma.NameList([("Mark Twain", "PER", 1), ("Samuel Clemens", "PER", 1)])


@pytest.mark.parametrize("separate", [list, lambda texts: [" ".join(texts)]])
def test_an_id_joins_unlike_names_and_their_short_forms(separate):
    texts = separate(["Mark Twain wrote it.", "Dr Samuel Clemens was paid. Clemens left.", "Ask Mark Twain."])
    assert rows(texts, name_list=TWAIN) == {"Mark Twain": ["Clemens", "Samuel Clemens"]}
    masked = " ".join(onoma.Masker(style="numbered", name_list=TWAIN).mask_many(texts))
    assert masked == "[PER_1] wrote it. Dr [PER_1] was paid. [PER_1] left. Ask [PER_1]."


@pytest.mark.parametrize(
    "listed",
    [
        [("Adam J. Neumann", "PER", 1), ("Adam Neumann", "PER", 2)],
        [("Adam Müller", "PER", 1), ("Adam Muller", "PER", 2)],
        [("Siemens AG", "ORG", 1), ("Siemens", "ORG", 2)],
    ],
)
def test_two_ids_part_like_names(listed):
    text = f"We paid {listed[0][0]}, and then we paid {listed[1][0]} too."
    assert len(rows([text], name_list=onoma.NameList([row[:2] for row in listed]))) == 1
    assert rows([text], name_list=onoma.NameList(listed)) == {row[0]: [] for row in listed}
    masked = onoma.mask(text, style="numbered", name_list=onoma.NameList(listed))
    assert "_1]" in masked and "_2]" in masked


def test_a_listed_short_form_is_whom_the_list_says():
    names = onoma.NameList([("Rebekah Neumann", "PER", "r"), ("Neumann", "PER", "r")])
    assert rows(["Adam Neumann came. Neumann left.", "Ask Rebekah Neumann."], name_list=names) == {
        "Rebekah Neumann": ["Neumann"],
        "Adam Neumann": [],
    }


def test_an_id_keeps_the_spellings_that_joined_without_it():
    names = onoma.NameList([("Lena Ortiz", "PER", 1), ("Cipla", "ORG", 1)])
    texts = ["Lena M. Ortiz joined Cipla Ltd in May.", "Lena Ortiz left Cipla. Ortiz is ill."]
    assert [own.documents for own in onoma.mentions(texts, name_list=names)] == [2, 2]


def test_a_wife_does_not_get_her_husband_s_id():
    masked = onoma.mask("Mrs Mark Twain met Samuel Clemens.", style="numbered", name_list=TWAIN)
    assert masked == "Mrs [PER_1] met [PER_2]."


def test_an_alias_of_two_people_joins_neither(tmp_path):
    (path := tmp_path / "ours.csv").write_text(
        "name,type,alias\nLena Ortiz,PER,Lenchen; The Chief\nOmar Lind,PER,The Chief\nHeron,PROJECT,\n"
    )
    text = "Lena Ortiz and Omar Lind work on Heron. Lenchen is in. Ask The Chief."
    assert rows([text], name_list=onoma.NameList.read(path)) == {
        "Lena Ortiz": ["Lenchen"],
        **{name: [] for name in ("Omar Lind", "Heron", "The Chief")},
    }


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Samuel Clemens wrote it. Samuel Clemens is Mark Twain.", {"Mark Twain": ["Samuel Clemens"]}),
        ("Samuel Clemens wrote it.", {"TWAIN, Mark": ["Samuel Clemens"]}),
    ],
)
def test_a_row_goes_under_the_listed_name_and_not_its_alias(tmp_path, text, expected):
    (path := tmp_path / "ours.csv").write_text('name,type,alias\n"TWAIN, Mark",PER,Samuel Clemens\n')
    assert rows([text], name_list=onoma.NameList.read(path)) == expected


def test_a_key_keeps_a_join_and_gives_way_to_a_parting():
    key = onoma.Key()
    onoma.mask("Mark Twain is Samuel Clemens.", key=key, name_list=TWAIN)
    assert onoma.mask("Ask Samuel Clemens today.", key=key) == "Ask [PER_1] today."
    parted = onoma.NameList([("Mark Twain", "PER", 1), ("Samuel Clemens", "PER", 2)])
    text = "Samuel Clemens met Mark Twain."
    assert key.unmask(onoma.mask(text, key=key, name_list=parted)) == text


def test_an_id_that_another_list_gives_to_another_person_restores_no_wrong_name():
    key = onoma.Key()
    onoma.mask(
        "Lena Ortiz came, and L. Ortiz left.", key=key, name_list=onoma.NameList([("Lena Ortiz", "PER", 1)])
    )
    names = onoma.NameList([("Luis Ortiz", "PER", 1), ("L. Ortiz", "PER", 1)])
    assert key.unmask(onoma.mask("Ask Luis Ortiz.", key=key, name_list=names)) == "Ask Luis Ortiz."


def people_among(text, *names, **options):
    """Lists the people of a text, if a tagger takes the first place of each name for one."""
    spans = [
        onoma.Span(at := text.index(name), at + len(name), name, "PER", "PER", own) for name, own in names
    ]
    doc, index, run = onoma.Doc(text, spans=spans), Index(), Run()
    run.known.learn([doc])
    doc.entities = run.linker.link(doc, spans)
    index.add([doc])
    return [entity.name for entity in index.entities(run.known) if entity.type == "PER"]


def test_a_word_that_is_seldom_taken_for_a_name_is_no_person():
    assert people_among("विकास आया। ", ("विकास", 0.7)) == ["विकास"]
    assert people_among("विकास आया। " + "देश का विकास हुआ। " * 50, ("विकास", 0.7)) == []


def test_a_title_alone_is_no_person():
    assert people_among("Mr President met Omar Lind.", ("Mr President", 0.9), ("Omar Lind", 0.5)) == [
        "Omar Lind"
    ]


def test_a_listed_person_is_always_one():
    names = onoma.NameList({"President": "PER"})
    assert rows(["The President came."], name_list=names, types=["PER"]) == {"President": []}
