import textwrap
from itertools import cycle

import pytest

from onoma.text.sentences import split_sentences

PROSE = (
    "The talks that Angela Merkel and Barack Obama held with the European Central Bank in Frankfurt am Main "
    "went on until Jan de Vries of the Royal Dutch Shell Group arrived from New York City. "
)
HINDI = "कल सचिन तेंदुलकर और राहुल द्रविड़ ने भारतीय रिज़र्व बैंक के गवर्नर से नई दिल्ली में मुलाकात की थी। "
NAMES = [
    ["Angela Merkel", "Barack Obama"],
    ["Jan van der Berg", "Maria de la Cruz"],
    ["Ursula von der Leyen", "Luiz Inácio Lula da Silva", "Mohammed bin Rashid Al Maktoum", "de Vries"],
    ["Anna Maria Lopez Garcia", "Juan Carlos Perez Ortega", "Rosa Elena Diaz Moreno"],
    ["Bank of New South Wales", "University of the West Indies", "Royal Bank of Scotland"],
    ["मोहनदास करमचंद गांधी", "सरदार वल्लभ भाई पटेल"],
    ["डॉ. भीम राव आंबेडकर", "लाल बहादुर शास्त्री जी", "अटल बिहारी वाजपेयी जी", "पी. वी. नरसिंह राव"],
    ["மு. க. ஸ்டாலின்", "ஏ. பி. ஜே. அப்துல் கலாம்", "எம். எஸ். சுப்புலட்சுமி"],
]


def sentences(text, **options):
    return [text[own[0].start : own[-1].end] for own in split_sentences(text, **options)]


def justified(text, width):
    *lines, last = textwrap.wrap(text, width)
    for at, line in enumerate(lines):
        words = line.split()
        gaps = range(len(words) - 1)
        for _, gap in zip(range(width - len(line)), cycle(gaps[:: (-1) ** at]), strict=False):
            words[gap] += " "
        lines[at] = " ".join(words)
    return "\n".join([*lines, last])


@pytest.mark.parametrize("names", NAMES)
@pytest.mark.parametrize("case", [str, str.lower, str.upper])
@pytest.mark.parametrize("item", ["{}", "{},", "  {}", "→ {}", "(1) {}"])
@pytest.mark.parametrize(
    "opening", ["", "Present:\n", "These people came to the meeting that we held on Monday:\n"]
)
def test_each_item_of_a_list_stands_alone(names, case, item, opening):
    text = case(opening + "\n".join(map(item.format, names)))
    assert sentences(text)[-len(names) + 1 :] == [case(item.format(name)).strip() for name in names[1:]]


@pytest.mark.parametrize(
    "text",
    [
        "Kind regards,\nJan van der Berg\nHead of sales and marketing\nAcme Trading Ltd.\njan@example.org",
        "Thanks,\nPriya Nair\nTata Consultancy Services\n+91 22 5550 1234",
        "Mrs Anna de Wit\n12 Upper Mill Street, Flat 4\nNewcastle upon Tyne NE1 4XF\nUnited Kingdom",
        "From: Jan de Vries\nTo: Maria Lopez, Peter van Dam\nCc: Li Wei\nSubject: Lunch in Gent.",
        "Name of applicant: Ravi Kumar Sharma\nName of father: Mohan Lal Sharma\nPlace of birth: New Delhi",
        "नाम: रवि कुमार शर्मा\nपिता का नाम: मोहन लाल शर्मा\nपता: नई दिल्ली।",
        "Dear Jan de Vries,\nMaria Lopez asked me to write to you about the meeting in Gent.",
        "We invited:\nJan van der Berg\nMaria de la Cruz\nPeter ten Have.",
        "jan van der berg\nmaria de la cruz\nthey all came to the meeting that we held on monday.",
        "Call the office of Jan Smit\nMaria Lopez needs the report\nBook a room for Peter Bos",
    ],
)
def test_each_line_of_a_block_stands_alone(text):
    assert sentences(text) == text.splitlines()


@pytest.mark.parametrize(
    "marked",
    [
        "Angela Merkel\t|Barack Obama \t |Paris\t\n|Li Wei",
        "We saw these people at the house of Jan\n|Maria Lopez\t|Madrid\t|came late.",
        "Name           |City\n|Angela Merkel  |Berlin\n|Li Wei         |New York",
        "Angela Merkel  |Berlin  |12 votes\n|Li Wei         |Paris   |40 votes",
        "jan de vries  |den haag\n|li wei        |paris",
        "Angela Merkel      |Barack Obama",
        "Name: Jan Smit     |City: Gent",
        "We met Angela  Merkel in New   York.  |She left.",
        "We met Angela     Merkel in Berlin.",
        "Angela    Merkel",
    ],
)
def test_cells_start_at_the_bars(marked):
    assert sentences(marked.replace("|", "")) == [part.strip() for part in marked.split("|")]


@pytest.mark.parametrize(
    "text", [PROSE, PROSE.lower(), PROSE.upper(), HINDI], ids=["cased", "lower", "upper", "hi"]
)
@pytest.mark.parametrize("width", [36, 50, 72])
@pytest.mark.parametrize(
    "lay_out", [textwrap.fill, justified, lambda text, width: textwrap.fill(text, width).replace(" ", "  ")]
)
def test_prose_is_not_taken_for_a_list_or_a_table(text, width, lay_out):
    text = lay_out(text * 8, width)
    assert sentences(text) == sentences(text, splits_items=False)


def test_without_the_switch_tabs_and_lists_are_left_as_format_1_expects():
    for text in ("Angela Merkel\tBarack Obama", "Jan van der Berg\nMaria de la Cruz", "Ann Li  Gent"):
        assert sentences(text, splits_items=False) == [text]
