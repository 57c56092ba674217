"""Label Studio's exports JSON and JSON-MIN.

JSON has an object for each task, with its `data` and its `annotations`. JSON-MIN has one for each annotation,
with the task's data and a list of regions side by side. Offsets count code points, but UTF-16 units in older
releases; a region's own text tells which.
"""

import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from onoma.errors import InputError
from onoma.formats.corpora.alignment import CharacterSpan, align
from onoma.formats.corpora.corpus import Corpus
from onoma.formats.corpora.lines import CorpusFile
from onoma.formats.corpora.offsets import counts_utf16, from_utf16, is_quoted

_SPACE = re.compile(r"\s*")
_ANNOTATION_KEYS = ("annotator", "annotation_id", "created_at", "updated_at")
_EDGES = ("start", "end")
_EXPECTED = "expected a region of a Text with a start, an end and labels"

Record = dict[str, Any]


class _Region(NamedTuple):
    span: CharacterSpan
    quote: str | None


class _Task(NamedTuple):
    name: str
    texts: dict[str, str]
    regions: list[_Region]
    others: list[Record]
    """Regions of another kind, such as those of a recording."""


def read_label_studio(file: CorpusFile) -> Corpus:
    corpus = Corpus([])
    records = list(_records(file))
    try:
        tasks = list(_tasks(records, Counter()))
        if not tasks:
            raise InputError(
                "it has no task that was annotated in Label Studio; in any other JSON, put each text and its "
                "spans on a line of their own"
            )
        if not any(task.regions for task in tasks) and (
            other := [own for task in tasks for own in task.others]
        ):
            raise InputError(f"{_EXPECTED}, not {str(other[0])[:60]}")
        key = _text_key(tasks)
        for task in _tasks(records, corpus.mended, key):
            if key not in task.texts:
                raise InputError(f"{task.name} has no text under {json.dumps(key)}")
            if task.others:
                corpus.mended["regions passed over because they are no Labels on a Text"] += len(task.others)
            text = task.texts[key]
            spans = _spans(task, text, corpus.mended)
            corpus.sentences += align(text, spans, None, corpus.mended, f"{file.name}, {task.name}")
    except InputError as error:
        raise InputError(f"{file.name}: {error}") from None
    return corpus


def _records(file: CorpusFile) -> Iterator[Record]:
    """Of a list, or of several lists or single tasks end to end."""
    text, at, decoder = "\n".join(file.blocks), 0, json.JSONDecoder()
    while (space := _SPACE.match(text, at)) and (start := space.end()) < len(text):
        try:
            value, at = decoder.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            line = text.count("\n", 0, getattr(error, "pos", start))
            raise file.error(line, "the JSON is damaged or cut off") from None
        records = value if isinstance(value, list) else [value]
        if not all(isinstance(record, dict) for record in records):
            raise file.error(text.count("\n", 0, start), "expected a list of JSON objects, one for each task")
        yield from records


def _tasks(records: list[Record], mended: Counter[str], text_key: str = "") -> Iterator[_Task]:
    """Give each annotated task once, with its ground truth or else its latest annotation."""
    by_task: dict[str, tuple[str, dict[str, str], list[Record]]] = {}
    for number, record in enumerate(records, start=1):
        name = f"task {str(record['id'])[:40]}" if "id" in record else f"item {number}"
        data, annotations = _parts(record, name)
        texts = {key: value for key, value in data.items() if isinstance(value, str)}
        # With its text, since the exports of two projects may have been joined. JSON-MIN's other fields may
        # be answers, which differ between annotations.
        identity = json.dumps([name, texts.get(text_key, texts)])
        by_task.setdefault(identity, (name, texts, []))[2].extend(annotations)
    for name, texts, annotations in by_task.values():
        submitted = [own for own in annotations if not (own.get("was_cancelled") or own.get("skipped"))]
        if not submitted:
            mended["tasks skipped because they have no submitted annotation"] += 1
            continue
        if len(submitted) > 1:
            mended["tasks with several annotations, read by the ground truth or else the latest"] += 1
        values = _values(max(submitted, key=_precedence), name)
        spans = list(filter(_is_span, values))
        # A further answer about a span, of whatever kind, repeats its offsets.
        offsets = set(map(_offsets, spans))
        others = [value for value in values if _offsets(value) not in offsets]
        yield _Task(name, texts, [own for value in spans for own in _regions(value, name, mended)], others)


