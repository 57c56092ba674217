import pytest

import onoma
from onoma.entities.linking import Linker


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
