"""Labelled text, read from the formats in which it is published."""

from onoma.formats.corpora.corpus import Corpus, Sentence
from onoma.formats.corpora.reading import FORMATS, read_corpus

__all__ = ["FORMATS", "Corpus", "Sentence", "read_corpus"]