def _parts(record: Record, name: str) -> tuple[Record, list[Record]]:
    """A task's data and its annotations, both as the full export has them."""
    if isinstance(data := record.get("data"), dict):
        annotations = record.get("annotations") or record.get("completions") or []
        if not (isinstance(annotations, list) and all(isinstance(own, dict) for own in annotations)):
            raise InputError(f"{name}: its annotations are not written out; export the project as JSON")
        return data, annotations
    data = {key: value for key, value in record.items() if key not in _ANNOTATION_KEYS}
    listed = [item for value in data.values() if isinstance(value, list) for item in value]
    spans = [item for item in listed if isinstance(item, dict) and "start" in item]
    results = [{"value": span} for span in spans if span.keys().isdisjoint(["label", "type"])]  # other tools'
    # A task that nobody has annotated has the keys too, with nothing in them.
    is_annotated = results or record.get("annotation_id") or record.get("annotator")
    return data, [record | {"result": results}] if is_annotated else []


def _precedence(annotation: Record) -> tuple[bool, str]:
    time = annotation.get("updated_at") or annotation.get("created_at") or ""
    return bool(annotation.get("ground_truth")), str(time)


def _values(annotation: Record, name: str) -> list[Record]:
    """Of its regions of text, and not of its relations or of its choices for the whole text."""
    results = annotation.get("result")
    if not (isinstance(results, list) and all(isinstance(result, dict) for result in results)):
        raise InputError(f"{name}: an annotation has no list of results")
    values = (result.get("value") for result in results)
    return [value for value in values if isinstance(value, dict) and "start" in value]


def _is_span(value: Record) -> bool:
    """Tell labels on a text from other answers, and from labels on a recording, which count seconds."""
    is_timed = "channel" in value or any(isinstance(own, float) and own % 1 for own in map(value.get, _EDGES))
    return "labels" in value and not is_timed


def _offsets(value: Record) -> str:
    return str(list(map(value.get, _EDGES)))


def _regions(value: Record, name: str, mended: Counter[str]) -> Iterator[_Region]:
    """One, or none."""
    quote = value["text"] if isinstance(value.get("text"), str) else None
    match value:
        case {"start": int(start), "end": int(end), "labels": [str(label), *more]} if label.strip():
            if more:
                mended["labels dropped because their span has an earlier one"] += len(more)
            yield _Region((start, end, label.strip()), quote)
        case {"start": int(), "end": int(), "labels": []}:
            mended["spans dropped because they have no label"] += 1
        case _:
            raise InputError(f"{name}: {_EXPECTED}, not {str(value)[:60]}")


def _text_key(tasks: list[_Task]) -> str:
    """The field of the data that was annotated, which an export does not name."""
    fits = Counter(
        key
        for task in tasks
        for key, text in task.texts.items()
        for region in task.regions
        if region.quote and _placed(region, text)
    )
    keys = sorted(
        {key for task in tasks for key in task.texts}, key=lambda key: (-fits[key], key != "text", key)
    )
    if not keys or not (fits or keys[0] == "text" or len(keys) == 1):
        raise InputError('no field of the tasks is plainly their text: call it "text"')
    return keys[0]


def _placed(region: _Region, text: str) -> CharacterSpan | None:
    """The region in code points, if one way of counting gives its own text."""
    span, quote = region
    if not 0 <= span[0] <= span[1]:
        return None
    if span[1] <= len(text) and is_quoted(text[span[0] : span[1]], quote):
        return span
    converted = from_utf16(text, [span])
    return converted[0] if converted and is_quoted(text[converted[0][0] : converted[0][1]], quote) else None


def _spans(task: _Task, text: str, mended: Counter[str]) -> list[CharacterSpan]:
    given, spans = [region.span for region in task.regions], []
    for region in task.regions:
        if (span := _placed(region, text)) is None:
            quote = "" if region.quote is None else f", {region.quote[:60]!r},"
            remedy = "" if " " in text else "; if the task only links to its text, put the text itself there"
            raise InputError(
                f"{task.name}: the span {region.span[0]}-{region.span[1]}{quote} is not at that place in the "
                f"text {text[:60]!r}{remedy}"
            )
        spans.append(span)
    if all(region.quote is None for region in task.regions) and counts_utf16(text, given):
        spans = from_utf16(text, given) or spans
    if spans != given:
        mended["texts whose offsets were read as UTF-16 units"] += 1
    return spans
