"""The tagger as a finder."""

from collections.abc import Iterator, Sequence

from onoma.doc import Doc, Span
from onoma.tagging.tagger import Tagger, shipped_tagger

# The probability from which a word goes if it is also part of a known name. It was chosen on the dev splits.
LEAST_GUESS = 0.04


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
    """Give the text with tabs in place of the cells that are labels or have no letter."""
    pieces, copied = [], 0
    for start, end, _, _, is_label in doc.cells:
        if is_label or not any(map(str.isalpha, doc.text[start:end])):
            pieces += [doc.text[copied:start], "\t" * (end - start)]
            copied = end
    return "".join([*pieces, doc.text[copied:]])
