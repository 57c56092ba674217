"""The steps of training a tagger: learn its tables from the corpus, then a CRF for each level of names."""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from random import Random

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from onoma.errors import InputError, InputWarning
from onoma.formats.corpora import Corpus, Sentence
from onoma.names.labels import spelt_as
from onoma.running import Report
from onoma.tagging import knowledge
from onoma.tagging.columns import PATTERN_COLUMNS, ColumnMaker
from onoma.tagging.crf.design import Design, Labelled, Settings
from onoma.tagging.crf.scheme import MAX_TYPES, Scheme
from onoma.tagging.crf.training import train_crf
from onoma.tagging.feature_sets import inner_design
from onoma.tagging.languages import learn_languages
from onoma.tagging.model import OUTER_COLUMN, TaggerModel
from onoma.tagging.patterns import Names, pattern_table
from onoma.tagging.tokens import Tokens
from onoma.tagging.word_classes import induce_classes, usual_classes
from onoma.text.tags import tags_to_spans

_SHARE_ALONE = 0.3  # of documents, whose sentences are each given alone, as `tag_tokens` gives them


class Annotated:
    """Labelled sentences as one batch with its columns."""

    def __init__(self, sentences: Sequence[Sentence], maker: ColumnMaker) -> None:
        self.sentences, self.maker = sentences, maker
        tokens = Tokens.of(
            [sentence.tokens for sentence in sentences],
            [sentence.starts_document for sentence in sentences],
            [sentence.pos for sentence in sentences],
            [sentence.columns for sentence in sentences],
        )
        self.batch = maker.batch(tokens)

    def labels(self, scheme: Scheme, depth: int) -> NDArray[np.int32]:
        spans = (
            (offset + start, offset + end, kind)
            for offset, sentence in zip(self.batch.starts.tolist(), self.sentences, strict=True)
            if depth < len(sentence.tags)
            for start, end, kind in tags_to_spans(sentence.tags[depth])
        )
        return scheme.encode(spans, len(self.batch))

    def names(self, scheme: Scheme) -> Names:
        starts, ends, types = scheme.spans(self.labels(scheme, 0))
        return Names(starts, ends - 1, types)

    def levels(self, schemes: Sequence[Scheme], wanted: set[str]) -> Iterator[Labelled]:
        batch = self.batch
        columns, starts, lengths = self.maker.columns(batch, wanted), batch.starts, batch.lengths
        for depth, scheme in enumerate(schemes):
            labels = self.labels(scheme, depth)
            yield Labelled(columns, batch.lengths, labels, starts, lengths, ~batch.is_cased)
            columns = columns | {OUTER_COLUMN: (labels + 1).astype(np.uint32)}
            starts, ends, _ = scheme.spans(labels)
            lengths = ends - starts


def train(
    corpora: Mapping[str, Corpus],
    dev: Corpus | None,
    design: Design,
    maker: ColumnMaker,
    *,
    settings: Settings,
    recased_share: float,
    seed: int,
    threads: int | None,
    report: Report,
) -> TaggerModel:
    """`corpora` is by language. `maker` brings any name knowledge, and gets its tables here."""
    report("Preparing", 0, 0)
    random = Random(seed)
    by_language = [_sentences(corpus, recased_share, random) for corpus in corpora.values()]
    data = Annotated([sentence for own in by_language for sentence in own], maker)
    schemes = schemes_of(data.sentences)
    wanted = design.columns
    uses_patterns = not PATTERN_COLUMNS.isdisjoint(wanted)
    if maker.pos_tags:
        maker.classes = usual_classes(data.batch, maker.pos(data.batch))
    elif "pos" in wanted or uses_patterns:
        with threadpool_limits(1, "blas"):  # whose sums would otherwise depend on the number of cores
            maker.classes = induce_classes(data.batch, seed)
    if uses_patterns:
        maker.patterns = pattern_table(data.batch, maker.pos(data.batch), data.names(schemes[0]))
    if "language" in wanted:
        languages = np.repeat(np.arange(len(by_language)), [len(own) for own in by_language])
        maker.languages = learn_languages(data.batch, languages)

    inner = inner_design(design, has_knowledge=not knowledge.COLUMNS.isdisjoint(wanted))
    wanted = wanted | inner.columns
    dev = None if dev is None else _usable(dev, schemes[0])
    checks = None if dev is None else Annotated(_sentences(dev, 0, None), maker).levels(schemes, wanted)
    crfs = []
    for depth, level in enumerate(data.levels(schemes, wanted)):
        crf = train_crf(
            schemes[depth],
            inner if depth else design,
            level,
            None if checks is None else next(checks),
            settings,
            seed=seed,
            threads=threads,
            report=report,
            stage="Training inner names" if depth else "Training",
        )
        crfs.append(crf)
    return TaggerModel(maker, crfs)


def schemes_of(sentences: Sequence[Sentence]) -> list[Scheme]:
    """One for each level that has names."""
    schemes = []
    for depth in range(max((len(sentence.tags) for sentence in sentences), default=0)):
        tags = {tag for sentence in sentences for level in sentence.tags[depth : depth + 1] for tag in level}
        types = sorted({kind for _, _, kind in tags_to_spans(list(tags))})
        if len(types) > MAX_TYPES:
            raise InputError(
                f"there are {len(types):,} types and the limit is {MAX_TYPES}: merge some with --map"
            )
        if not types:
            break
        schemes.append(Scheme(types))
    if not schemes:
        raise InputError("the corpus has no names to learn from")
    return schemes


def _usable(dev: Corpus, scheme: Scheme) -> Corpus:
    """With its types in the training text's letter case."""
    spellings = spelt_as(scheme.types, dev.types())
    if not spellings:
        types = ", ".join(scheme.types)
        warnings.warn(f"the dev text has no names of the types {types}, and is not used", InputWarning, 4)
    return dev if all(own == known for own, known in spellings.items()) else dev.relabel(spellings)


def _sentences(corpus: Corpus, recased_share: float, random: Random | None) -> list[Sentence]:
    """With copies of some in lower case, which to the features is the same as capitals."""
    sentences, copies = [], []
    for document in corpus.documents():
        is_split = random is not None and random.random() < _SHARE_ALONE
        for at, sentence in enumerate(document):
            if any(len(level) != len(sentence.tokens) for level in sentence.tags):
                raise InputError(
                    f"the sentence {' '.join(sentence.tokens)[:60]!r} does not have a tag for each token"
                )
            starts = at == 0 or is_split
            sentences.append(
                sentence if sentence.starts_document == starts else replace(sentence, starts_document=starts)
            )
            if random is not None and random.random() < recased_share:
                lower = [token.lower() for token in sentence.tokens]
                if lower != sentence.tokens:
                    copies.append(replace(sentence, tokens=lower, starts_document=True))
    return sentences + copies
