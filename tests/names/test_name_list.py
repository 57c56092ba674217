import pytest

from onoma import InputError, NameList


def found(name, text):
    return [text[start:end] for start, end, _ in NameList({name: "PER"}).find(text)]


@pytest.mark.parametrize(
    ("name", "text", "mention"),
    [
        ("Lena Ortiz", "ask LENA  ORTIZ's office", "LENA  ORTIZ"),
        ("Lena Ortiz", "> ask Lena\r\n> Ortíz", "Lena\r\n> Ortíz"),
        ("ORTIZ, Lena", "Ask Lena Ortiz.", "Lena Ortiz"),
        ("J. K. Adams", "by J.K. Adams, who", "J.K. Adams"),
        ("Acme, Inc.", "at Acme Inc. today", "Acme Inc."),
        ("Acme Intl. Trading", "at Acme Intl. Trading", "Acme Intl. Trading"),
        ("Jean-Paul O'Neil", "Jean Paul O’Neil came", "Jean Paul O’Neil"),
        ("Müller", "Das ist Müllers Auto.", "Müllers"),
        ("Kovács Péter", "Találkoztam Kovács Péterrel.", "Kovács Péterrel"),
        ("Anna", "Annát nem láttam.", "Annát"),
        ("Virtanen", "Soitin Virtaselle eilen.", "Virtaselle"),
        ("Jan Kowalski", "Nie ma Jana Kowalskiego.", "Jana Kowalskiego"),
        ("Анна Петрова", "Письмо Анне Петровой.", "Анне Петровой"),
        ("Ayşe", "Ayşe'nin evi", "Ayşe"),
        ("முருகன்", "அவர் முருகனுக்கு எழுதினார்", "முருகனுக்கு"),
        ("மார்க்", "மார்க்கினால் வந்தது", "மார்க்கினால்"),
        ("சென்னை", "சென்னையில் மழை", "சென்னையில்"),
        ("രാമൻ", "രാമന്റെ വീട്", "രാമന്റെ"),
        ("రమేష్", "రమేష్‌కు చెప్పాను", "రమేష్‌కు"),
        ("রহিম", "রহিমের বাড়ি", "রহিমের"),
        ("पाटील", "पाटीलांनी सांगितले", "पाटीलांनी"),
        ("김민수", "김민수에게 물었다", "김민수에게"),
        ("王伟", "我见了王伟先生", "王伟"),
    ],
)
def test_a_name_is_found_as_texts_spell_it(name, text, mention):
    assert found(name, text) == [mention]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("Mark", "The market fell."),
        ("Mark", "Market prices"),
        ("Pat", "patrol"),
        ("Paul", "Paula was there."),
        ("William", "Ask for Williams."),
        ("Anna Berg", "I met Anna. Berg is a town."),
        ("Anna Berg", "Anna\n\nBerg, Anna\tBerg, Anna Berger"),
        ("Andrea Berg", "Das ist Andreas Berg."),
        ("C++", "Plan C"),
        ("राम", "रामायण"),
    ],
)
def test_a_longer_word_or_two_sentences_are_not_the_name(name, text):
    assert found(name, text) == []


def test_cells_are_typed_whole():
    names = NameList([("Apple", "org-co"), ("apple", "Fruit"), ("Daniel Novak", "PER"), ("-", "OTHER")])
    cells = [
        "Apple",
        "apple",
        "Apple pie",
        " novak, daniel",
        "DANIEL  NOVÁK",
        "Danielem Novakem",
        "Daniela Novak",
    ]
    assert names.types_of([*cells, "-", None, 3]) == [
        *("ORG-CO", "Fruit", None, "PER", "PER", "PER", None),
        *("OTHER", None, None),
    ]
    assert names.types == ["Fruit", "ORG-CO", "OTHER", "PER"]


def test_a_name_needs_a_type():
    with pytest.raises(InputError, match="'Anna' and None"):
        NameList({"Anna": None})
