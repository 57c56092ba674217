"""Adding the user's own names to those that a tagger finds, and keeping the ones that the user asked for."""

from collections.abc import Iterable, Sequence

from onoma.errors import InputError
from onoma.labels import coarse, divisions, is_standard, select, usual_name
from onoma.names.classifier import shipped_classifier
from onoma.names.name_list import NameList
from onoma.names.ranking import check_name_list
from onoma.tagging.spans import Span
from onoma.text.matching import Words
from onoma.text.overlaps import SpanIndex, in_reading_order

_SURE_ENOUGH_TO_HOLD = 0.5  # a listed name, as "New York Times" holds New York


class Selection:
    """For a tagger that has `tagger_types`. The other arguments are the options of `Tagger.tag`."""

    def __init__(
        self,
        tagger_types: Sequence[str],
        types: Iterable[str] | None = None,
        min_confidence: float = 0.0,
        name_list: NameList | None = None,
    ) -> None:
        if not 0 <= min_confidence <= 1:
            raise InputError(f"min_confidence is {min_confidence}: it must be from 0 to 1")
        check_name_list(name_list)
        if isinstance(types, str):
            raise TypeError(f"expected a list of types, such as {types.split(',')}")
        self.name_list = name_list
        self._min_confidence = min_confidence
        listed = self.name_list.types if self.name_list else []
        self._type_of = {label: _tagger_type(label, tagger_types) for label in listed}
        self.types = list(dict.fromkeys([*tagger_types, *self._type_of.values()]))
        """Those that a span may have."""
        self._wanted = None
        if types is not None:
            fine = {label: kind for kind in self.types for label in divisions(kind)}
            fine |= {label: kind for label, kind in self._type_of.items() if label.upper() != kind.upper()}
            known = list(dict.fromkeys([*self.types, *fine]))
            self._wanted = {known[at] for at in select(known, types)}
            # ORG names all of its fine types, and so also a tagger's ORGANIZATION, which may have none.
            self._wanted.update(
                [kind for kind in self.types if divisions(kind) and self._wanted.issuperset(divisions(kind))]
            )
            # A listed PERSON keeps its label, and is wanted along with the tagger's PER.
            meanings = set(map(usual_name, self._wanted))
            self._wanted.update(kind for kind in self.types if usual_name(kind) in meanings)
            kept = self._wanted.union(fine[label] for label in self._wanted - set(self.types))
            self.types = [label for label in self.types if label in kept]

    def __call__(self, text: str, spans: list[Span]) -> list[Span]:
        if self.name_list is not None:
            spans = with_listed(spans, self.listed(Words(text)))
        return list(filter(self.keeps, spans))

    def keeps(self, span: Span) -> bool:
        return self.has_type(span.type, span.fine_type) and span.confidence >= self._min_confidence

    def has_type(self, kind: str, fine_type: str) -> bool:
        return self._wanted is None or kind in self._wanted or fine_type in self._wanted

    def listed(self, words: Words) -> list[Span]:
        found = self.name_list.find(words) if self.name_list else ()
        return [self._span(start, end, words.text[start:end], label) for start, end, label in found]

    def _span(self, start: int, end: int, text: str, label: str) -> Span:
        kind = self._type_of[label]
        fine_type = kind if kind.upper() == label.upper() else label
        if fine_type == kind and is_standard(kind) and divisions(kind):
            fine_type = shipped_classifier().classify([text], types=divisions(kind))[0].type or kind
        return Span(start, end, text, kind, fine_type, 1.0)


def _tagger_type(label: str, tagger_types: Sequence[str]) -> str:
    """A listed per is the tagger's PER, and ORG-CO its ORG."""
    by_name = {kind.upper(): kind for kind in tagger_types} | {kind: kind for kind in tagger_types}
    names = (label, label.upper(), coarse(label), coarse(label).upper())
    return next((by_name[name] for name in names if name in by_name), coarse(label))


def with_listed(spans: list[Span], listed: list[Span]) -> list[Span]:
    """A listed name takes the place of what it overlaps, unless it lies within a longer name."""
    by_place = SpanIndex(listed)

    def stays(span: Span) -> bool:
        names = by_place.overlapping(span.start, span.end)
        if not names:
            return True
        is_around = all(span.start <= name.start and name.end <= span.end for name in names)
        # Two listed names that it takes for one are two.
        is_longer = sum(len(name.text) + 1 for name in names) < len(span.text)
        return is_around and is_longer and span.confidence >= _SURE_ENOUGH_TO_HOLD

    return in_reading_order([*filter(stays, spans), *listed])
