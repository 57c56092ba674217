"""Labelled text, read from the formats in which it is published."""

from onoma.formats.corpora.corpus import Corpus, Sentence, Unmarked
from onoma.formats.corpora.reading import FORMATS, read_corpora, read_corpus

__all__ = ["FORMATS", "Corpus", "Sentence", "Unmarked", "read_corpora", "read_corpus"]
