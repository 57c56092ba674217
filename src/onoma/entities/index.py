"""Who and what is named in some documents: each entity's counts and passages, over all of them."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from onoma.doc import Doc, Entity, Passage, Span, on_one_line
from onoma.entities.known import KnownNames
from onoma.entities.linking import fullest_spelling
from onoma.entities.name_words import is_person, parts_of, script_of
from onoma.entities.pairs import Pairs
from onoma.entities.people import Evidence, are_people
from onoma.labels import OTHER
from onoma.text.matching import word_key

MOST_PASSAGES = 500


@dataclass(slots=True)
class _Totals:
    type: str
    documents: int = 0
    last_document: int = 0
    best_confidence: float = 0.0
    total_confidence: float = 0.0
    fine_types: dict[str, int] = field(default_factory=dict)
    counts: dict[str, int] = field(default_factory=dict)
    """Of each spelling."""
    first_passages: dict[str, Passage] = field(default_factory=dict)
    """Of each spelling that is the fullest in some document, or is in Latin letters where that is not."""
    passages: list[Passage] = field(default_factory=list)
    valued: Sequence[Span] = ()
    """A mention of a date or an amount."""


class Index:
    """Adds up the entities of documents. Memory grows with their number, and not with the text.

    With `by_file`, the rows of a table are one document. With `pairs`, it also counts who appears with whom.
    """

    def __init__(
        self, most_passages: int = MOST_PASSAGES, *, by_file: bool = False, pairs: bool = False
    ) -> None:
        self._pairs = Pairs() if pairs else None
        self._most_passages, self._by_file = most_passages, by_file
        self._totals: dict[int, _Totals] = {}
        self._file = ""
        self.documents = 0

    def add(self, docs: Iterable[Doc]) -> None:
        for doc in docs:
            self.documents += not (self._by_file and doc.file == self._file)
            self._file = doc.file
            found = {span.start for span in doc.spans if is_person(span.type)}
            for entity in doc.entities:
                self._add(entity, doc, found)
            if self._pairs:
                self._pairs.add(doc)

    def entities(self, known: KnownNames, listed: Mapping[int, str] | None = None) -> list[Entity]:
        """List the entities, the most mentioned first. A person who is likely none has the type OTHER.

        Those whose ids are `listed` go under that name, and never under an alias.
        """
        entities = [self._entity(*item) for item in self._totals.items()]
        people = [at for at, entity in enumerate(entities) if is_person(entity.type)]
        verdicts = are_people([self.evidence(entities[at], known) for at in people])
        for at, is_one in zip(people, verdicts, strict=True):
            if not is_one:
                entities[at] = entities[at]._replace(type=OTHER, fine_type=OTHER)
        if listed:
            entities = [_under(listed[own.id], own) if own.id in listed else own for own in entities]
        if self._pairs:
            companions = self._pairs.among({entity.id for entity in entities if entity.type != OTHER})
            entities = [entity._replace(appears_with=companions[entity.id]) for entity in entities]
        return sorted(entities, key=lambda entity: (-entity.mentions, -entity.documents, entity.name))

    def evidence(self, entity: Entity, known: KnownNames) -> Evidence:
        totals = self._totals[entity.id]
        occurrences = max(sum(map(known.times_seen, totals.counts)), entity.mentions)
        return Evidence(entity.name, totals.best_confidence, totals.total_confidence, occurrences)

    def _add(self, entity: Entity, doc: Doc, found: set[int]) -> None:
        totals = self._totals.get(entity.id) or self._totals.setdefault(entity.id, _Totals(entity.type))
        totals.documents += totals.last_document != self.documents
        totals.last_document = self.documents
        totals.fine_types[entity.fine_type] = totals.fine_types.get(entity.fine_type, 0) + entity.mentions
        if entity.is_valued:
            totals.valued = totals.valued or entity.spans[:1]
        for span in entity.spans:
            if span.confidence > totals.best_confidence:
                totals.best_confidence = span.confidence
            if span.start in found:
                totals.total_confidence += span.confidence
            spelling = on_one_line(span.text)
            totals.counts[spelling] = totals.counts.get(spelling, 0) + 1
            if spelling not in totals.first_passages and (
                spelling == entity.name or script_of(entity.name) != "LATIN" == script_of(spelling)
            ):
                totals.first_passages[spelling] = doc.passage(span)
                totals.passages.append(totals.first_passages[spelling])
            elif len(totals.passages) < self._most_passages:
                totals.passages.append(doc.passage(span))

    def _entity(self, entity_id: int, totals: _Totals) -> Entity:
        counts = {own: totals.counts[own] for own in totals.first_passages}
        latin = len(counts) > 1 and {own: counts[own] for own in counts if script_of(own) == "LATIN"}
        name = fullest_spelling(latin or counts, totals.type)
        first = totals.first_passages[name]
        return Entity(
            name,
            totals.type,
            max(totals.fine_types, key=totals.fine_types.__getitem__),
            sum(totals.counts.values()),
            totals.documents,
            [other for other, _ in Counter(totals.counts).most_common() if other != name],
            [first, *(own for own in totals.passages if own is not first)][: self._most_passages],
            entity_id,
            totals.valued,
        )


def _under(listed: str, entity: Entity) -> Entity:
    """Rename an entity to a listed name, as the documents spell that if they have it."""
    spellings, words = [entity.name, *entity.other_spellings], set(map(word_key, parts_of(listed)))
    name = next((own for own in spellings if words.issubset(map(word_key, parts_of(own)))), listed)
    return entity._replace(name=name, other_spellings=[own for own in spellings if own != name])
