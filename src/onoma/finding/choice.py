"""From the user's options to the finders that run, and to the spans that are kept."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from onoma.doc import Doc, Entity, Span
from onoma.entities.aliases import ALWAYS, logins_of
from onoma.entities.name_words import is_address, is_person, names_person
from onoma.entities.opinions import Opinions
from onoma.errors import InputError, Option, Remedy
from onoma.finders import Finder
from onoma.finding.identifiers import IdentifierFinder
from onoma.finding.listed import OtherScriptFinder
from onoma.finding.tagged import TaggerFinder
from onoma.labels import EXPRESSION_TYPES, IDENTIFIER_TYPES, OTHER, PATTERN_TYPES, broader, is_standard
from onoma.names.name_list import NameList
from onoma.tagging.selection import Selection
from onoma.tagging.tagger import Tagger, shipped_tagger

_SURE = 0.8


class Choice:
    """Holds the options of a `Pipeline`. The shipped tagger is None, so each process loads its own."""

    def __init__(
        self,
        tagger: Tagger | None,
        types: Iterable[str] | None,
        min_confidence: float,
        name_list: NameList | None,
        own_finders: Sequence[Finder],
        for_masking: bool,
    ) -> None:
        self._tagger, self.for_masking = tagger, for_masking
        tagger_types = self.tagger.types_
        people = [kind for kind in tagger_types if is_person(kind) or kind in self.tagger.person_types_]
        self._hides_by_default = for_masking and types is None
        if self._hides_by_default:
            if not people:
                cause = f"this tagger finds no people, but {', '.join(tagger_types)}"
                raise InputError(cause, Remedy("{} to say which to mask", Option("types")))
            types = [*people, *IDENTIFIER_TYPES]
        known = tagger_types if types is None else list(dict.fromkeys([*tagger_types, *PATTERN_TYPES]))
        self.wanted = Selection(known, types, min_confidence, name_list)
        self._wanted_types = [kind for kind in tagger_types if self.wanted.has_type(kind, kind)]
        # A taught tagger may not call people PER.
        self._person_type = next(
            (kind for kind in people if kind in self._wanted_types or not for_masking), None
        )
        self._users: list[Finder] = [*([self.wanted] if name_list else []), *own_finders]
        # A tagger that was taught one of these types keeps it.
        asked = set(() if types is None else self.wanted.types).difference(tagger_types)
        self.expression_types = asked.intersection(EXPRESSION_TYPES)
        self.nests = bool(self._users or self.expression_types) or not set(IDENTIFIER_TYPES).isdisjoint(
            self.wanted.types
        )
        """Whether a span may lie within the tagger's innermost."""
        if name_list:  # a guess must not bring into the open what would be masked
            self._users.insert(
                0, OtherScriptFinder(self.wanted, name_list, self.keeps_given if for_masking else None)
            )
        if name_list and for_masking:
            self._users.insert(0, Selection(known, name_list=_listed_logins(name_list)))

    @property
    def tagger(self) -> Tagger:
        return self._tagger or shipped_tagger()

    def finders(self, *, has_cells: bool) -> Iterator[Finder]:
        """Give the finders, each of which overrules those before it."""
        yield TaggerFinder(self._tagger, self._wanted_types if self.for_masking else ())
        if has_cells:
            from onoma.finding.columns import CellFinder  # which needs Polars

            yield CellFinder(self._person_type, self.wanted if self.for_masking else None)
        if self.expression_types:
            from onoma.finding.expressions import ExpressionFinder  # which other jobs need not wait for

            yield ExpressionFinder(self.expression_types, by_spelling=self.for_masking)
        if self.for_masking or not set(IDENTIFIER_TYPES).isdisjoint(self.wanted.types):
            yield IdentifierFinder(self.wanted, self._person_type if self.for_masking else None)
        yield from self._users

    def is_users(self, finder: Finder) -> bool:
        return any(finder is own for own in self._users)

    def keep(self, docs: Sequence[Doc], *, only_wanted: bool) -> None:
        """Leave out the doubtful spans. Unless `only_wanted`, all types stay, as linking may change them."""
        people = self._people_under_own_labels(docs) if self._hides_by_default else ()
        for doc in docs:
            if not only_wanted:
                doc.spans = [span for span in doc.spans if span.confidence >= self.wanted.min_confidence]
                continue
            given = set(filter(self.keeps_given, doc.given))
            spans, doc.spans, doc.spared = doc.spans, [], (spared := list[str]())
            for span in spans:
                if self.wanted.keeps(span) or span in given or span.text in people:
                    doc.spans.append(span)
                elif self.for_masking and span.confidence >= _SURE and span.text.isalpha():
                    spared.append(span.text)

    def keeps_given(self, span: Span) -> bool:
        return self.wanted.keeps(span) or (self._hides_by_default and span.type != OTHER)

    def with_entities(self, doc: Doc, entities: list[Entity]) -> Doc:
        """Finish a document. Types are chosen last, or a "Neumann" taken for a firm would be lost."""
        doc.entities, doc.guesses, doc.spared, doc.likely_names = entities, (), (), ()
        if not self.for_masking:
            doc.entities = [
                entity
                for entity in entities
                if self.wanted.has_type(entity.type, entity.fine_type)
                and not (is_person(entity.type) and is_address(entity.name))
            ]
            doc.spans = list(filter(self.wanted.keeps, doc.spans))
        return doc

    def _people_under_own_labels(self, docs: Sequence[Doc]) -> set[str]:
        """Find the people whom a taught tagger calls something else, such as PATIENT."""
        own = {
            kind
            for kind in self.tagger.types_
            if not (is_standard(broader(kind)) or kind in self._wanted_types)
        }
        names = (span.text for doc in docs for span in doc.spans if span.type in own)
        return Opinions().sure_of(names, ("PER",), 0) if own else set()


@lru_cache(1)
def _listed_logins(name_list: NameList) -> NameList:
    """List the logins of listed people, which may be all that a text has of them."""
    return NameList(
        (login, label)
        for name, label in name_list.listed.items()
        if names_person(name, label)
        for login, reliability in logins_of(name).items()
        if reliability == ALWAYS
    )
