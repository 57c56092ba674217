"""The steps of training a tagger: learn its tables from the corpus, then a CRF for each level of names."""

import math
import warnings
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from random import Random
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from onoma.errors import InputError, InputWarning
from onoma.formats.corpora import Corpus, Sentence
from onoma.labels import spelt_as
from onoma.running import Report
from onoma.tagging.annotated import Annotated, Document, documents_of, grouped, size_of, varied
from onoma.tagging.batch import Tokens
from onoma.tagging.calibration import Calibration
from onoma.tagging.columns import PATTERN_COLUMNS, ColumnMaker
from onoma.tagging.crf.design import Design, Lesson, Settings, is_unmarked
from onoma.tagging.crf.scheme import Scheme
from onoma.tagging.crf.training import Run, train_crf
from onoma.tagging.encoder import Encoder
from onoma.tagging.feature_sets import inner_design
from onoma.tagging.gazetteer import Gazetteer
from onoma.tagging.hiding import HidingCosts
from onoma.tagging.languages import learn_languages
from onoma.tagging.large_encoder import LargeEncoder
from onoma.tagging.model import AnyEncoder, TaggerModel
from onoma.tagging.patterns import Names, pattern_table
from onoma.tagging.word_classes import induce_classes, usual_classes
from onoma.text.tags import tags_to_spans

AGREEMENT = 2.0
RECASED_SHARE = 0.1
SHARD_TOKENS = 150_000
EPOCHS = Settings.epochs
# The large model's vectors say far more than the features do, and should not be held back.
LARGE_SETTINGS = Settings(vector_rate=0.5, vector_dropout=0.1, error_cost=6, tempering=0.11)
_SAMPLE_TOKENS = 4_000_000  # for the tables of word classes, patterns and languages


class Recipe(NamedTuple):
    """How a tagger is trained afresh. Without a gazetteer or an encoder, it takes the shipped tagger's."""

    settings: Settings
    recased_share: float = RECASED_SHARE
    gazetteer: Gazetteer | None = None
    encoder: Encoder | None = None


def train(
    model: TaggerModel,
    corpora: Mapping[str, Corpus],
    dev: Corpus | None,
    design: Design,
    recipe: Recipe,
    run: Run,
) -> TaggerModel:
    """Learn the tables and the levels of a model that has none yet. `corpora` is by language."""
    run.report("Preparing", 0, 0)
    random = Random(run.seed)
    recased_share = recipe.recased_share if "mode" in design.columns else 0
    by_language = [list(varied(documents_of(corpus), recased_share, random)) for corpus in corpora.values()]
    schemes = schemes_of([sentence for corpus in corpora.values() for sentence in corpus.sentences])
    for documents in by_language:
        random.shuffle(documents)
    checks = dev_shards(dev, schemes)
    with threadpool_limits(1, "blas"):  # whose sums would otherwise depend on the number of cores
        maker = _with_tables(model.maker, by_language, schemes[0], design.columns, run.seed)
        model = replace(model, maker=maker)
        documents = [document for own in by_language for document in own]
        random.shuffle(documents)
        shards = shards_of(documents, schemes)
        del by_language, documents
        read_ahead(model.encoder, [*shards, *checks], run.report)
        for scheme in schemes:
            own = inner_design(design) if model.crfs else design
            stage = "Training inner names" if model.crfs else "Training"
            lesson = lesson_of(model, own, recipe.settings, shards, checks)
            crf = train_crf(scheme, lesson, run._replace(stage=stage), model.vector_width)
            model = replace(model, crfs=[*model.crfs, crf])
    agreement = AGREEMENT * ("echo" in design.columns)
    return calibrated(replace(model, splits_items=True, agreement=agreement), checks)


def read_ahead(encoder: AnyEncoder | None, shards: Iterable[Annotated], report: Report) -> None:
    """Have the large model, if it is the encoder, read the text once for all the epochs."""
    if isinstance(encoder, LargeEncoder):
        encoder.remember((shard.tokens for shard in shards), report)


def lesson_of(
    outer: TaggerModel,
    design: Design,
    settings: Settings,
    text: Sequence[Annotated],
    dev: Sequence[Annotated] = (),
    columns: Collection[str] = (),
) -> Lesson:
    """Make what the CRF within the levels of `outer` learns from. `columns` are those it reads already."""
    wanted = design.columns.union(columns, outer.encoder.columns if outer.encoder else ())
    shards = ([partial(shard.level, outer, wanted) for shard in part] for part in (text, dev))
    return Lesson(design, settings, *shards)


def calibrated(model: TaggerModel, dev: Sequence[Annotated]) -> TaggerModel:
    if not dev:
        return model
    confidences, are_right = [], []
    plain = replace(model, calibration=Calibration(), hidden=[])
    for shard in dev:
        _, (level,) = plain.levels(shard.tokens, inner=False, with_confidence=True)
        starts, ends, _ = level.scheme.spans(level.labels)
        mistakes = np.cumsum(np.append(0, level.labels != shard.labels[0]))
        is_judged = ~is_unmarked(level.labels, *shard.partial[0])[starts]
        confidences.append(level.confidences[ends - 1][is_judged])
        are_right.append((mistakes[starts] == mistakes[ends])[is_judged])
    return replace(model, calibration=Calibration.fit(np.concatenate(confidences), np.concatenate(are_right)))


def shards_of(
    documents: Iterable[Document], schemes: Sequence[Scheme], known_types: Collection[str] = ()
) -> list[Annotated]:
    """Of even sizes, so that the last is no poorer a sample than the others."""
    documents = list(documents)
    total = max(sum(map(size_of, documents)), 1)
    costs = HidingCosts((sentence for document in documents for sentence in document), known_types)
    groups = grouped(documents, total / math.ceil(total / SHARD_TOKENS))
    return [Annotated(group, schemes, costs) for group in groups]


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


def outer_names(sentences: Sequence[Sentence]) -> tuple[Tokens, Names, list[str]]:
    """Give the tokens and the outer names from which patterns are mined, and the names' types by number."""
    scheme = schemes_of(sentences)[0]
    data = Annotated([sentences], [scheme])
    return data.tokens, data.names(), scheme.types


def schemes_of(sentences: Sequence[Sentence]) -> list[Scheme]:
    """One for each level that has names."""
    if not (levels := types_by_level(sentences)):
        raise InputError("the corpus has no names to learn from")
    return list(map(Scheme, levels))


def types_by_level(sentences: Sequence[Sentence]) -> list[list[str]]:
    levels = []
    for depth in range(max((len(sentence.tags) for sentence in sentences), default=0)):
        tags = {tag for sentence in sentences for level in sentence.tags[depth : depth + 1] for tag in level}
        if not (types := sorted({kind for _, _, kind in tags_to_spans(list(tags))})):
            break
        levels.append(types)
    return levels


def dev_shards(dev: Corpus | None, schemes: Sequence[Scheme]) -> list[Annotated]:
    """With its types in the training text's letter case. A type that it never has is not judged."""
    if dev is None:
        return []
    types = schemes[0].types
    spellings = spelt_as(types, dev.types())
    if not spellings:
        problem = f"the dev text has no names of the types {', '.join(types)}, and is not used"
        warnings.warn(problem, InputWarning, 4)
        return []
    if any(own != known for own, known in spellings.items()):
        dev = dev.relabel(spellings)
    return shards_of(documents_of(dev.not_marking(set(types).difference(spellings.values()))), schemes)
