"""One text as the page shows it: the tagger's names, with the user's corrections on top."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import PurePath
from statistics import fmean

from onoma.entities.index import passage_of
from onoma.entities.linking import Name, best_spelling, link, spelling
from onoma.entities.name_words import ORDINARY
from onoma.errors import InputError
from onoma.labels import OTHER, coarse
from onoma.masking.hits import Findings, Hit
from onoma.masking.masker import Masker, hits_in, known_names
from onoma.names.name_list import NameList
from onoma.tagging.display.documents import Document
from onoma.tagging.selection import Selection
from onoma.tagging.spans import Span
from onoma.tagging.tagger import Tagger
from onoma.text.folding import fold
from onoma.text.matching import Words
from onoma.text.overlaps import in_reading_order
from onoma.web import limits
from onoma.web.messages import (
    CorrectedText,
    MarkedName,
    MarkedText,
    MaskedText,
    NamedThing,
    Place,
    TextToMask,
    check_types,
)
from onoma.web.uploads import check_length

# No word list or model tells "report" from "ada" surely enough, with no context.
_KINDS_OF_FILE = """
    agenda agreement appendix application article chapter complaint contract copy cv document draft email
    final form interview invoice letter mail meeting memo message minutes note notes proposal reply report
    request resume review statement summary text transcript
""".split()


def marked(tagger: Tagger, known_types: Sequence[str], request: CorrectedText) -> MarkedText:
    text = _Corrected(tagger, known_types, request)
    # Each type is linked apart, so that the list says of each mention what its mark says.
    by_type = defaultdict[str, list[Span]](list)
    for span in text.spans:
        by_type[span.type].append(span)
    things = (thing for spans in by_type.values() for thing in link(spans, text.words.endings))
    mentions_by_key = Counter(_keys(text.spans))
    return MarkedText(
        [MarkedName(*span, is_corrected=span[:2] in text.types) for span in text.spans],
        sorted(
            (_described(thing, request.text, mentions_by_key) for thing in things), key=lambda own: own.places
        ),
    )


def masked(tagger: Tagger, known_types: Sequence[str], request: TextToMask) -> MaskedText:
    text = _Corrected(tagger, known_types, request)
    # A name that is still marked must not be spared along with a corrected one around it.
    corrected = _Layers(text.settled)
    near = {span[:2]: span.fine_type for span in text.spans if corrected.over(span[:2])}
    removed = {place: label for place, label in text.types.items() if label == OTHER}
    masker = Masker(tagger, types=request.types, style=request.style, name_list=_AtPlaces(removed | near))
    [findings] = next(masker.findings([[request.text]]))
    # Names that are only known add to what is hidden. Listed ones could spare or cut short what is found.
    elsewhere = Findings(text.words, _named_elsewhere(tagger, request, text), [], [])
    [hits] = hits_in([findings], known_names([elsewhere]))
    return MaskedText(masker.replace(request.text, hits), _name_of_copy(request.file_name, text.words, hits))


def _named_elsewhere(tagger: Tagger, request: TextToMask, text: "_Corrected") -> list[Span]:
    """Those to hide, unless this text shows them to be something else."""
    selection = Selection(tagger.types_, request.types, name_list=NameList(request.elsewhere))
    names = _Layers(text.spans)
    return [
        span
        for span in filter(selection.keeps, selection.listed(text.words))
        if (span.text in request.elsewhere or not span.text.islower())
        and all(own.type == span.type for own in names.over(span[:2]))
    ]


def _name_of_copy(file_name: str, words: Words, hits: Iterable[Hit]) -> str:
    """A file may be called after someone whom its text never names, so only words that tell nothing stay."""
    hidden = Words(" ".join(words.text[hit.start : hit.end] for hit in hits)).keys
    harmless = {*_KINDS_OF_FILE, *words.keys}.difference(hidden, ORDINARY)
    stem = Words(PurePath(file_name).stem)
    pairs = zip(stem.spellings, stem.keys, strict=True)
    kept = [word for word, key in pairs if word.isdigit() or (word.isalpha() and key in harmless)]
    return "-".join([*kept, "masked.txt"])


class _AtPlaces(NameList):
    """The names of one text, listed by where they stand."""

    def __init__(self, types: Mapping[Place, str]) -> None:
        super().__init__({})
        self.types, self._at_places = sorted(set(types.values())), types

    def find(self, words: Words) -> Iterator[tuple[int, int, str]]:
        return ((*place, label) for place, label in sorted(self._at_places.items()))


class _Layers:
    """Spans, which may overlap, by the characters that they cover."""

    def __init__(self, spans: Iterable[Span] = ()) -> None:
        self._spans = defaultdict[int, list[Span]](list)
        for span in spans:
            self.add(span)

    def add(self, span: Span) -> None:
        for at in range(span.start, span.end):
            self._spans[at].append(span)

    def over(self, place: Place) -> set[Span]:
        return {span for at in range(*place) for span in self._spans.get(at, ())}


class _Corrected:
    """`settled` are the user's spans, which have `types`. `spans` are the names that result."""

    def __init__(self, tagger: Tagger, known_types: Sequence[str], request: CorrectedText) -> None:
        check_length(request.text, "The text")
        check_types([*(own.type for own in request.corrections), *request.elsewhere.values()], known_types)
        self.words, found = Words(request.text), _refined(tagger.tag(request.text), request.elsewhere)
        order = _last_corrections(request, self.words, found)
        self.types = {place: request.corrections[at].type for place, at in order.items()}
        self.settled = Selection(tagger.types_, name_list=_AtPlaces(self.types)).listed(self.words)

        own, layers = [], _Layers()
        for span in sorted(self.settled, key=lambda span: -order[span[:2]]):
            if span.type != OTHER and all(_may_nest(span, other) for other in layers.over(span[:2])):
                own.append(span)
                layers.add(span)
        found_places = {span[:2] for span in found}

        def stays(span: Span) -> bool:
            """A new name takes the place of those within it, and one with a new type keeps them."""
            return span[:2] not in self.types and all(
                _may_nest(span, other) and (other[:2] in found_places or _holds(span[:2], other[:2]))
                for other in layers.over(span[:2])
            )

        self.spans = in_reading_order([*own, *filter(stays, found)])


