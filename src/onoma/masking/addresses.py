"""Names within e-mail addresses, links, handles and file names, where words run together or are encoded."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from urllib.parse import unquote

import regex

from onoma.entities.name_words import is_dictionary_word, names_person
from onoma.entities.parts import Part, Parts, Telling
from onoma.names.classifier import shipped_classifier
from onoma.tagging.spans import Span
from onoma.text.folding import fold

_RUN = re.compile(r"[^\s<>\"()\[\]]{1,2000}")
_IS_ADDRESS = regex.compile(r"[@#_/\\]\w|\w[_/\\]|\w\.\w\w|\p{Ll}\p{Lu}|\p{L}\d")
# %20 and the like part words, while the bytes of an encoded letter do not.
_WORD = regex.compile(r"%[0-7][0-9A-Fa-f]|((?:[\p{L}\p{M}]|%[89A-Fa-f][0-9A-Fa-f])++)")
_LETTERS = regex.compile(r"[\p{L}\p{M}]+")
_MAILBOX = regex.compile(r"(?<![\w.+-])(\p{L}{1,30}+(?:[._]\p{L}{1,30}+){1,2})\d{0,4}@\w")
_SPELT_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"})
_WITHIN_ANY_WORD = 5  # letters; a shorter part must open or end the word
_LONGEST_WORD = 40
_SURELY_A_PERSON = 0.8


class AddressParts:
    def __init__(self, parts: Parts) -> None:
        self._by_key = parts.by_key

    def find(self, text: str, *, is_address: bool = False) -> Iterator[tuple[int, int, Part]]:
        """The start and end of each word that holds a part. `is_address` says that all the text is one."""
        if not self._by_key:
            return
        for run in _RUN.finditer(text):
            is_plain = run[0].isalpha() and (run[0].islower() or run[0].istitle())
            if is_address or (not is_plain and _IS_ADDRESS.search(run[0])):
                yield from self._in_run(run)

    @cached_property
    def _parts(self) -> dict[str, Part]:
        parts: dict[str, Part] = {}
        for owner in sorted({part.owner for part in self._by_key.values()}):
            words = _LETTERS.findall(owner.text)
            if len(words) > 1:
                first, last = words[0], words[-1]
                for joined in (first + last, last + first, first[0] + last, first + last[0], last + first[0]):
                    is_rare = len(joined) > 3 and not is_dictionary_word(joined)
                    telling = Telling.WITH_CAPITAL if is_rare else Telling.IF_LIKELY
                    parts.update(dict.fromkeys(_spellings(joined), Part(telling, owner)))
            for word, key in zip(words, fold(words), strict=True):  # the keys have lost their accents
                if key in self._by_key:
                    parts.update(dict.fromkeys(_spellings(word), self._by_key[key]))
        parts.update((_spellings(key)[0], part) for key, part in self._by_key.items())
        return parts

    def _in_run(self, run: re.Match[str]) -> Iterator[tuple[int, int, Part]]:
        for word in _WORD.finditer(run[0]):
            if word[1] and (part := self._part_in(_spellings(unquote(word[1]))[0])):
                is_mailbox = word.end() <= run[0].find("@") and names_person(part.owner.text, part.owner.type)
                if is_mailbox or part.telling > Telling.IF_LIKELY:
                    yield run.start() + word.start(), run.start() + word.end(), part

    def _part_in(self, word: str) -> Part | None:
        if (part := self._parts.get(word)) or len(word) > _LONGEST_WORD:
            return part
        for length in range(len(word) - 1, _WITHIN_ANY_WORD - 2, -1):
            last = len(word) - length
            starts = range(last + 1) if length >= _WITHIN_ANY_WORD else (0, last)
            for start in starts:
                part = self._parts.get(word[start : start + length])
                if part and part.telling == Telling.ALWAYS:
                    return part
        return None


def mailbox_owners(text: str, found: Iterable[Span], label: str) -> list[Span]:
    """The people whom e-mail addresses spell out, as lena.ortiz@ does, and who were not `found` anyway."""
    if "@" not in text:
        return []
    people = {span.text for span in found if span.type == label and "@" not in span.text}
    known = {spelling for name in people for word in _LETTERS.findall(name) for spelling in _spellings(word)}
    matches = [
        match for match in _MAILBOX.finditer(text) if not known.issuperset(_LETTERS.findall(match[1].lower()))
    ]
    names = [re.sub("[._]", " ", match[1]) for match in matches]
    answers = shipped_classifier().classify(names)
    return [
        Span(*match.span(1), name, label, label, confidence)
        for match, name, (kind, confidence) in zip(matches, names, answers, strict=True)
        if kind == "PER" and confidence and confidence >= _SURELY_A_PERSON
    ]


def _spellings(word: str) -> list[str]:
    """In the letters a to z: müller is muller, or else mueller."""
    spellings = fold([word, word.lower().translate(_SPELT_OUT)], romanised=True)
    return [spelling.replace(" ", "").replace("'", "") for spelling in spellings]
