"""One token a line, which `read_corpus` reads again."""

from collections import Counter, deque
from collections.abc import Iterable, Iterator

from onoma.formats.corpora.levels import spans_to_levels
from onoma.tagging.display.documents import Document
from onoma.tagging.model import TaggerModel
from onoma.text.sentences import split_sentences
from onoma.text.tags import OUTSIDE


def conll(documents: Iterable[Document], model: TaggerModel) -> Iterator[str]:
    """A file in pieces. Every line has a column of IOB2 tags for each level, the outer one first."""
    depth = len(model.crfs)
    for document in documents:
        yield "\t".join(["-DOCSTART-", *[OUTSIDE] * depth]) + "\n\n"
        waiting = deque(document.spans)
        for sentence in split_sentences(document.text, splits_items=model.splits_items):
            starts = {token.start: at for at, token in enumerate(sentence)}
            ends = {token.end: at + 1 for at, token in enumerate(sentence)}
            spans = []
            while waiting and waiting[0].start in starts:
                span = waiting.popleft()
                spans.append((starts[span.start], ends[span.end], span.type))
            levels = spans_to_levels(spans, len(sentence), Counter())
            levels += [[OUTSIDE] * len(sentence)] * (depth - len(levels))
            rows = zip((token.text for token in sentence), *levels, strict=True)
            yield "".join("\t".join(row) + "\n" for row in rows) + "\n"
