"""Who and what is named in some documents: an entity for each thing, over all of them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice, product, tee
from pathlib import Path
from typing import Any, NamedTuple

from onoma.columns import as_list, each_text
from onoma.entities.linking import Name, best_spelling, link, spelling
from onoma.entities.name_words import LEGAL_FORMS, is_person
from onoma.entities.parts import Parts, Telling
from onoma.formats.documents import list_documents, read_document
from onoma.names.name_list import NameList
from onoma.tagging.display.documents import Document
from onoma.tagging.selection import Selection
from onoma.tagging.spans import Span
from onoma.tagging.tagger import Tagger, chosen_tagger, shipped_tagger
from onoma.text.matching import Words
from onoma.text.overlaps import SpanIndex, outermost

MOST_PASSAGES = 500
_CONTEXT = 100  # characters on each side
_MOST_BASES = 32
_SURE = 0.8
_PARAGRAPH_BREAK = re.compile(r"\n[ \t>]*\r?\n|\f")
_IN_ADDRESS = re.compile(r"[@/_]|\w\.\w\w")


class Passage(NamedTuple):
    """A mention, with the text around it."""

    document: str
    page: int | None
    before: str
    text: str
    after: str


class Entity(NamedTuple):
    """A person, an organisation or another named thing. `mentions` and `documents` are counts."""

    name: str
    type: str
    fine_type: str
    mentions: int
    documents: int
    other_spellings: list[str]
    passages: list[Passage]
    """The first has the full name."""


@dataclass(eq=False)
class Tally:
    """What some documents say of one thing."""

    key: str
    bases: set[str]
    """The keys that `key` may be an inflected form of."""
    full_spellings: Counter[str]
    spellings: Counter[str]
    types: Counter[tuple[str, str]]
    passages: list[Passage]
    documents: set[int] = field(default_factory=set)

    def add(self, other: "Tally", most_passages: int) -> None:
        self.bases |= other.bases
        if other.key == self.key:
            self.full_spellings.update(other.full_spellings)
        self.spellings.update(other.spellings)
        self.types.update(other.types)
        self.passages += other.passages[: most_passages - len(self.passages)]
        self.documents |= other.documents

    @property
    def type(self) -> str:
        counts: Counter[str] = Counter()
        for (kind, _), count in self.types.items():
            counts[kind] += count
        return counts.most_common(1)[0][0]


class Index:
    """Memory grows with the number of things, and not with the text."""

    def __init__(self, most_passages: int = MOST_PASSAGES) -> None:
        self._most_passages = most_passages
        self._tallies: dict[tuple[str, str], Tally] = {}
        self.documents = 0

    def add(self, tallies: Iterable[Tally]) -> None:
        """Those of one document."""
        self.documents += 1
        for tally in tallies:
            tally.documents = {self.documents}
            del tally.passages[self._most_passages :]
            if (known := self._tallies.setdefault((tally.type, tally.key), tally)) is not tally:
                known.add(tally, self._most_passages)

    def entities(self) -> list[Entity]:
        """The most mentioned first."""
        self._join_across_documents()
        entities = map(_entity, self._tallies.values())
        return sorted(entities, key=lambda entity: (-entity.mentions, -entity.documents, entity.name))

    def _join_across_documents(self) -> None:
        """A name joins itself without its ending, with its legal form, or with its commonest type."""
        with_legal_form: defaultdict[tuple[str, str], list[Tally]] = defaultdict(list)
        commonest: dict[str, Tally] = {}
        by_count = sorted(self._tallies.items(), key=lambda item: item[1].spellings.total())
        for (kind, key), tally in by_count:
            bare, _, last = key.rpartition(" ")
            if last in LEGAL_FORMS and not is_person(kind):
                with_legal_form[kind, bare].append(tally)
            commonest[key] = tally
        joined_to: dict[Tally, Tally] = {}
        for (kind, key), tally in by_count:
            candidates = [self._tallies.get((kind, base)) for base in sorted(tally.bases, key=_longest_first)]
            if len(fuller := with_legal_form.get((kind, key), [])) == 1:
                candidates += fuller
            if " " in key:  # one word may well name two things, as Jordan does
                candidates.append(commonest[key])
            target = next((other for other in candidates if other and other is not tally), tally)
            while target in joined_to:
                target = joined_to[target]
            if target is not tally:
                target.add(tally, self._most_passages)
                joined_to[tally] = target
        self._tallies = {key: tally for key, tally in self._tallies.items() if tally not in joined_to}


class MentionFinder:
    """Each tally gets up to `most_passages`. The other arguments are those of `mentions`."""

    def __init__(
        self,
        tagger: Tagger | None = None,
        *,
        types: Iterable[str] | None = None,
        min_confidence: float = 0.0,
        name_list: NameList | None = None,
        most_passages: int = MOST_PASSAGES,
    ) -> None:
        self._most_passages = most_passages
        self._tagger = tagger
        tagger_types = self.tagger.types_
        self._of_any_type = Selection(tagger_types, None, min_confidence, name_list)
        self._wanted = Selection(tagger_types, types, 0, name_list)

    @property
    def tagger(self) -> Tagger:
        return self._tagger or shipped_tagger()

    def tallies(self, documents: Iterable[Document]) -> Iterator[list[Tally]]:
        """For each document."""
        ahead, behind = tee((document.content.prose().text, document) for document in documents)
        found = self.tagger.tag_many(text for text, _ in ahead)
        for spans, (text, document) in zip(found, behind, strict=True):
            spans = _without_repeats(self._of_any_type(text, spans))
            if not spans:
                yield []
                continue
            words = Words(text)
            # Types are chosen last, or "Neumann" would be lost where it was taken for a firm.
            entities = link(sorted([*spans, *_missed(spans, words)]), words.endings)
            tallies = (_tally(names, text, document, self._most_passages) for names in entities)
            yield [tally for tally in tallies if self._wanted.has_type(*_commonest_types(tally))]


def mentions(
    texts: Iterable[Any] | Path,
    *,
    tagger: Tagger | None = None,
    types: Iterable[str] | None = None,
    min_confidence: float = 0.0,
    name_list: NameList | None = None,
    large: bool = False,
) -> list[Entity]:
    """Who and what is named in a text, or in several. A `Path` stands for a document or a folder of them.

    The options are those of `Tagger.tag` and `Tagger.load`.
    """
    tagger = chosen_tagger(tagger, large)
    finder = MentionFinder(tagger, types=types, min_confidence=min_confidence, name_list=name_list)
    index = Index()
    for tallies in finder.tallies(_documents([texts] if isinstance(texts, str | Path) else texts)):
        index.add(tallies)
    return index.entities()


def _documents(sources: Iterable[Any]) -> Iterator[Document]:
    for number, source in enumerate(sources if isinstance(sources, Iterator) else as_list(sources), start=1):
        if isinstance(source, Path):
            files = list_documents([str(source)])
            yield from (Document(read_document(file.path), file=file.path) for file in files)
        else:
            yield Document.of(next(each_text([source])), f"Text {number}")


def _without_repeats(spans: Sequence[Span]) -> list[Span]:
    """A name within one of its own type is no second mention."""
    kept, ends = [], dict[str, int]()
    for span in spans:
        if span.start >= ends.get(span.type, 0):
            kept.append(span)
            ends[span.type] = span.end
    return kept


def _missed(spans: Sequence[Span], words: Words) -> Iterator[Span]:
    """The tagger often misses a known surname in capitals, or with a case ending."""
    parts, text, found = Parts(), words.text, SpanIndex(outermost(spans))
    for span in spans:
        if is_person(span.type) and span.confidence >= _SURE:
            parts.add(span, words.endings, is_sure=False)
    for first, after, part in parts.mentions(words):
        start, end = words.starts[first], words.ends[after - 1]
        in_address = _IN_ADDRESS.search(text, max(start - 2, 0), end + 3)
        if part.telling == Telling.ALWAYS and not (found.overlapping(start, end) or in_address):
            yield part.owner._replace(start=start, end=end, text=text[start:end])


def _tally(names: Sequence[Name], text: str, document: Document, most_passages: int) -> Tally:
    """Of one entity's names, the fullest first."""
    head = names[0]
    if is_person(head.type):
        # "Adam J. Neumann", seen once, must not part this Adam Neumann from that of other documents.
        full = [name for name in names if name.spelt_out_words >= min(head.spelt_out_words, 2)]
        head = max(full, key=lambda name: (_is_uninflected(name, full), len(name.spans)))
    first = head.spans[0]
    spans = [first, *sorted(span for name in names for span in name.spans if span is not first)]
    types = Counter((span.type, span.fine_type) for span in spans if span.type == head.type)
    return Tally(
        key=head.key,
        bases=set(map(" ".join, islice(product(*head.forms), 1, _MOST_BASES))),
        full_spellings=Counter(spelling(span.text) for span in head.spans),
        spellings=Counter(spelling(span.text) for span in spans),
        types=types or Counter([(head.type, head.type)]),
        passages=[passage_of(span, text, document) for span in spans[:most_passages]],
    )


