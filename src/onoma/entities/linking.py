"""Who is who: which mentions name the same thing, within a document and over a whole run.

A short form joins a full name if only that one fits. When in doubt, two names stay two.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache, partial
from itertools import product, starmap
from operator import attrgetter

from onoma.doc import Doc, Entity, Span, ValuedSpan, on_one_line
from onoma.entities.name_words import (
    COMMON_SURNAMES,
    CONJUNCTIONS,
    FORMS_OF_ADDRESS,
    GENERATIONS,
    KIN,
    LEGAL_FORMS,
    SEX_OF_GIVEN_NAME,
    TITLES,
    is_address,
    is_dictionary_word,
    is_initial,
    is_person,
    is_plain_word,
    names_person,
    script_of,
)
from onoma.entities.spellings import groups_of_spellings
from onoma.identifiers import TYPES as IDENTIFIER_TYPES
from onoma.identifiers import identifier_key
from onoma.names.name_list import NameList, Party
from onoma.text.endings import Endings, any_endings
from onoma.text.matching import name_key, split_words, word_key

Mention = tuple[str, str, str]
"""All that tells whom a mention names: its text, its type, and its forms of address, such as "dr mrs"."""

# Under this, a mention's type gives way to what the document's other mentions say.
_SURE = 0.8
_MOST_RIVALS = 200  # a word of more names than this tells nothing
_MOST_COMPARED = 10  # of the names of a cluster
_SHORTEST_RUN_TOGETHER = 9  # letters of a word that may be a whole name
_MOST_INDEXED = 1_000_000  # further names are joined only if they have the same words
_ARTICLE_OR_POSSESSIVE = re.compile(r"^(?:[Tt]he|THE) (?=\w)|(?<=\w)['’][sS]?$")
_IN_ADDRESS = re.compile(r"@|\.[a-z]{2,4}(?![^\W_])")
_GIVEN_NAME_FOLLOWS = re.compile(r", [A-Z][a-z]+ *(?:[\t\r\n]|\Z)")  # "Page, Summer" is not Mark Page
_WIFE = re.compile(r"(?<=\w{3})né(?!l$)\w*$")  # Nagy Péterné is Mrs Nagy Péter
_SEX = {"mr": "mr", "mrs": "mrs", "ms": "mrs", "miss": "mrs", "couple": "couple"}
# These stand among the forms of address. A literal is only ever itself: a word within a domain, or a cell
# that has part of a name. A relative is a "Mrs Berg" in a text that speaks of a Berg's mother or son.
_LITERAL, _RELATIVE = "literal", "relative"
KEYED = "keyed"  # a date or an amount, whose mention has its key for a text
_KIN_REACH = 40  # characters


@dataclass(slots=True, eq=False)
class _ParsedName:
    mention: Mention
    type: str
    words: tuple[str, ...]
    """Their keys, with a person's surname last."""
    titles: frozenset[str] = frozenset()
    forms: Sequence[tuple[str, ...]] = ()
    """What each word may be an inflected form of. Without them, it is only ever the same as itself."""
    is_personal: bool = False
    acronyms: frozenset[str] = frozenset()
    spelt_out_words: int = 0
    party: Party | None = None
    """Whom the user's list says that it stands for."""

    @property
    def signature(self) -> object:
        return self.type, self.words, self.titles, self.party

    @property
    def fullness(self) -> tuple[int, int, int, int]:
        """Of two names with as many words, the shorter is the one without an ending."""
        return self.spelt_out_words, len(self.words), len(self.titles), -sum(map(len, self.words))

    @property
    def is_short(self) -> bool:
        return self.is_personal and self.spelt_out_words < 2

    @property
    def sex(self) -> str | None:
        stated = next(filter(None, map(_SEX.get, self.titles)), None)
        return stated or (None if self.is_short else SEX_OF_GIVEN_NAME.get(self.words[0]))


_Parser = Callable[[Mention, Endings], _ParsedName]
# Where a name fits the heads of several clusters, these tell in turn which are closer.
_TIE_BREAKERS: Sequence[Callable[[_ParsedName, _ParsedName], object]] = (
    # Иванова is Анна Иванова, though it could be Иван Иванов with an ending.
    lambda name, head: set(name.words) <= set(head.words),
    lambda name, head: name.words == head.words and not name.is_short,
    lambda _, head: " " in head.mention[0] or head.titles,  # "Neumann-led" is no rival to Adam Neumann
)


