"""One token a line, which `read_corpus` reads again."""

from collections import Counter, deque
from collections.abc import Iterable, Iterator

from onoma.formats.corpora.levels import spans_to_levels
from onoma.tagging.display.documents import Document
from onoma.text.sentences import split_sentences
from onoma.text.tags import OUTSIDE


def conll(documents: Iterable[Document], depth: int) -> Iterator[str]:
    """A file in pieces. Every line has `depth` columns of IOB2 tags, the outer level first."""
    for document in documents:
        yield "\t".join(["-DOCSTART-", *[OUTSIDE] * depth]) + "\n\n"
        waiting = deque(document.spans)
        for sentence in split_sentences(document.text):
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
