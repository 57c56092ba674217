"""Finding the sentences of a column file that has lost the blank lines between them."""

from collections.abc import Iterator
from itertools import pairwise

from onoma.formats.corpora.corpus import Corpus, Sentence
from onoma.text.sentences import END_MARKS, MAX_SENTENCE_TOKENS

_LONGEST_MEAN = 1000  # tokens; some published corpora break at paragraphs only


def with_sentence_breaks(corpus: Corpus) -> Corpus:
    """Training takes a step for a few sentences, and would learn little from a handful of endless ones."""
    sentences = corpus.sentences
    if sum(len(sentence.tokens) for sentence in sentences) <= _LONGEST_MEAN * len(sentences):
        return corpus
    parts = [_part(whole, *bounds) for whole in sentences for bounds in pairwise(_cuts(whole))]
    corpus.mended["missing sentence breaks added"] += len(parts) - len(sentences)
    return Corpus(parts, corpus.mended)


def _cuts(sentence: Sentence) -> Iterator[int]:
    yield (start := 0)
    for at, (token, next_tag) in enumerate(zip(sentence.tokens, sentence.tags[0][1:], strict=False), start=1):
        if (token in END_MARKS or at - start >= MAX_SENTENCE_TOKENS) and not next_tag.startswith("I-"):
            yield (start := at)
    yield len(sentence.tokens)


def _part(whole: Sentence, start: int, end: int) -> Sentence:
    return Sentence(
        whole.tokens[start:end],
        [level[start:end] for level in whole.tags],
        whole.pos and whole.pos[start:end],
        whole.columns and [column[start:end] for column in whole.columns],
        whole.starts_document and start == 0,
    )
