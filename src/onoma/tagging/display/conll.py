"""One token a line, which `read_corpus` reads again."""

from bisect import bisect_left, bisect_right
from collections import Counter, deque
from collections.abc import Iterable, Iterator

from onoma.doc import Doc
from onoma.formats.corpora.levels import spans_to_levels
from onoma.tagging.tagger import Tagger
from onoma.text.tags import OUTSIDE


def conll(docs: Iterable[Doc], tagger: Tagger, depth: int) -> Iterator[str]:
    """Give a file in pieces. Every line has a column of IOB2 tags for each level, the outer one first."""
    for doc in docs:
        yield "\t".join(["-DOCSTART-", *[OUTSIDE] * depth]) + "\n\n"
        waiting = deque(doc.spans)
        for sentence in tagger.sentences(doc.text):
            starts, ends = [token.start for token in sentence], [token.end for token in sentence]
            spans = []
            while waiting and waiting[0].start < ends[-1]:
                span = waiting.popleft()  # a listed name may be part of a token, and then takes it whole
                spans.append((bisect_right(ends, span.start), bisect_left(starts, span.end), span.type))
            levels = spans_to_levels(spans, len(sentence), Counter())[:depth]
            levels += [[OUTSIDE] * len(sentence)] * (depth - len(levels))
            rows = zip((token.text for token in sentence), *levels, strict=True)
            yield "".join("\t".join(row) + "\n" for row in rows) + "\n"