def _is_uninflected(name: Name, others: Sequence[Name]) -> bool:
    return not any(other.words[-1] in name.forms[-1][1:] for other in others[:_MOST_BASES])


def passage_of(span: Span, text: str, document: Document) -> Passage:
    before, after = text[max(span.start - _CONTEXT, 0) : span.start], text[span.end : span.end + _CONTEXT]
    before, after = _PARAGRAPH_BREAK.split(before)[-1], _PARAGRAPH_BREAK.split(after)[0]
    if len(before) == _CONTEXT:
        before = "…" + before[before.find(" ", 0, _CONTEXT // 3) + 1 :]
    if len(after) == _CONTEXT:
        space = after.rfind(" ", -_CONTEXT // 3)
        after = (after[:space] if space > 0 else after) + "…"
    before, after = re.sub(r"\s+", " ", before).lstrip(), re.sub(r"\s+", " ", after).rstrip()
    place = document.file or document.title
    return Passage(place, document.content.page_at(span.start), before, spelling(span.text), after)


def _longest_first(key: str) -> tuple[int, str]:
    return -len(key), key


def _commonest_types(tally: Tally) -> tuple[str, str]:
    kind = tally.type
    return next(types for types, _ in tally.types.most_common() if types[0] == kind)


def _entity(tally: Tally) -> Entity:
    name = best_spelling(tally.full_spellings)
    others = [other for other, _ in tally.spellings.most_common() if other != name]
    kind, fine_type = _commonest_types(tally)
    return Entity(
        name, kind, fine_type, tally.spellings.total(), len(tally.documents), others, tally.passages
    )