@lru_cache(1 << 16)
def _parsed(mention: Mention, endings: Endings) -> _ParsedName:
    text, kind, stated = mention
    if kind in IDENTIFIER_TYPES:
        return _ParsedName(mention, kind, (identifier_key(text, kind),))
    if stated == KEYED:
        return _ParsedName(mention, kind, (f"{kind} {text}",))
    if stated == _LITERAL or is_address(text):
        return _ParsedName(mention, kind, (text.casefold(),), frozenset([_LITERAL]))
    bare, is_personal = _ARTICLE_OR_POSSESSIVE.sub("", text), names_person(text, kind)
    surname, comma, given = (key := name_key(bare) or text).partition(" , ")
    if is_person(kind) and comma and given not in GENERATIONS:
        key = f"{given} {surname}"
    words, titles = [word for word in key.split(" ") if word != ","] or [key], set(stated.split())
    if is_personal:
        if not CONJUNCTIONS.isdisjoint(words[1:-1]):  # Paul and Mark Smith is neither of them
            return _ParsedName(mention, kind, tuple(words), frozenset(titles))
        while len(words) > 1 and words[0] in FORMS_OF_ADDRESS and (len(words) > 2 or words[0] in TITLES):
            titles.add(FORMS_OF_ADDRESS[words.pop(0)])
        words = [word for word in words if word not in TITLES] or words
    forms = endings.of_name(words)
    if is_personal and len(words) > 1:  # a short text may not show its language
        forms[-1] = tuple(dict.fromkeys([*forms[-1], *any_endings(clear_only=True).forms(words[-1])]))
    if is_personal and (wife := _WIFE.search(bare)):
        shortest = len(words[-1]) - len(wife[0]) + len("né")
        forms[-1] = (forms[-1][0], *(form for form in forms[-1][1:] if len(form) >= shortest))
    initials = "" if is_personal else "".join(word[0] for word in bare.replace("-", " ").split())
    acronyms = map(name_key, {initials, "".join(filter(str.isupper, initials))}) if len(initials) > 1 else ()
    spelt_out = len(words) - sum(map(is_initial, words))
    return _ParsedName(
        mention, kind, tuple(words), frozenset(titles), forms, is_personal, frozenset(acronyms), spelt_out
    )


@lru_cache(1 << 16)
def _with_party(name_list: NameList, mention: Mention, endings: Endings) -> _ParsedName:
    """Parse a name, and look it up. The id of John Smith is not that of Mrs John Smith."""
    name = _parsed(mention, endings)
    is_another = _RELATIVE in name.titles
    if party := name_list.party_of(mention[0]):
        stated = next(filter(None, map(_SEX.get, mention[2].split())), None)
    elif name.titles and (party := name_list.party_of(" ".join(name.words))):
        stated = name.sex
    else:
        return name
    listed = _parsed((party.first_listed, name.type, ""), endings)
    is_another |= stated == "couple" or bool(stated and listed.sex and stated != listed.sex)
    return name if is_another else replace(name, party=party)


