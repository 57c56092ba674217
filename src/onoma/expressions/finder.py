"""From a text to its tokens' symbols, and from the grammar's matches to expressions with values."""

import functools
import re
from collections.abc import Mapping
from typing import NamedTuple

from onoma._kernels.word_splitting import WordMarks, Words
from onoma.expressions.grammar import ALPHABET, matches, reread, symbol_of
from onoma.expressions.lexicon import Lexicon, Meaning, languages_of, spelling_of, split_tokens
from onoma.expressions.values import conventions_of, shown_order, value_of

_IN_PHRASE = 128  # a bit of a token's mark
_OPENING = re.compile(b"[\x80-\xff](?=[%s]{0,9}[\x80-\xff])" % bytes(map(ALPHABET.index, " \r\n")))
_SYMBOL_OF_MARK = ALPHABET.encode("latin-1").ljust(_IN_PHRASE) * 2
_VALUES_KEPT = 1 << 16
_LONGEST_PHRASE = 12  # tokens

_Phrases = dict[int, tuple[Meaning, ...]]
"""What the tokens within phrases mean, by position. The first of a phrase stands for all of it."""


class Expression(NamedTuple):
    """A date, a time, a duration or an amount. `value` is None unless the text settles it."""

    start: int
    end: int
    type: str
    value: str | None
    is_bare: bool
    """Whether it is only a word or some digits, which may be part of a name or an identifier."""


def find_expressions(
    text: str, headings: Mapping[tuple[int, int], str | None] | None = None
) -> list[Expression]:
    """Find the dates, times, durations and amounts in a text, in order.

    `headings` has that of each cell by its start and end, and speaks for a cell that is one expression.
    """
    tokens, starts = split_tokens(f"{text}\t")  # so that every token has a next one
    languages = languages_of(tokens)
    reader = _reader(languages)
    symbols, phrases = reader.symbols(tokens)

    def parts_of(offset: int, places: dict[str, list[tuple[int, int]]]) -> dict[str, list[list[Meaning]]]:
        return {
            name: [reader.meanings(tokens, phrases, offset + first, offset + end) for first, end in own]
            for name, own in places.items()
        }

    found = list(matches(symbols))
    day_first = shown_order(parts_of(at, match.parts) for at, match in found if "first" in match.parts)
    conventions, expressions = conventions_of(languages, day_first), []
    values = reader.values = reader.values if len(reader.values) < _VALUES_KEPT else {}
    for at, (first, last, kind, is_bare, places) in found:
        start, end = starts[at + first], starts[at + last]
        if (key := (text[start:end], kind, day_first, *places)) not in values:
            values[key] = value_of(kind, parts_of(at, places), conventions)
        if kind := reread(kind, text, start, end, headings.get((start, end)) if headings else None):
            # Digits that only their label makes a date lack the century.
            value = None if kind == "DATE" != key[1] else values[key]
            expressions.append(Expression(start, end, kind, value, is_bare))
    return expressions


class _Reader:
    """Turns tokens into symbols, by the lexicon of some languages."""

    def __init__(self, languages: tuple[str, ...]) -> None:
        self._lexicon, self._marks = Lexicon(languages), WordMarks(self._mark)
        self.values: dict[object, str | None] = {}
        """Of the expressions that it has met, since years and small numbers come again and again."""

    def symbols(self, tokens: Words) -> tuple[str, _Phrases]:
        marks, phrases = self._marks.of(tokens), _Phrases()
        symbols = marks.translate(_SYMBOL_OF_MARK)
        for opening in _OPENING.finditer(marks):
            if (first := opening.start()) not in phrases and (found := self._phrase_at(tokens, first)):
                end, meanings = found
                symbols[first:end] = symbol_of(meanings).ljust(end - first, "\0").encode("latin-1")
                phrases |= dict.fromkeys(range(first, end), ()) | {first: meanings}
        return symbols.decode("latin-1"), phrases

    def meanings(self, tokens: Words, phrases: _Phrases, first: int, end: int) -> list[Meaning]:
        meanings: list[Meaning] = []
        for at in range(first, end):
            meanings += phrases[at] if at in phrases else self._lexicon.meanings(tokens[at])
        return meanings

    def _mark(self, token: str) -> int:
        spelling = spelling_of(token)
        return _mark_of(self._lexicon.read(spelling)) | _IN_PHRASE * self._lexicon.is_in_phrase(spelling)

    def _phrase_at(self, tokens: Words, first: int) -> tuple[int, tuple[Meaning, ...]] | None:
        found, phrase = None, spelling_of(tokens[first])
        for at in range(first + 1, min(first + _LONGEST_PHRASE, len(tokens))):
            if (token := spelling_of(tokens[at])) not in " \r\n":
                if (phrase + token[0]).lower() not in self._lexicon.phrase_openings:
                    break
                phrase += token
                if meanings := self._lexicon.phrase(phrase, len(phrase) - len(token)):
                    found = at + 1, meanings
            elif phrase[-1] not in ". ":
                phrase += " "
        return found


@functools.lru_cache(1 << 12)
def _mark_of(meanings: tuple[Meaning, ...]) -> int:
    return ALPHABET.index(symbol_of(meanings))


_reader = functools.lru_cache(32)(_Reader)
