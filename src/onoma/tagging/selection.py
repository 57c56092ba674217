"""Adding the user's own names to those that a tagger finds, and keeping the ones that the user asked for."""

from collections.abc import Iterable, Iterator, Sequence

from onoma.doc import Doc, Span
from onoma.errors import InputError
from onoma.identifiers.finder import FINE_TYPES
from onoma.labels import OTHER, chosen_types, coarse, divisions, is_standard, usual_name
from onoma.names.classifier import shipped_classifier
from onoma.names.name_list import NameList
from onoma.names.ranking import check_name_list


class Selection:
    """Applies the options of `Tagger.tag` to the spans of a tagger that has `tagger_types`."""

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
        self.min_confidence, self._tagger_types = min_confidence, tagger_types
        listed = self.name_list.types if self.name_list else []
        self._type_of = {label: _tagger_type(label, tagger_types) for label in listed}
        self.types = list(dict.fromkeys([*tagger_types, *self._type_of.values()]))
        """Those that a span may have."""
        self._wanted = None
        if types is not None:
            fine = {label: kind for kind in self.types for label in divisions(kind)}
            fine |= {label: kind for label, kind in self._type_of.items() if label.upper() != kind.upper()}
            fine |= {label: "ID" for label in FINE_TYPES if label.startswith("ID-") and "ID" in self.types}
            known = list(dict.fromkeys([*self.types, *fine]))
            types = list(types)
            if "ALL" in map(usual_name, types) and "ALL" not in map(usual_name, known):
                types = [label for label in [*types, *self.types] if label.upper() not in ("ALL", OTHER)]
            self._wanted = set(chosen_types(known, types))
            # ORG names all of its fine types, and so also a tagger's ORGANIZATION, which may have none.
            self._wanted.update(
                [kind for kind in self.types if divisions(kind) and self._wanted.issuperset(divisions(kind))]
            )
            # A listed PERSON keeps its label, and is wanted along with the tagger's PER.
            meanings = set(map(usual_name, self._wanted))
            self._wanted.update(kind for kind in self.types if usual_name(kind) in meanings)
            kept = self._wanted.union(fine[label] for label in self._wanted - set(self.types))
            self.types = [label for label in self.types if label in kept]

    def keeps(self, span: Span) -> bool:
        return self.has_type(span.type, span.fine_type) and span.confidence >= self.min_confidence

    def has_type(self, kind: str, fine_type: str) -> bool:
        return self._wanted is None or kind in self._wanted or fine_type in self._wanted

    def find(self, docs: Sequence[Doc]) -> Iterator[list[Span]]:
        """Find the listed names, as a `Finder`."""
        return (self.listed(doc.text) for doc in docs)

    def listed(self, text: str) -> list[Span]:
        found = self.name_list.find(text) if self.name_list else ()
        return [self.span(start, end, text[start:end], label) for start, end, label in found]

    def span(self, start: int, end: int, text: str, label: str) -> Span:
        """Make the span of a name to which the user gave a label."""
        kind = self._type_of.get(label) or _tagger_type(label, self._tagger_types)
        fine_type = kind if kind.upper() == label.upper() else label
        if fine_type == kind and is_standard(kind) and divisions(kind):
            fine_type = shipped_classifier().classify([text], types=divisions(kind))[0].type or kind
        return Span(start, end, text, kind, fine_type, 1.0)


def _tagger_type(label: str, tagger_types: Sequence[str]) -> str:
    """Find the tagger's type for a label: a listed per is its PER, and ORG-CO its ORG."""
    by_name = {kind.upper(): kind for kind in tagger_types} | {kind: kind for kind in tagger_types}
    names = (label, label.upper(), coarse(label), coarse(label).upper())
    return next((by_name[name] for name in names if name in by_name), coarse(label))
