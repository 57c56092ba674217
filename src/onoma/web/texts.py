"""One text as the page shows it: the tagger's names, with the user's corrections on top."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from statistics import fmean

from onoma.doc import Doc, Span, on_one_line, replaced
from onoma.entities.linking import fullest_spelling
from onoma.entities.name_words import is_person
from onoma.errors import InputError
from onoma.finding.corrections import Correction, Corrections
from onoma.formats.documents.escapes import unescaped
from onoma.identifiers import TYPES as IDENTIFIER_TYPES
from onoma.labels import OTHER
from onoma.masking.masker import Masker
from onoma.masking.paths import name_of_copy
from onoma.pipeline import Pipeline
from onoma.tagging.tagger import Tagger
from onoma.text.folding import fold
from onoma.web import limits
from onoma.web.messages import (
    CorrectedText,
    MarkedName,
    MarkedText,
    MaskedText,
    NamedThing,
    TextToMask,
    check_types,
)
from onoma.web.uploads import check_length


def marked(tagger: Tagger, known_types: Sequence[str], request: CorrectedText) -> MarkedText:
    doc = Pipeline(tagger, finders=[_corrections(tagger, known_types, request)])(Doc(request.text))
    spans, corrected = [span for span in doc.spans if span.type != OTHER], set(doc.given)
    counts = Counter(_keys(spans))
    things = (_described(own, doc, counts) for own in _marked_mentions(doc, spans))
    return MarkedText(
        [MarkedName(*span, is_corrected=span in corrected) for span in spans],
        sorted(things, key=lambda thing: thing.places),
    )


def masked(tagger: Tagger, known_types: Sequence[str], request: TextToMask) -> MaskedText:
    # As in the command, what identifies people goes with them.
    types = [*request.types, *(IDENTIFIER_TYPES if any(map(is_person, request.types)) else ())]
    corrections = _corrections(tagger, known_types, request)
    masker = Masker(tagger, types=types, style=request.style, finders=[corrections])
    [(doc, edits)] = masker.edited([unescaped(Doc(request.text), with_base64=True)])
    return MaskedText(replaced(request.text, edits), name_of_copy(request.file_name, doc))


def _corrections(tagger: Tagger, known_types: Sequence[str], request: CorrectedText) -> Corrections:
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
    return Corrections(
        corrections,
        tagger.types_,
        request.elsewhere,
        hidden_types=request.types if isinstance(request, TextToMask) else None,
    )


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
    return NamedThing(
        name,
        key if _keys(spans).count(key) == mentions_by_key[key] else None,
        spans[0].type,
        Counter(span.fine_type for span in spans if on_one_line(span.text) == name).most_common(1)[0][0],
        fmean(span.confidence for span in spans),
        [own for own in spellings if own != name],
        doc.passage(spans[0])[2:],
        [span[:2] for span in spans],
    )
