"""One token a line, which `read_corpus` reads again."""

from bisect import bisect_left, bisect_right
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence

from onoma.formats.corpora.levels import spans_to_levels
from onoma.tagging.display.documents import Document, DocumentTagger
from onoma.text.sentences import split_sentences
from onoma.text.tags import OUTSIDE
from onoma.text.tokens import Token


def conll(documents: Iterable[Document], tagger: DocumentTagger) -> Iterator[str]:
    """A file in pieces. Every line has a column of IOB2 tags for each level, the outer one first."""
    model = tagger.tagger.model_
    depth = len(model.crfs)
    if tagger.selection.name_list is not None:  # a listed name may lie within another
        depth += 1
    for document in documents:
        yield "\t".join(["-DOCSTART-", *[OUTSIDE] * depth]) + "\n\n"
        waiting = deque(document.spans)
        for sentence in _sentences(document, model.splits_items):
            starts, ends = [token.start for token in sentence], [token.end for token in sentence]
            spans = []
            while waiting and waiting[0].start < ends[-1]:
                span = waiting.popleft()  # a listed name may be part of a token, and then takes it whole
                spans.append((bisect_right(ends, span.start), bisect_left(starts, span.end), span.type))
            levels = spans_to_levels(spans, len(sentence), Counter())[:depth]
            levels += [[OUTSIDE] * len(sentence)] * (depth - len(levels))
            rows = zip((token.text for token in sentence), *levels, strict=True)
            yield "".join("\t".join(row) + "\n" for row in rows) + "\n"


def _sentences(document: Document, splits_items: bool) -> Iterator[Sequence[Token]]:
    """Of the prose, with the places that the tokens have among the markup."""
    prose = document.content.prose()
    for sentence in split_sentences(prose.text, splits_items=splits_items):
        if document.content.has_markup:
            placed = ((prose.in_source(start, end), text) for start, end, text in sentence)
            sentence = [Token(places[0][0], places[-1][1], text) for places, text in placed if places]
        if sentence:
            yield sentence