class _Clusters:
    """Groups names, which must come the fullest first. Between documents, it takes more to join two.

    The names of a cluster are alike. Unlike names of one entity have a cluster each, and those are united.
    """

    def __init__(self, *, across_documents: bool) -> None:
        self._across_documents = across_documents
        self.members: list[list[_ParsedName]] = []
        self.of_earlier_runs: set[int] = set()  # and not yet named in full in this one
        self._leaders: dict[int, int] = {}  # of the clusters that were united with another
        self.followers: defaultdict[int, list[int]] = defaultdict(list)
        self.parties: dict[int, Party] = {}
        self._by_party: dict[Party, int] = {}
        self._by_signature: dict[object, int] = {}
        self._by_word: defaultdict[str, list[int]] = defaultdict(list)
        self._titled: defaultdict[tuple[str, ...], set[frozenset[str]]] = defaultdict(set)

    def expect(self, names: Iterable[_ParsedName]) -> None:
        """Note the short forms with titles. Beside a Mr Berg, a Dr Berg may be another person."""
        for name in names:
            if name.titles and name.is_short:
                self._titled[name.words].add(name.titles)

    def add(self, name: _ParsedName, *, is_unsure: bool = False) -> int:
        """Give the number of the name's cluster, which may be a new one."""
        if (number := self._by_signature.get(name.signature)) is None:
            number = self._only_fitting(name, is_unsure)
            if number is None or (name.is_short and number in self.of_earlier_runs):
                return self.open(name)
            # A short form is not noted, or a namesake who comes later would be passed over.
            if not (self._across_documents and name.is_short):
                self.join(name, number)
        if not name.is_short:
            self.of_earlier_runs.discard(number)
        return number

    def open(self, name: _ParsedName) -> int:
        self.members.append([])
        self.join(name, number := len(self.members) - 1)
        if number < _MOST_INDEXED:
            for word in name.acronyms.union(*name.forms):
                self._by_word[word].append(number)
        return number

    def join(self, name: _ParsedName, number: int) -> None:
        self.members[number].append(name)
        self._by_signature[name.signature] = number
        if name.party:
            self.parties[self.leader(number)] = name.party
            self.unite(number, self._by_party.setdefault(name.party, number))

    def leader(self, number: int) -> int:
        """Give the number that stands for a cluster and all that are united with it."""
        return self._leaders.get(number, number)

    def unite(self, number: int, other: int) -> None:
        """Make a cluster follow another, unless the user has parted them."""
        number, other = self.leader(number), self.leader(other)
        if number == other or len({self.parties.get(own) for own in (number, other)} - {None}) > 1:
            return
        moved = [number, *self.followers.pop(number, ())]
        self._leaders.update(dict.fromkeys(moved, other))
        self.followers[other] += moved
        if party := self.parties.get(number):
            self.parties[other] = party

    def lone(self, words: Iterable[_ParsedName]) -> list[tuple[int, _ParsedName]]:
        """Add names of one word, and give those that no fuller name or other spelling has taken."""
        added = [(self.add(name), name) for name in words]
        return [
            (number, name)
            for number, name in added
            if self.members[number][0].is_short
            and number not in self._leaders
            and number not in self.followers
        ]

    def unite_spellings(self, names: Iterable[tuple[int, _ParsedName]], first_new: int) -> None:
        """Compare the first name given for each cluster. Those before `first_new` keep their ids."""
        by_type = defaultdict[tuple[str, bool], dict[int, str]](dict)
        for number, name in names:
            by_type[name.type, name.is_personal].setdefault(number, " ".join(name.words))
        for (_, is_personal), spellings in by_type.items():
            numbers = list(spellings)
            for group in groups_of_spellings(list(spellings.values()), "PER" if is_personal else "ORG"):
                first, *rest = (numbers[at] for at in group)
                united = self.members[first][:_MOST_COMPARED]
                for number in rest:
                    own = self.members[number][:_MOST_COMPARED]
                    older, newer = sorted(map(self.leader, (first, number)))
                    if newer >= first_new and not (
                        is_personal and any(starmap(_contradict, product(own, united)))
                    ):
                        self.unite(newer, older)
                        united += own

    def _only_fitting(self, name: _ParsedName, is_unsure: bool) -> int | None:
        if not (name.forms and self._by_word):
            return None
        fitting = [own for own in self._rivals(name) if self._fits(name, own, is_unsure)]
        if not fitting:
            return None
        for is_closer in _TIE_BREAKERS:
            if not self._are_several(fitting):
                break
            fitting = [own for own in fitting if is_closer(name, self.members[own][0])] or fitting
        if self._are_several(fitting):
            return None
        return next(
            (own for own in fitting if not self._across_documents or _is_plainly(name, self.members[own])),
            None,
        )

    def _rivals(self, name: _ParsedName) -> list[int]:
        """List the clusters that have the rarest word of a name, or have it as their acronym."""
        index, fewest, rarest = self._by_word, _MOST_RIVALS + 1, list[list[int]]()
        for forms in name.forms:
            if fewest and not (name.spelt_out_words and is_initial(forms[0])):
                having = list(filter(None, map(index.get, forms)))
                if (total := sum(map(len, having))) < fewest:
                    fewest, rarest = total, having
        abbreviated = index.get("".join(name.words), ())
        return (
            sorted({*abbreviated}.union(*rarest))
            if fewest <= _MOST_RIVALS and (fewest or abbreviated)
            else []
        )

    def _fits(self, name: _ParsedName, number: int, is_unsure: bool) -> bool:
        head = (members := self.members[number])[0]
        if _RELATIVE in name.titles or _RELATIVE in head.titles:
            return False
        # A listed "Neumann" is whom the list says, whichever other Neumann the text has.
        if name.party and (name.is_short or not _is_plainly(name, members) or self._is_others(number, name)):
            return False
        if name.type != head.type:
            may_yield = (
                (is_unsure or name.is_personal) and head.is_personal and len(name.words) < len(head.words)
            )
            if not may_yield:
                return False
        if not head.is_personal:
            return _is_short_for(name, head)
        if not _is_within(name, head) or any(_are_two_people(name, other) for other in members):
            return False
        is_contested = name.is_short and any(
            not (titles <= name.titles or name.titles <= titles)
            for titles in self._titled.get(name.words, ())
        )
        return not is_contested or _has_title_of(name, members)

    def _are_several(self, numbers: Sequence[int]) -> bool:
        return len(numbers) > 1 and len(set(map(self.leader, numbers))) > 1

    def _is_others(self, number: int, name: _ParsedName) -> bool:
        return self.parties.get(self.leader(number), name.party) != name.party


