"""The steps of training a tagger: learn its tables from the corpus, then a CRF for each level of names."""

import math
import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from random import Random

import numpy as np
from threadpoolctl import threadpool_limits

from onoma.errors import InputError, InputWarning
from onoma.formats.corpora import Corpus, Sentence
from onoma.labels import spelt_as
from onoma.running import Report
from onoma.tagging import gazetteer
from onoma.tagging.annotated import Annotated, Document, documents_of, grouped, size_of, varied
from onoma.tagging.calibration import Calibration
from onoma.tagging.columns import PATTERN_COLUMNS, ColumnMaker
from onoma.tagging.crf.design import Design, Settings, is_unmarked
from onoma.tagging.crf.scheme import MAX_TYPES, Scheme
from onoma.tagging.crf.training import train_crf
from onoma.tagging.encoder import COLUMNS as ENCODER_COLUMNS
from onoma.tagging.encoder import Encoder
from onoma.tagging.feature_sets import inner_design
from onoma.tagging.languages import learn_languages
from onoma.tagging.model import TaggerModel
from onoma.tagging.patterns import pattern_table
from onoma.tagging.word_classes import induce_classes, usual_classes
from onoma.text.tags import tags_to_spans

AGREEMENT = 2.0
SHARD_TOKENS = 150_000
_SAMPLE_TOKENS = 4_000_000  # for the tables of word classes, patterns and languages


def train(
    corpora: Mapping[str, Corpus],
    dev: Corpus | None,
    design: Design,
    maker: ColumnMaker,
    encoder: Encoder | None = None,
    *,
    settings: Settings,
    recased_share: float,
    seed: int,
    threads: int | None,
    report: Report,
) -> TaggerModel:
    """`corpora` is by language. `maker` brings any gazetteer and PoS tags."""
    report("Preparing", 0, 0)
    random = Random(seed)
    by_language = [list(varied(documents_of(corpus), recased_share, random)) for corpus in corpora.values()]
    schemes = schemes_of([sentence for corpus in corpora.values() for sentence in corpus.sentences])
    for documents in by_language:
        random.shuffle(documents)
    dev = None if dev is None else _usable(dev, schemes[0])
    with threadpool_limits(1, "blas"):  # whose sums would otherwise depend on the number of cores
        maker = _with_tables(maker, by_language, schemes[0], design.columns, seed)
        documents = [document for own in by_language for document in own]
        random.shuffle(documents)
        shards, checks = _shards(documents, schemes), _shards(documents_of(dev) if dev else [], schemes)
        del by_language, documents
        inner = inner_design(design, has_gazetteer=not gazetteer.COLUMNS.isdisjoint(design.columns))
        crfs = []
        for depth, scheme in enumerate(schemes):
            own = inner if depth else design
            wanted = own.columns.union(ENCODER_COLUMNS if encoder else ())
            crf = train_crf(
                scheme,
                own,
                [partial(shard.level, depth, maker, wanted, encoder) for shard in shards],
                [partial(shard.level, depth, maker, wanted, encoder) for shard in checks],
                settings,
                seed=seed,
                threads=threads,
                report=report,
                stage="Training inner names" if depth else "Training",
            )
            crfs.append(crf)
    model = TaggerModel(
        maker, crfs, encoder, splits_items=True, agreement=AGREEMENT * ("echo" in design.columns)
    )
    return _calibrated(model, checks)


def _calibrated(model: TaggerModel, dev: Sequence[Annotated]) -> TaggerModel:
    confidences, are_right = [np.zeros(0, np.float32)], [np.zeros(0, bool)]
    for shard in dev:
        _, (level,) = model.levels(shard.tokens, inner=False, with_confidence=True)
        starts, ends, _ = level.scheme.spans(level.labels)
        mistakes = np.cumsum(np.append(0, level.labels != shard.labels[0]))
        is_judged = ~is_unmarked(level.labels, shard.partial_labels, shard.label_sets)[starts]
        confidences.append(level.confidences[ends - 1][is_judged])
        are_right.append((mistakes[starts] == mistakes[ends])[is_judged])
    return replace(model, calibration=Calibration.fit(np.concatenate(confidences), np.concatenate(are_right)))


def _shards(documents: Iterable[Document], schemes: Sequence[Scheme]) -> list[Annotated]:
    """Of even sizes, so that the last is no poorer a sample than the others."""
    documents = list(documents)
    total = max(sum(map(size_of, documents)), 1)
    return [Annotated(own, schemes) for own in grouped(documents, total / math.ceil(total / SHARD_TOKENS))]


def _with_tables(
    maker: ColumnMaker, by_language: Sequence[Sequence[Document]], scheme: Scheme, wanted: set[str], seed: int
) -> ColumnMaker:
    """Learnt from the first documents of each language."""
    uses_patterns = not PATTERN_COLUMNS.isdisjoint(wanted)
    if not (maker.pos_tags or uses_patterns or wanted & {"pos", "language"}):
        return maker
    samples = [next(grouped(own, _SAMPLE_TOKENS / len(by_language)), []) for own in by_language]
    data = Annotated([document for sample in samples for document in sample], [scheme])
    batch = maker.batch(data.tokens)
    if maker.pos_tags:
        maker = replace(maker, classes=usual_classes(batch, maker.pos(batch)))
    elif "pos" in wanted or uses_patterns:
        maker = replace(maker, classes=induce_classes(batch, seed))
    if uses_patterns:
        maker = replace(maker, patterns=pattern_table(batch, maker.pos(batch), data.names()))
    if "language" in wanted:
        counts = [sum(map(len, sample)) for sample in samples]
        languages = np.repeat(np.arange(len(samples)), counts)
        maker = replace(maker, languages=learn_languages(batch, languages))
    return maker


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
    """With its types in the training text's letter case. A type that it never has is not judged."""
    spellings = spelt_as(scheme.types, dev.types())
    if not spellings:
        types = ", ".join(scheme.types)
        warnings.warn(f"the dev text has no names of the types {types}, and is not used", InputWarning, 4)
    if any(own != known for own, known in spellings.items()):
        dev = dev.relabel(spellings)
    return dev.not_marking(set(scheme.types).difference(spellings.values()))
