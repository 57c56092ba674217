"""Label Studio's exports, spaCy's DocBin and onoma's own answers, as corpora."""

import json

import pytest

from onoma import InputError, read_corpus
from onoma.text.tags import tags_to_spans

TEXT = "😀😀 Anna  Berg flew to Gent."
NAMES = [[("Anna Berg", "PER"), ("Gent", "LOC")]]


def names(corpus):
    return [
        [(" ".join(own.tokens[start:end]), kind) for start, end, kind in tags_to_spans(own.tags[0])]
        for own in corpus.sentences
    ]


def regions(shift=0, quoted=True):
    found = [(3, 13, "Anna Berg", "PER"), (22, 26, "Gent", "LOC")]
    return [
        {"start": start + shift, "end": end + shift, "labels": [label]} | ({"text": text} if quoted else {})
        for start, end, text, label in found
    ]


def annotation(values, **fields):
    results = [
        {"value": value, "from_name": "label", "to_name": "text", "type": "labels"} for value in values
    ]
    return {"id": 1, "result": results, "was_cancelled": False, "created_at": "2026-01-01T10:00"} | fields


def task(*annotations, number=7, data=None, **fields):
    return {"id": number, "annotations": annotations, "data": data or {"text": TEXT}} | fields


def short(values, **fields):
    """A row of JSON-MIN, which has no key for an empty list of regions."""
    row = {"text": TEXT, "id": 7, "annotator": 1, "annotation_id": 1, "created_at": "2026-01-01T10:00"}
    return row | ({"label": values} if values else {}) | fields


@pytest.fixture
def read(tmp_path):
    def read(content, indent=2):
        path = tmp_path / "export.json"
        path.write_text(content if isinstance(content, str) else json.dumps(content, indent=indent), "utf-8")
        return read_corpus(path)

    return read


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize(
    "export",
    [
        [task(annotation(regions()))],
        task(annotation(regions())),
        [task(annotation(regions(shift=2)))],
        [task(annotation(regions(shift=2, quoted=False)))],
        [task(annotation(regions(quoted=False)))],
        [task(annotation(regions()), data={"text": "A title", "body": TEXT})],
        [{"id": 7, "completions": [annotation(regions())], "data": {"ner": TEXT}}],
        [task(annotation([*regions(), {"choices": ["news"]}, {"start": 3, "end": 13, "choices": ["sure"]}]))],
        [task(annotation(regions()[:1]), annotation(regions(), updated_at="2026-02-01T10:00"))],
        [task(annotation(regions(), ground_truth=True), annotation([], updated_at="2026-02-01T10:00"))],
        [task(annotation(regions()), annotation([], was_cancelled=True, updated_at="2026-02-01T10:00"))],
        [short(regions())],
        [short(regions(shift=2), sentiment="good")],
        [short(regions(), created_at="2026-02-01T10:00"), short(regions()[:1], annotation_id=2)],
    ],
)
def test_label_studio(read, export, indent):
    assert names(read(export, indent)) == NAMES


@pytest.mark.parametrize(
    "export",
    [
        [
            task(annotation(regions())),
            task(annotation([]), number=8),
            task(number=9, predictions=[annotation(regions())]),
            task(annotation([], was_cancelled=True), number=10),
        ],
        [
            short(regions()),
            short([], id=8),
            short([], id=9, annotator="", annotation_id=None),
            short([], id=10, annotator="", annotation_id=""),
        ],
    ],
)
def test_a_task_with_no_names_is_learnt_and_one_with_no_annotation_is_not(read, export):
    corpus = read(export)
    assert names(corpus) == [*NAMES, []]
    assert corpus.mended == {"tasks skipped because they have no submitted annotation": 2}


@pytest.mark.parametrize(
    ("export", "message"),
    [
        ([task(annotation(regions(shift=5)))], "task 7: the span 8-18, 'Anna Berg', is not at that place"),
        ([task(annotation(regions()), data={"text": "/data/upload/1/a.txt"})], "only links to its text"),
        ([task(annotation([{"start": "/p[1]", "end": "/p[1]", "hypertextlabels": ["PER"]}]))], "of a Text"),
        ([task(12)], "task 7: its annotations are not written out"),
        ([task(annotation(regions(quoted=False)), data={"a": TEXT, "b": TEXT})], 'call it "text"'),
        ([{"text": TEXT, "label": [[3, 13, "PER"]]}], "on a line of their own"),
        ([{"text": TEXT, "spans": [{"start": 3, "end": 13, "type": "PER"}]}], "on a line of their own"),
        ('[\n{"id": 1,\n"data": {', "export.json, line 3: the JSON is damaged or cut off"),
    ],
)
def test_an_export_that_cannot_be_read_is_refused(read, export, message):
    with pytest.raises(InputError, match=message):
        read(export)