def _is_short_for(name: _ParsedName, full: _ParsedName) -> bool:
    """Say whether a name is that of a body or a thing, less what may be left out."""
    if "".join(name.words) in full.acronyms and name.mention[0].isupper():
        return True
    rest = full.words[len(name.words) :]
    # York is not New York, nor is Google its DeepMind.
    return (
        len(name.words) <= len(full.forms)
        and all(map(_are_alike, name.forms, full.forms))
        and (not rest or (full.type.upper().startswith("ORG") and all(map(_is_generic, rest))))
    )


def _is_within(name: _ParsedName, full: _ParsedName) -> bool:
    """Say whether each of a name's words is in another, in order, perhaps as an initial."""
    remaining = iter(full.forms)
    return name.spelt_out_words > 0 and all(
        any(_are_alike(forms, other) or _is_initial_of(forms[0], other[0]) for other in remaining)
        for forms in name.forms
    )


def _are_two_people(name: _ParsedName, other: _ParsedName) -> bool:
    """Say whether titles, given names or generations tell two names apart."""
    if _contradict(name, other):
        return True
    return (
        min(len(name.words), len(other.words)) > 1
        and _are_alike(name.forms[-1], other.forms[-1])
        and not (_is_within(name, other) or _is_within(other, name) or _start_alike(name, other))
    )


def _contradict(name: _ParsedName, other: _ParsedName) -> bool:
    """Say whether titles, generations or a given name's ending part two names, however alike they look."""
    if (name.titles or other.titles) and name.sex and other.sex and name.sex != other.sex:
        return True
    if len(name.words) < 2 or len(other.words) < 2:
        return len(name.words) == len(other.words) and not (
            name.titles <= other.titles or other.titles <= name.titles
        )
    if GENERATIONS.intersection(name.words) != GENERATIONS.intersection(other.words):
        return True
    first, other_first = sorted((name.words[0], other.words[0]), key=len)
    # Where the surname has no ending, the given name has none: Mario is not María, nor Daniel Daniela.
    may_be_ending = other_first == f"{first}а" or (
        first.isascii() and _are_alike(name.forms[0], other.forms[0])
    )
    return name.words[-1] == other.words[-1] and first != other_first and may_be_ending


def _has_title_of(name: _ParsedName, members: Sequence[_ParsedName]) -> bool:
    return any(name.titles <= other.titles or (name.sex and name.sex == other.sex) for other in members)


