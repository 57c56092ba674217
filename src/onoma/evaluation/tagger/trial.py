"""Holding out part of a corpus, so that training can be scored where there is no dev text."""

from dataclasses import replace

from onoma.errors import InputError
from onoma.evaluation.tagger.folds import make_folds, training_part
from onoma.formats.corpora import Corpus

FEWEST_SENTENCES = 25
_MOST_SENTENCES = 10_000  # which bounds the time that a trial adds to training
_FOLDS = 5


def trial_split(corpus: Corpus, seed: int) -> tuple[Corpus, Corpus] | None:
    """Text to train on, and a fifth to test on. None if there is too little to tell anything."""
    if len(corpus.sentences) < FEWEST_SENTENCES:
        return None
    # Whole documents are the fairer test, but there may be too few, or one may be most of the text.
    for source in (corpus, Corpus([replace(own, starts_document=False) for own in corpus.sentences])):
        try:
            folds = make_folds(source, _FOLDS, _MOST_SENTENCES, seed)
        except InputError:
            continue
        training, test = training_part(folds, _FOLDS - 1, "distinct"), Corpus(folds[-1])
        if training.types() and test.types() and len(training.sentences) < 2 * _FOLDS * len(test.sentences):
            return training, test
    return None
