"""The names of files and folders, which can give a person away as their text can."""

import re
from collections.abc import Sequence
from pathlib import PurePath

from onoma.doc import Cell, Column, Doc
from onoma.entities.name_words import ORDINARY, is_person
from onoma.names.classifier import shipped_classifier
from onoma.pipeline import Pipeline
from onoma.text.matching import split_words, word_key

_LIKELY, _SURE = 0.5, 0.9
# No word list or model tells "report" from "ada" surely enough, with no context.
_KINDS_OF_FILE = """
    agenda agreement appendix application article chapter complaint contract copy cv document draft email
    final form interview invoice letter mail meeting memo message minutes note notes proposal reply report
    request resume review statement summary text transcript
""".split()


def path_docs(stems: Sequence[str], pipeline: Pipeline) -> list[Doc]:
    """Make a label of each name of a file or a folder, with a slash after it, as in a path.

    The tagger would take many of their words for people. So the spans are only the full names on which it
    and the classifier agree, and the rest is left to what the run knows.
    """
    people = [kind for kind in pipeline.types if is_person(kind)]
    as_words = ("".join(map(_capitalised, re.split(r"(?<=[ _.+-])", stem))) for stem in stems)
    docs = []
    for stem, spans in zip(stems, pipeline.tagger.tag_many(as_words), strict=True):
        names = [
            span for span in spans if span.type in people and " " in span.text and span.confidence >= _LIKELY
        ]
        answers = (
            shipped_classifier().classify([name.text for name in names], min_confidence=_SURE)
            if names
            else []
        )
        doc = Doc(f"{stem}/", cells=[Cell(0, len(stem) + 1, Column(""), is_label=True)])
        doc.spans = [
            name._replace(text=stem[name.start : name.end], confidence=_SURE)
            for name, answer in zip(names, answers, strict=True)
            if answer.type == "PER"
        ]
        docs.append(doc)
    return docs


def _capitalised(word: str) -> str:
    """Give a word a capital, and a space for the sign after it. Its length stays."""
    return re.sub(r"[_.+-]$", " ", word[:1].upper()[:1] + word[1:])


def name_of_copy(file_name: str, doc: Doc, ending: str = ".txt") -> str:
    """Name the download of one masked text, with only those words of its file's name that tell nothing."""
    hidden = " ".join(span.text for entity in doc.entities for span in entity.spans)
    shown, hidden_keys = (set(map(word_key, split_words(text)[0])) for text in (doc.text, hidden))
    harmless = shown.union(_KINDS_OF_FILE).difference(hidden_keys, ORDINARY)
    words = split_words(PurePath(file_name).stem)[0]
    kept = [
        word
        for word in words
        if (word.isdigit() and len(word) < 5) or (word.isalpha() and word_key(word) in harmless)
    ]
    return "-".join([*kept, f"masked{ending}"])