def _is_plainly(name: _ParsedName, members: Sequence[_ParsedName]) -> bool:
    """Say whether a name that fits a cluster is surely the same, though no document has both."""
    if (head := members[0]).type != name.type:
        return False
    if not head.is_personal:
        rest = head.words[len(name.words) :]
        is_inflected = len(name.words) > 1 or name.words[0] in head.forms[0] or head.words[0] in name.forms[0]
        return LEGAL_FORMS.issuperset(rest) and is_inflected and _are_alike(name.forms[0], head.forms[0])
    if not _are_alike(name.forms[-1], head.forms[-1]):
        return False
    if name.spelt_out_words == head.spelt_out_words:
        return _start_alike(name, head) and (not name.is_short or name.titles == head.titles)
    # Less than the whole of a name points to one person only if the surname is a rare one.
    surname = head.words[-1]
    is_rare = not (surname in COMMON_SURNAMES or surname in SEX_OF_GIVEN_NAME or is_plain_word(surname))
    return (
        is_rare
        and (len(name.words) == 1 or _start_alike(name, head))
        and (not (name.is_short and name.titles) or _has_title_of(name, members))
    )


def _start_alike(name: _ParsedName, other: _ParsedName) -> bool:
    first, other_first = sorted((name.words[0], other.words[0]), key=len)
    return _are_alike(name.forms[0], other.forms[0]) or _is_initial_of(first, other_first)


def _is_initial_of(word: str, other: str) -> bool:
    return other[0] == word and is_initial(word)


def _are_alike(forms: Sequence[str], other_forms: Sequence[str]) -> bool:
    return forms[0] == other_forms[0] or not set(forms).isdisjoint(other_forms)


def _is_generic(word: str) -> bool:
    return word in LEGAL_FORMS or len(word) == 1 or is_dictionary_word(word)


