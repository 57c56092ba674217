"""A small corpus that a tagger learns without fault, and a way to run commands on it."""

from itertools import product

from click.testing import CliRunner

from onoma.cli.main import main

PEOPLE = ["Anna Berg", "Omar Lind", "Mei Holm", "Ivan Dahl"]
PLACES = ["Gent", "Oslo", "Pune", "Lima"]
FEATURES = "words,affixes,first,shapes"


def sentences():
    """Rows of token, PoS, outer tag and inner tag."""
    for person, place in product(PEOPLE, PLACES):
        given, family = person.split()
        subject = [(given, "NNP", "B-PER", "O"), (family, "NNP", "I-PER", "O")]
        stop = (".", "STOP", "O", "O")
        yield [*subject, ("visited", "VERB", "O", "O"), (place, "NNP", "B-LOC", "O"), stop]
        bank = [("Bank", "NNP", "B-ORG", "O"), ("of", "ADP", "I-ORG", "O"), (place, "NNP", "I-ORG", "B-LOC")]
        yield [*subject, ("joined", "VERB", "O", "O"), *bank, stop]


def write_corpus(path, columns=(0, 2, 3)):
    lines = ("".join("\t".join(row[at] for at in columns) + "\n" for row in rows) for rows in sentences())
    path.write_text("\n".join(lines), "utf-8")
    return path


def onoma(*arguments, stdin=None):
    return CliRunner().invoke(main, list(map(str, arguments)), input=stdin, catch_exceptions=False)
