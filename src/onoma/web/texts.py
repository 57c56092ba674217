"""One text as the page shows it: the tagger's names, with the user's corrections on top."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from statistics import fmean

from msgspec import UNSET

from onoma.doc import Doc, Span, on_one_line, replaced
from onoma.entities.linking import fullest_spelling
from onoma.entities.name_words import is_person
from onoma.errors import InputError
from onoma.finding.corrections import Correction, Corrections, Place
from onoma.formats.documents.escapes import unescaped
from onoma.formats.documents.reading import kind_of
from onoma.labels import IDENTIFIER_TYPES, OTHER, PATTERN_TYPES
from onoma.masking.files import masked_copy
from onoma.masking.masker import Masker
from onoma.masking.paths import name_of_copy
from onoma.pipeline import Pipeline
from onoma.tagging.tagger import Tagger
from onoma.text.folding import fold
from onoma.web import limits, messages
from onoma.web.answers import key_of
from onoma.web.messages import (
    CorrectedText,
    DocumentText,
    DocumentToMask,
    DocumentUpload,
    MarkedName,
    MarkedText,
    MaskedDocument,
    MaskedText,
    NamedThing,
    TextToMask,
    check_types,
)
from onoma.web.uploads import NAME, check_length, copy_format, opened, read_document


def document(tagger: Tagger, upload: DocumentUpload) -> DocumentText:
    (doc, notes), places = read_document(upload), dict[str, list[Place]]()
    if doc.cells:
        pipeline = Pipeline(tagger, types=[*tagger.types_, *IDENTIFIER_TYPES], for_masking=True, threads=1)
        in_tables, in_text = (own.spans for own in pipeline.find([doc, Doc(doc.text)]))
        plain = {span[:4] for span in in_text}
        for span in in_tables:
            is_hidden = is_person(span.type) or span.type in IDENTIFIER_TYPES
            if is_hidden and len(span.text) <= limits.CORRECTED_CHARACTERS and span[:4] not in plain:
                places.setdefault(span.type, []).append(span[:2])
    found = [messages.Correction(kind, None, own) for kind, own in places.items()]
    return DocumentText(doc.text, notes, copy_format(upload.file_name), found)


def marked(tagger: Tagger, known_types: Sequence[str], request: CorrectedText) -> MarkedText:
    corrections = _corrections(tagger, known_types, request)
    doc = Pipeline(tagger, types=request.types, finders=[corrections])(Doc(request.text))
    spans, corrected = [span for span in doc.spans if span.type != OTHER], set(doc.given)
    counts = Counter(_keys(spans))
    things = (_described(own, doc, counts) for own in _marked_mentions(doc, spans))
    keys = fold(own.name or "" for own in request.corrections)
    return MarkedText(
        [MarkedName(*span, is_corrected=span in corrected) for span in spans],
        sorted(things, key=lambda thing: thing.places),
        [key if key and at in corrections.holding else None for at, key in enumerate(keys)],
    )


def masked(tagger: Tagger, known_types: Sequence[str], request: TextToMask) -> MaskedText:
    masker = _masker(tagger, known_types, request)
    [(doc, edits)] = masker.edited([unescaped(Doc(request.text), with_base64=True)])
    key = masker.key.as_dict() if masker.key else UNSET
    return MaskedText(replaced(request.text, edits), name_of_copy(request.file_name, doc), key)


def masked_file(tagger: Tagger, known_types: Sequence[str], request: DocumentToMask) -> MaskedDocument:
    """Mask a document in its own format, with the corrections that were made in its text."""
    if not (ending := copy_format(request.file_name)):
        raise InputError(f"{NAME} can be masked only as plain text")
    masker = _masker(tagger, known_types, request.masking, request.masking.text)
    with opened(request) as notes:
        copy, doc = masked_copy(
            masker, request.file, NAME, kind_of(request.file_name) or "", request.encoding
        )
    key = masker.key.as_dict() if masker.key else UNSET
    return MaskedDocument(copy, name_of_copy(request.file_name, doc, f".{ending}"), notes, key)


def _masker(
    tagger: Tagger, known_types: Sequence[str], request: TextToMask, shown: str | None = None
) -> Masker:
    finders = [_corrections(tagger, known_types, request, shown)]
    return Masker(tagger, types=request.types, style=request.style, key=key_of(request.key), finders=finders)


def _corrections(
    tagger: Tagger, known_types: Sequence[str], request: CorrectedText, shown: str | None = None
) -> Corrections:
    check_length(request.text, "The text")
    check_types([*(own.type for own in request.corrections), *request.elsewhere.values()], known_types)
    places = {place for own in request.corrections for place in own.places}
    if sum(end - start for start, end in places if start < end) > 2 * limits.DOCUMENT_CHARACTERS:
        raise InputError(f"the corrected places have over {2 * limits.DOCUMENT_CHARACTERS:,} characters")
    for start, end in places:
        if not (start < end <= len(request.text) and end - start <= limits.CORRECTED_CHARACTERS):
            raise InputError(
                f"the place {start}-{end} must lie within the text, "
                f"and have from 1 to {limits.CORRECTED_CHARACTERS} characters"
            )
    corrections = [Correction(own.type, own.name, own.places) for own in request.corrections]
    hidden = request.types if isinstance(request, TextToMask) else None
    return Corrections(corrections, tagger.types_, request.elsewhere, hidden, shown)


def _marked_mentions(doc: Doc, spans: Sequence[Span]) -> Iterator[list[Span]]:
    """Group the marks by entity and by type, so that the list says of each mention what its mark says."""
    ids = {span: entity.id for entity in doc.entities for span in entity.spans}
    groups: dict[object, list[Span]] = {}
    for span in spans:
        groups.setdefault((ids.get(span, span), span.type), []).append(span)
    return iter(groups.values())


def _keys(spans: Iterable[Span]) -> list[str]:
    return fold(on_one_line(span.text) for span in spans)


def _described(spans: Sequence[Span], doc: Doc, mentions_by_key: Counter[str]) -> NamedThing:
    spellings = Counter(on_one_line(span.text) for span in spans)
    name = fullest_spelling(spellings, spans[0].type)
    [key] = fold([name])
    has_key = _keys(spans).count(key) == mentions_by_key[key] and spans[0].type not in PATTERN_TYPES
    return NamedThing(
        name,
        key if has_key else None,
        spans[0].type,
        Counter(span.fine_type for span in spans if on_one_line(span.text) == name).most_common(1)[0][0],
        fmean(span.confidence for span in spans),
        [own for own in spellings if own != name],
        doc.passage(spans[0])[2:],
        [span[:2] for span in spans],
        spans[0].value,
    )