@pytest.mark.parametrize(
    "export", [lambda values: [task(annotation(values))], lambda values: [short(values)]]
)
@pytest.mark.parametrize(
    ("answer", "is_counted"),
    [
        ({"start": 3, "end": 13, "text": "Anna Berg", "taxonomy": [["Staff", "Nurse"]]}, False),
        ({"start": 3, "end": 13, "text": "Anna Berg", "datetime": "1980-01-02"}, False),
        ({"start": 3, "end": 13, "text": ["Q42"]}, False),
        ({"start": 14, "end": 18, "text": "flew", "taxonomy": [["Travel"]]}, True),
        ({"start": 0.4, "end": 1.25, "labels": ["Noise"]}, True),
        ({"start": 0, "end": 2, "channel": 0, "labels": ["Noise"]}, True),
        ({"start": "0", "end": "0", "startOffset": 0, "endOffset": 4, "paragraphlabels": ["Greeting"]}, True),
    ],
)
def test_other_kinds_of_answer_may_stand_beside_the_spans(read, export, answer, is_counted):
    corpus = read(export([answer, *regions()]))
    assert names(corpus) == NAMES
    assert corpus.mended == (
        {"regions passed over because they are no Labels on a Text": 1} if is_counted else {}
    )


def test_annotations_that_differ_in_another_answer_are_of_one_task(read):
    later = short(regions(), sentiment="good", created_at="2026-02-01T10:00")
    assert names(read([short(regions()[:1], sentiment="bad"), later])) == NAMES


def test_a_corrected_span_must_still_be_at_its_offsets(read):
    line = {"text": "Anna Berg left.", "spans": [{"start": 0, "end": 4, "text": "Anna", "type": "PER"}]}
    assert read(line, None).sentences[0].is_corrected
    line["spans"][0]["text"] = "Anna Berg"
    with pytest.raises(InputError, match="line 1: the span 0-4 is 'Anna', but its text is 'Anna Berg'"):
        read(line, None)


@pytest.fixture
def docs():
    nlp = pytest.importorskip("spacy").blank("en")
    return [nlp(TEXT), nlp("Nobody has read Oslo. Nor Lima.")]


def read_docs(path, docs):
    from spacy.tokens import DocBin

    DocBin(docs=docs).to_disk(path / "train.spacy")
    return read_corpus(path / "train.spacy")


@pytest.mark.parametrize("group", [None, "sc", "names"])
def test_spacy(tmp_path, docs, group):
    spans = [docs[0].char_span(3, 13, "PER"), docs[0].char_span(22, 26, "LOC")]
    if group is None:
        docs[0].ents = spans
    else:
        docs[0].spans[group] = spans
    corpus = read_docs(tmp_path, docs)
    assert names(corpus) == NAMES
    assert corpus.mended == {"texts dropped because they are not annotated": 1}


def test_tokens_that_spacy_has_as_missing_may_be_names(tmp_path, docs):
    docs[0].ents = [docs[0].char_span(22, 26, "LOC")]
    docs[1].set_ents([], missing=[docs[1][3:7]])
    corpus = read_docs(tmp_path, docs)
    assert names(corpus) == [[("Gent", "LOC")], [], []]
    assert [own.unmarked for own in corpus.sentences] == [(), ((3, 4, {"LOC"}),), ((0, 2, {"LOC"}),)]


def test_a_damaged_or_unlabelled_spacy_file_is_refused(tmp_path, docs):
    with pytest.raises(InputError, match="none of its texts has entities"):
        read_docs(tmp_path, docs)
    path = tmp_path / "train.spacy"
    for content in (path.read_bytes()[:-9], b"Anna B-PER\n", b""):
        path.write_bytes(content)
        with pytest.raises(InputError, match=r"train\.spacy is damaged"):
            read_corpus(path)
