"""What runs in Spark's Python workers. They serve task after task, and keep their models in between."""

import functools
import pickle
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple, get_type_hints

import pyarrow as pa

from onoma.doc import Span
from onoma.masking.masker import Masker
from onoma.matching.tables import Entries, Fields
from onoma.names.adapting import NameSample
from onoma.names.classifier import NameClassifier
from onoma.pipeline import Pipeline
from onoma.tagging.tagger import Tagger

PREDICTION = pa.struct({"type": pa.string(), "confidence": pa.float64()})
_OF_SPANS = {int: pa.int32(), str: pa.string(), float: pa.float64()}
SPANS = pa.list_(pa.struct({field: _OF_SPANS[kind] for field, kind in get_type_hints(Span).items()}))
_VALUED_SPANS = pa.list_(pa.struct([*SPANS.value_type, pa.field("value", pa.string())]))
_MODELS_KEPT = 8


class Sent(NamedTuple):
    """How a worker finds a model: by its file's name, or None for the shipped one."""

    is_tagger: bool
    file_name: str | None
    large: bool


def sample(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    """A sample of samples is that of all their names."""
    sampled = NameSample()
    for batch in batches:
        sampled.add(batch.column(0).unique())
    yield pa.record_batch({"name": pa.array(sampled.names, pa.string())})


def classify(names: pa.Array, classifier: NameClassifier, **options: Any) -> pa.Array:
    ranking = classifier.rank(names, **options)
    columns = list(map(pa.array, ranking.columns(), [field.type for field in PREDICTION]))
    return pa.StructArray.from_arrays(columns, fields=list(PREDICTION))


def match(names: pa.Array, _: NameClassifier, pickled: bytes, **options: Any) -> pa.Array:
    return as_struct(_entries(pickled).match(names.to_pylist(), threads=1, **options))


def as_struct(fields: Fields) -> pa.Array:
    """Join columns under their numbers, since the headings of a list may be no names for Spark's fields."""
    types = {str: pa.string(), float: pa.float64(), int: pa.int64()}
    columns = [pa.array(cells, types[kind]) for kind, cells in fields.values()]
    return pa.StructArray.from_arrays(columns, [f"_{at}" for at in range(len(columns))])


@functools.lru_cache(1)
def _entries(pickled: bytes) -> Entries:
    """Keep the driver's list, so that a worker indexes it once."""
    entries: Entries = pickle.loads(pickled)
    return entries


def tag(texts: pa.Array, tagger: Tagger, **options: Any) -> pa.Array:
    pipeline = Pipeline(tagger, threads=1, **options)
    found = [doc.as_source().spans for doc in pipeline.find(texts)]
    if pipeline.gives_values:
        return pa.array([[(*span, span.value) for span in spans] for spans in found], _VALUED_SPANS)
    return pa.array(found, SPANS)


def mask(texts: pa.Array, tagger: Tagger, **options: Any) -> pa.Array:
    masked = list(Masker(tagger, threads=1, **options).mask_many(texts, numbers_each=True))
    return pa.array(masked, pa.string(), mask=texts.is_null().to_numpy(zero_copy_only=False))


@functools.lru_cache(_MODELS_KEPT)
def load(model: Sent) -> NameClassifier | Tagger:
    kind = Tagger if model.is_tagger else NameClassifier
    # Spark already runs a task on each core.
    return kind.load(model.file_name and _path_of(model.file_name), threads=1, large=model.large)


def _path_of(file_name: str) -> str:
    from pyspark import SparkFiles  # which `pyspark-client` lacks, and only workers need

    return SparkFiles.get(file_name)
