"""Which of a document's names are the same thing. A short form joins a full name if only that one fits."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from onoma.entities.name_words import (
    GENERATIONS,
    LEGAL_FORMS,
    TITLES,
    is_dictionary_word,
    is_initial,
    is_person,
    names_person,
)
from onoma.tagging.spans import Span
from onoma.text.endings import Endings
from onoma.text.matching import name_keys

# Under this, a mention's type gives way to what the document's other mentions say.
_SURE = 0.8
_MOST_RIVALS = 1000  # a word of more names than this tells nothing
_ARTICLE_OR_POSSESSIVE = re.compile(r"^(?:[Tt]he|THE) (?=\w)|(?<=\w)['’][sS]?$")
_LINE_BREAK = re.compile(r"\s+(?:>+\s*)*")


@dataclass
class Name:
    """The mentions in a document that have the same words and type."""

    type: str
    words: list[str]
    """Their keys, with a person's surname last."""
    forms: list[tuple[str, ...]]
    spans: list[Span] = field(default_factory=list)

    @property
    def key(self) -> str:
        return " ".join(self.words)

    @property
    def is_personal(self) -> bool:
        return names_person(self.spans[0].text, self.type)

    @property
    def spelt_out_words(self) -> int:
        return sum(not is_initial(word) for word in self.words)


def spelling(text: str) -> str:
    """On one line."""
    return _LINE_BREAK.sub(" ", text).strip()


def link(spans: Sequence[Span], endings: Endings) -> list[list[Name]]:
    """The names of each entity, the fullest first."""
    entities: list[list[Name]] = []
    by_word: defaultdict[str, list[list[Name]]] = defaultdict(list)
    for name in sorted(_names(spans, endings), key=_fullness, reverse=True):
        if (entity := _only_fitting(name, by_word)) is not None:
            entity.append(name)
            continue
        entities.append([name])
        for word in {*(form for forms in name.forms for form in forms), *_acronyms(name)}:
            by_word[word].append(entities[-1])
    return entities


def _fullness(name: Name) -> tuple[int, int, int]:
    """Of two names with as many words, the shorter is the one without an ending."""
    return name.spelt_out_words, len(name.words), -len(name.key)


def _names(spans: Sequence[Span], endings: Endings) -> Iterable[Name]:
    keys = name_keys(_ARTICLE_OR_POSSESSIVE.sub("", span.text) for span in spans)
    votes: defaultdict[str, defaultdict[str, float]] = defaultdict(lambda: defaultdict(float))
    for key, span in zip(keys, spans, strict=True):
        votes[key][span.type] += span.confidence
    names: dict[tuple[str, str], Name] = {}
    for key, span in zip(keys, spans, strict=True):
        keeps_type = span.confidence >= (1 if " " in key else _SURE)
        kind = span.type if keeps_type else max(votes[key], key=votes[key].__getitem__)
        if (kind, key) not in names:
            words = _words(key or span.text, kind)
            names[kind, key] = Name(kind, words, endings.of_name(words))
        names[kind, key].spans.append(span)
    return names.values()


def _words(key: str, kind: str) -> list[str]:
    surname, comma, given = key.partition(" , ")
    if is_person(kind) and comma and given not in GENERATIONS:
        key = f"{given} {surname}"
    words = [word for word in key.split(" ") if word != ","]
    return [word for word in words if not (is_person(kind) and word in TITLES)] or words or [key]


def _only_fitting(name: Name, by_word: dict[str, list[list[Name]]]) -> list[Name] | None:
    spelt_out = [forms for forms in name.forms if not is_initial(forms[0])] or name.forms
    rarest = min(spelt_out, key=lambda forms: sum(len(by_word.get(form, ())) for form in forms))
    lists = [by_word.get(form, []) for form in (*rarest, "".join(name.words))]
    if sum(map(len, lists)) > _MOST_RIVALS:
        return None
    rivals = {id(entity): entity for entities in lists for entity in entities}.values()
    fitting = [entity for entity in rivals if _fits(name, entity[0])]
    if len(fitting) > 1:  # Иванова is Анна Иванова, though it could be Иван Иванов with an ending
        fitting = [entity for entity in fitting if set(name.words) <= set(entity[0].words)]
    if len(fitting) > 1:  # "Neumann-led" is no rival to Adam Neumann
        fitting = [entity for entity in fitting if len(entity[0].spans[0].text.split()) > 1]
    return fitting[0] if len(fitting) == 1 else None


def _fits(short: Name, full: Name) -> bool:
    if short.type != full.type:
        is_unsure = all(span.confidence < _SURE for span in short.spans)
        if not ((is_unsure or short.is_personal) and full.is_personal and len(short.words) < len(full.words)):
            return False
    if full.is_personal:
        left_out = set(full.words).difference(short.words)
        are_father_and_son = len(short.words) > 1 and not GENERATIONS.isdisjoint(left_out)
        return not are_father_and_son and _is_within(short, full)
    if "".join(short.words) in _acronyms(full) and all(span.text.isupper() for span in short.spans):
        return True
    rest = full.words[len(short.words) :]
    # York is not New York, nor is Google its DeepMind.
    may_be_left_out = full.type.upper().startswith("ORG") and all(map(_is_generic, rest))
    return (
        len(short.words) <= len(full.words)
        and (not rest or may_be_left_out)
        and all(map(_are_alike, short.forms, full.forms))
    )


def _is_within(short: Name, full: Name) -> bool:
    """Whether each of its words is in the other, in order, perhaps as an initial."""
    remaining = iter(full.forms)
    return short.spelt_out_words > 0 and all(
        any(_are_alike(forms, other) or _is_initial_of(forms[0], other[0]) for other in remaining)
        for forms in short.forms
    )


def _is_initial_of(word: str, other: str) -> bool:
    return is_initial(word) and other[0] == word


def _are_alike(forms: Sequence[str], other_forms: Sequence[str]) -> bool:
    return not set(forms).isdisjoint(other_forms)


def _is_generic(word: str) -> bool:
    return word in LEGAL_FORMS or len(word) == 1 or is_dictionary_word(word)


def _acronyms(name: Name) -> set[str]:
    """Of all its words, and of those with a capital."""
    words = _ARTICLE_OR_POSSESSIVE.sub("", name.spans[0].text).replace("-", " ").split()
    if len(words) < 2 or name.is_personal:
        return set()
    initials = "".join(word[0] for word in words)
    return set(name_keys([initials, "".join(filter(str.isupper, initials))]))


def best_spelling(spellings: Counter[str]) -> str:
    """The commonest, unless that is in capitals or lower case, and another is not."""
    return max(spellings, key=lambda text: (not (text.isupper() or text.islower()), spellings[text]))