class Linker:
    """Gives each entity one id for a whole run. It keeps the distinct names, and nothing of the texts.

    Unless it `remembers`, it is good only for their types, which is all that unnumbered labels need.
    """

    def __init__(
        self, name_list: NameList | None = None, *, for_masking: bool = False, remembers: bool = True
    ) -> None:
        self._for_masking = for_masking
        self.remembers, self._forgotten = remembers, 0
        self._parsed: _Parser = (
            partial(_with_party, name_list) if name_list and name_list.has_ids else _parsed
        )
        self._clusters = _Clusters(across_documents=True)
        self._usual_types: dict[tuple[str, ...], str] = {}

    def learn(self, counts: Mapping[tuple[Mention, Endings], int]) -> None:
        """Take in the names of the documents to come, so that no answer depends on their order."""
        if not self.remembers:
            return
        names = Counter({self._parsed(*key): count for key, count in counts.items()})
        totals: Counter[tuple[tuple[str, ...], str]] = Counter()
        for name, count in names.items():
            if len(name.words) > 1:  # one word may well name two things, as Jordan does
                totals[name.words, name.type] += count
        for (words, kind), _ in totals.most_common():
            self._usual_types.setdefault(words, kind)
        self._clusters.expect(names)
        first_new, numbers = len(self._clusters.members), dict[_ParsedName, int]()
        for name in sorted(names, key=attrgetter("fullness", "mention"), reverse=True):
            if (name.titles or not name.is_short) and self._usual_types.get(
                name.words, name.type
            ) == name.type:
                numbers[name] = self._clusters.add(name)
        if not self._for_masking:  # where a wrong join would restore a wrong name
            self._unite_spellings(names, numbers, first_new)

    def _unite_spellings(
        self, counts: Counter[_ParsedName], numbers: dict[_ParsedName, int], first_new: int
    ) -> None:
        """Unite the clusters that the matcher takes for one: by whole names, and then by lone words."""
        clusters = self._clusters
        scripts = {
            name: script_of(name.words[0])
            for name in counts
            if name.forms and (name.is_personal or name.type == "ORG")
        }
        best_first = sorted(scripts, key=lambda name: (scripts[name] != "LATIN", -counts[name], name.mention))
        words = [name for name in best_first if name.is_personal and len(name.words) == 1 and not name.titles]
        if len({script for name, script in scripts.items() if name.is_personal}) == 1:
            words.clear()
        whole = [(numbers[name], name) for name in best_first if name in numbers and not name.is_short]
        whole += clusters.lone(name for name in words if len(name.words[0]) >= _SHORTEST_RUN_TOGETHER)
        clusters.unite_spellings(whole, first_new)
        clusters.unite_spellings(clusters.lone(words), first_new)

    def adopt(self, mentions: Sequence[Mention]) -> int:
        """Give an id to the entity of an earlier run that had these mentions, the fullest first."""
        head, *others = (self._parsed(mention, any_endings(clear_only=True)) for mention in mentions)
        if len({name.party for name in (head, *others)} - {None}) > 1:  # the user has since parted them
            self._clusters.members.append([])
            return len(self._clusters.members) - 1
        self._clusters.of_earlier_runs.add(number := self._clusters.open(head))
        for name in others:
            if not name.is_short or name.party in (None, head.party):
                self._clusters.join(name, number)
        return number

    def listed_names(self) -> dict[int, str]:
        """Give the name that the user lists first for each entity that has an id or aliases there."""
        return {number: party.first_listed for number, party in self._clusters.parties.items()}

    def mentions_of(self, entity_id: int) -> list[Mention]:
        numbers = [entity_id, *self._clusters.followers.get(entity_id, ())]
        return [name.mention for number in numbers for name in self._clusters.members[number]]

    def link(self, doc: Doc, spans: Sequence[Span]) -> list[Entity]:
        """Group a document's mentions into its entities, in the order of the text."""
        if not spans or not (
            self.remembers or len({span.type for span in spans}.difference(IDENTIFIER_TYPES)) > 1
        ):
            return [_entity(0, span.type, [span]) for span in spans]
        by_name: dict[_ParsedName, list[Span]] = {}
        for span, mention in mentions(doc, spans):
            by_name.setdefault(self._parsed(mention, doc.endings), []).append(span)
        by_name = _with_voted_types(by_name, doc.endings, self._parsed)
        groups = [list(by_name)] if len(by_name) == 1 else _grouped(by_name)
        by_id: dict[int, tuple[str, list[Span]]] = {}
        for names in groups:
            entity_id, kind = self._identify(names, by_name, doc)
            by_id.setdefault(entity_id, (kind, []))[1].extend(
                span for name in names for span in by_name[name]
            )
        entities = [_entity(entity_id, kind, sorted(own)) for entity_id, (kind, own) in by_id.items()]
        return sorted(entities, key=lambda entity: entity.spans[0].start)

    def _identify(
        self, names: Sequence[_ParsedName], by_name: Mapping[_ParsedName, Sequence[Span]], doc: Doc
    ) -> tuple[int, str]:
        head = names[0]
        if not self.remembers:
            self._forgotten += 1
            return self._forgotten, head.type
        if len(names) > 1:  # a doubtful name with a word too many must not part this entity from its others
            sure = (name for name in names if any(span.confidence >= _SURE for span in by_name[name]))
            head = next((name for name in sure if name.spelt_out_words > 1 and name.type == head.type), head)
        head = next((name for name in names if name.party), head)
        text, kind, titles = head.mention
        if by_name[head][0] not in doc.given:
            kind = self._usual_types.get(head.words, kind)
        if head.forms:
            titles = " ".join(sorted(head.titles.union(*(name.titles for name in names))))
        name = _parsed((text, kind, titles), doc.endings)
        number = self._clusters.add(replace(name, party=head.party) if head.party else name)
        return self._clusters.leader(number), kind


def mentions(doc: Doc, spans: Iterable[Span]) -> Iterator[tuple[Span, Mention]]:
    """Pair each span with what tells whom it names. A name within one of its own type is left out."""
    text, ends, near_kin = doc.text, dict[str, int](), cache(partial(_words_near_kin, doc.text))
    parts = {cell[:2] for cell in doc.cells if cell.column.holds_parts}
    for span in spans:
        start, end, name, kind, _, _ = span
        if start >= ends.get(kind, 0):
            ends[kind] = end
            if isinstance(span, ValuedSpan):
                yield span, (span.key, kind, KEYED)
            elif kind not in IDENTIFIER_TYPES and (
                _IN_ADDRESS.match(text, end) or text[start - 1 : start] == "@" or (start, end) in parts
            ):
                yield span, (name, kind, _LITERAL)
            elif " " not in name and _GIVEN_NAME_FOLLOWS.match(text, end):
                yield span, (name, kind, _RELATIVE * is_person(kind))
            elif titles := _titles_before(text, start) if is_person(kind) else "":
                is_relative = " " not in name and name in near_kin()
                yield span, (name, kind, f"{titles} {_RELATIVE}" if is_relative else titles)
            else:
                yield span, (name, kind, "")


