"""The tagger as a finder."""

import re
from collections.abc import Iterator, Sequence

from onoma.doc import Doc, Span
from onoma.identifiers.labels import label_of_field
from onoma.tagging.tagger import Tagger, shipped_tagger

# The probability from which a word goes if it is also part of a known name. It was chosen on the dev splits.
LEAST_GUESS = 0.04

_QUOTED_KEY = re.compile(r'"[a-z_][A-Za-z\d_]{0,40}":')  # of JSON within a log or a cell
_NEXT_FIELD = re.compile(r" (\S{1,20}):")  # as in "Lena Ortiz Tel:"


class TaggerFinder:
    """Finds names with a tagger, and guesses at the words that may be within a name of `guessed_types`.

    The shipped tagger is None, so that another process loads it for itself.
    """

    def __init__(self, tagger: Tagger | None, guessed_types: Sequence[str] = ()) -> None:
        self._tagger, self._guessed_types = tagger, guessed_types

    def find(self, docs: Sequence[Doc]) -> Iterator[list[Span]]:
        tagger = self._tagger or shipped_tagger()
        weighed = tagger.weigh_tokens(map(_without_labels, docs), self._guessed_types, LEAST_GUESS)
        for doc, (spans, guesses) in zip(docs, weighed, strict=True):
            doc.guesses = guesses
            yield spans


def _without_labels(doc: Doc) -> str:
    """Give the text with tabs in place of labels, which name no one, and of the cells that have no letter."""
    pieces, copied = [], 0
    for start, end, _, _, is_label in doc.cells:
        if is_label or not any(map(str.isalpha, doc.text[start:end])):
            pieces += [doc.text[copied:start], "\t" * (end - start)]
            copied = end
    text = "".join([*pieces, doc.text[copied:]])
    if '":' in text:
        text = _QUOTED_KEY.sub(lambda key: "\t" * len(key[0]), text)
    if ":" in text:
        text = _NEXT_FIELD.sub(_blanked_if_numbering, text)
    return text


def _blanked_if_numbering(label: re.Match[str]) -> str:
    is_numbering = label[1] == "DOB" or label_of_field(label[1]).kind.startswith(("ID", "PHONE"))
    return "\t" * len(label[0]) if is_numbering else label[0]
