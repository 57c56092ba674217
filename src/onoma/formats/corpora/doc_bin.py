"""spaCy's .spacy files. Their texts are split as onoma splits raw text, which is what a tagger will get."""

import zlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

from onoma.errors import InputError, MissingExtraError
from onoma.formats.corpora.alignment import CharacterSpan, align
from onoma.formats.corpora.corpus import Corpus, Sentence, Unmarked
from onoma.formats.files import open_input, source_name
from onoma.text.sentences import END_MARKS
from onoma.text.tags import spans_to_tags, tags_to_spans

if TYPE_CHECKING:
    from spacy.tokens import Doc, Token

_USUAL_GROUP = "sc"  # of spaCy's span categoriser
_MISSING = "\0"  # labels the stretches that nobody annotated, until they have been aligned with tokens


def read_doc_bin(source: str | Path) -> Corpus:
    name, corpus = source_name(source), Corpus([])
    docs = _docs(source)
    has_entities = any(doc.ents for doc in docs)
    group = None if has_entities else _span_group(docs, name)
    for number, doc in enumerate(docs, start=1):
        if not (doc.has_annotation("ENT_IOB") if group is None else group in doc.spans):
            corpus.mended["texts dropped because they are not annotated"] += 1
            continue
        named = doc.ents if group is None else doc.spans[group]
        spans = [(span.start_char, span.end_char, span.label_) for span in named if span.label_]
        spans += _missing(doc) if group is None else []
        corpus.sentences += align(doc.text, spans, None, corpus.mended, f"{name}, text {number}")
    if corpus.mended and not corpus.sentences:
        raise InputError(f"{name}: none of its texts has entities or spans set")
    types = frozenset(corpus.types()) - {_MISSING}
    return Corpus([_with_unmarked(sentence, types) for sentence in corpus.sentences], corpus.mended)


def _docs(source: str | Path) -> "list[Doc]":
    try:
        from spacy.tokens import DocBin
        from spacy.vocab import Vocab
    except ImportError:
        raise MissingExtraError("reading a .spacy file", "spacy") from None
    with open_input(source) as stream:
        data = stream.read()
    try:
        return list(DocBin().from_bytes(data).get_docs(Vocab()))
    except (ValueError, LookupError, TypeError, AttributeError, zlib.error):
        raise InputError(f"{source_name(source)} is damaged, or is not a DocBin that spaCy saved") from None


def _span_group(docs: "list[Doc]", name: str) -> str | None:
    groups = Counter(key for doc in docs for key, spans in doc.spans.items() if len(spans))
    if len(groups) > 1 and _USUAL_GROUP not in groups:
        raise InputError(
            f"{name} has no entities, and spans in the groups {', '.join(groups)}: "
            f'put those that are names under "{_USUAL_GROUP}"'
        )
    return _USUAL_GROUP if _USUAL_GROUP in groups else next(iter(groups), None)


def _missing(doc: "Doc") -> Iterator[CharacterSpan]:
    """Each stops where a sentence may end, since `align` ends none inside a span."""

    def is_missing(token: "Token") -> bool:
        return not (token.ent_iob or token.text.isspace() or token.text in END_MARKS)

    for is_wanted, run in groupby(doc, is_missing):
        if is_wanted:
            tokens = list(run)
            yield tokens[0].idx, tokens[-1].idx + len(tokens[-1]), _MISSING


def _with_unmarked(sentence: Sentence, types: frozenset[str]) -> Sentence:
    spans = tags_to_spans(sentence.tags[0])
    unmarked = tuple(Unmarked(start, end, types) for start, end, kind in spans if kind == _MISSING)
    if not unmarked:
        return sentence
    tags = spans_to_tags([span for span in spans if span[2] != _MISSING], len(sentence.tokens))
    return replace(sentence, tags=[tags], unmarked=unmarked)