def _words_near_kin(text: str) -> set[str]:
    starts = (start for word, start in zip(*split_words(text), strict=True) if word.lower() in KIN)
    near = (text[max(start - _KIN_REACH, 0) : start + _KIN_REACH] for start in starts)
    return {word for own in near for word in split_words(own)[0]}


def _titles_before(text: str, start: int) -> str:
    """Find the forms of address that stand before a name. "Mr and Mrs" is neither of the two."""
    words, titles = text[max(start - 40, 0) : start].split(), set[str]()
    while words and (title := _form_of_address(words[-1])):
        titles.add(title)
        words.pop()
    if titles and len(words) > 1 and word_key(words[-1]) in (*CONJUNCTIONS, "y", "et"):
        return "couple" if _form_of_address(words[-2]) else " ".join(sorted(titles))
    return " ".join(sorted(titles))


@lru_cache(1 << 14)
def _form_of_address(word: str) -> str | None:
    return FORMS_OF_ADDRESS.get(word_key(word.strip('.("')))


def _with_voted_types(
    by_name: dict[_ParsedName, list[Span]], endings: Endings, parse: _Parser
) -> dict[_ParsedName, list[Span]]:
    """Give the doubtful mentions of a name the type that most of its mentions in the document have."""
    if len({name.words for name in by_name}) == len({(name.words, name.type) for name in by_name}):
        return by_name
    votes: defaultdict[tuple[str, ...], defaultdict[str, float]] = defaultdict(lambda: defaultdict(float))
    for name, spans in by_name.items():
        votes[name.words][name.type] += sum(span.confidence for span in spans)
    voted: dict[_ParsedName, list[Span]] = {}
    for name, spans in by_name.items():
        (text, _, titles), own = name.mention, votes[name.words]
        outvoted = parse((text, max(own, key=own.__getitem__), titles), endings)
        for span in spans:
            keeps_type = span.confidence >= (1 if len(name.words) > 1 else _SURE)
            voted.setdefault(name if keeps_type else outvoted, []).append(span)
    return voted


def _grouped(by_name: Mapping[_ParsedName, Sequence[Span]]) -> Iterable[list[_ParsedName]]:
    clusters, groups = _Clusters(across_documents=False), defaultdict[int, list[_ParsedName]](list)
    clusters.expect(by_name)
    numbers = {}
    for name in sorted(by_name, key=attrgetter("fullness"), reverse=True):
        is_unsure = all(span.confidence < _SURE for span in by_name[name])
        numbers[name] = clusters.add(name, is_unsure=is_unsure)
    for name, number in numbers.items():
        groups[clusters.leader(number)].append(name)
    return groups.values()


def _entity(entity_id: int, kind: str, spans: list[Span]) -> Entity:
    if len(spans) == 1:
        fine_type = spans[0].fine_type if spans[0].type == kind else kind
        return Entity(on_one_line(spans[0].text), kind, fine_type, 1, 1, [], (), entity_id, spans)
    spellings = Counter(on_one_line(span.text) for span in spans)
    fine_types = [span.fine_type for span in spans if span.type == kind] or [kind]
    name = fullest_spelling(spellings, kind)
    others = [other for other, _ in spellings.most_common() if other != name]
    fine_type = max(dict.fromkeys(fine_types), key=fine_types.count)
    return Entity(name, kind, fine_type, len(spans), 1, others, (), entity_id, spans)


def fullest_spelling(counts: Mapping[str, int], kind: str) -> str:
    """Choose the usual one of an entity's full spellings: without an ending, and in mixed case."""
    if len(counts) == 1:
        return next(iter(counts))
    names = {text: _parsed((text, kind, ""), any_endings()) for text in counts}
    last_words = {name.words[-1] for name in names.values()}

    def merit(text: str) -> tuple[int, bool, bool, int, int]:
        name = names[text]
        words = min(name.spelt_out_words, 2) if name.is_personal else len(name.words)
        is_uninflected = not name.forms or last_words.isdisjoint(name.forms[-1][1:])
        return words, is_uninflected, not (text.isupper() or text.islower()), counts[text], -len(text)

    return max(counts, key=merit)