def _refined(spans: Sequence[Span], types_by_name: Mapping[str, str]) -> list[Span]:
    """A fine type owes nothing to the context, so the user's is better than the name model's."""
    types = dict(zip(fold(types_by_name), types_by_name.values(), strict=True))
    return [
        span._replace(fine_type=types[key]) if key in types and coarse(types[key]) == span.type else span
        for span, key in zip(spans, _keys(spans), strict=True)
    ]


def _last_corrections(request: CorrectedText, words: Words, found: Sequence[Span]) -> dict[Place, int]:
    """For each corrected place, the number of the last correction that holds there."""
    text, corrections = request.text, request.corrections
    order = {place: at for at, own in enumerate(corrections) for place in own.places}
    if sum(end - start for start, end in order if start < end) > 2 * limits.DOCUMENT_CHARACTERS:
        raise InputError(f"the corrected places have over {2 * limits.DOCUMENT_CHARACTERS:,} characters")
    for start, end in order:
        if not (start < end <= len(text) and end - start <= limits.CORRECTED_CHARACTERS):
            raise InputError(
                f"the place {start}-{end} must lie within the text, "
                f"and have from 1 to {limits.CORRECTED_CHARACTERS} characters"
            )
    removed = {place for place, at in order.items() if corrections[at].type == OTHER}
    names = _Layers(span for span in found if span[:2] not in removed)
    numbered = NameList({own.name: str(at) for at, own in enumerate(corrections) if own.name})
    matches = list(numbered.find(words))
    with_capital = {number for start, end, number in matches if not text[start:end].islower()}
    for start, end, number in matches:
        place, at, written = (start, end), int(number), spelling(text[start:end])
        if met := names.over(place):  # Jordan says nothing of Michael Jordan
            is_within = any(_holds(own[:2], place) for own in met) and place not in {own[:2] for own in met}
            applies = not is_within and len(set(fold([written, corrections[at].name]))) == 1
        else:  # nor Will of will, if the text has both
            applies = written == corrections[at].name or not written.islower() or number not in with_capital
        if applies:
            order[place] = max(at, order.get(place, at))
    return order


def _holds(outer: Place, inner: Place) -> bool:
    return outer != inner and outer[0] <= inner[0] and inner[1] <= outer[1]


def _may_nest(one: Span, other: Span) -> bool:
    return one.type != other.type and (_holds(one[:2], other[:2]) or _holds(other[:2], one[:2]))


def _keys(spans: Iterable[Span]) -> list[str]:
    return fold(spelling(span.text) for span in spans)


def _described(thing: Sequence[Name], text: str, mentions_by_key: Mapping[str, int]) -> NamedThing:
    spans = sorted(span for name in thing for span in name.spans)
    name = best_spelling(Counter(spelling(span.text) for span in thing[0].spans))
    [key] = fold([name])
    return NamedThing(
        name,
        key if _keys(spans).count(key) == mentions_by_key[key] else None,
        spans[0].type,
        Counter(span.fine_type for span in thing[0].spans).most_common(1)[0][0],
        fmean(span.confidence for span in spans),
        [own for own in dict.fromkeys(spelling(span.text) for span in spans) if own != name],
        passage_of(spans[0], text, Document.of(text))[2:],
        [span[:2] for span in spans],
    )
