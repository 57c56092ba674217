"""Give each token a symbol for its kind, and match the rules of grammar.toml against those symbols."""

import functools
import re
import string
from typing import Any, NamedTuple

import regex

from onoma._kernels.word_splitting import WordMarks, Words
from onoma.expressions.lexicon import Lexicon, Meaning, languages_of, read_table, spelling_of, split_tokens
from onoma.expressions.values import Conventions, Parts, conventions_of, value_of

_OPENS_PHRASE = 128  # a bit of a token's mark
_OPENING = re.compile(b"[\x80-\xff]")
_WITHOUT_BIT = bytes(range(_OPENS_PHRASE)) * 2
_LONGEST_PHRASE = 12  # tokens


class Expression(NamedTuple):
    """A date, a time, a duration or an amount. `value` is None unless the text settles it."""

    start: int
    end: int
    type: str
    value: str | None
    is_bare: bool
    """Whether it is only a word or some digits, which may be part of a name or an identifier."""


def find_expressions(text: str) -> list[Expression]:
    """Find the dates, times, durations and amounts in a text, in order."""
    tokens, starts = split_tokens(text)
    languages = languages_of(tokens)
    reader = _reader(languages)
    symbols, phrases = reader.symbols(tokens)
    starts.append(len(text))
    found: list[tuple[int, int, dict[str, Any], Parts]] = []
    names, rules = tuple(_rules()), list(_rules().values())
    for match in _grammar().finditer(symbols):
        if "type" in (rule := rules[match.group(*names).index("")]):
            parts = {
                name: [reader.meanings(tokens, phrases, *place) for place in match.spans(name)]
                for name in rule["parts"]
                if match.start(name) >= 0
            }
            found.append((starts[match.start()], starts[match.end()], rule, parts))
    conventions: Conventions = conventions_of(languages, text, [parts for *_, parts in found])
    return [
        Expression(start, end, rule["type"], value_of(rule["type"], parts, conventions), "bare" in rule)
        for start, end, rule, parts in found
    ]


class _Reader:
    """Turns tokens into symbols, by the lexicon of some languages."""

    def __init__(self, languages: tuple[str, ...]) -> None:
        self._lexicon, self._marks = Lexicon(languages), WordMarks(self._mark)

    def symbols(self, tokens: Words) -> tuple[str, dict[int, tuple[Meaning, ...]]]:
        """Give a symbol for each token, and what those within a phrase mean. Its first stands for all."""
        marks, phrases = self._marks.of(tokens), dict[int, tuple[Meaning, ...]]()
        symbols = marks.translate(_WITHOUT_BIT)
        for opening in _OPENING.finditer(marks):
            if (first := opening.start()) not in phrases and (found := self._phrase_at(tokens, first)):
                end, meanings = found
                symbols[first:end] = _symbol(meanings).ljust(end - first, "\0").encode()
                phrases |= dict.fromkeys(range(first, end), ()) | {first: meanings}
        return symbols.decode(), phrases

    def meanings(
        self, tokens: Words, phrases: dict[int, tuple[Meaning, ...]], first: int, end: int
    ) -> list[Meaning]:
        meanings: list[Meaning] = []
        for at in range(first, end):
            meanings += phrases[at] if at in phrases else self._lexicon.meanings(tokens[at])
        return meanings

    def _mark(self, token: str) -> int:
        opens = spelling_of(token).lower() in self._lexicon.phrase_openings
        return ord(_symbol(self._lexicon.meanings(token))) | _OPENS_PHRASE * opens

    def _phrase_at(self, tokens: Words, first: int) -> tuple[int, tuple[Meaning, ...]] | None:
        found, phrase = None, spelling_of(tokens[first])
        for at in range(first + 1, min(first + _LONGEST_PHRASE, len(tokens))):
            if (token := spelling_of(tokens[at]).replace("\n", " ")) != " " or phrase[-1] not in ". ":
                phrase += token
                if meanings := self._lexicon.phrase(phrase, len(phrase) - len(token)):
                    found = at + 1, meanings
                if phrase.lower() not in self._lexicon.phrase_openings:
                    break
        return found


_reader = functools.lru_cache(32)(_Reader)


def _symbol(meanings: tuple[Meaning, ...]) -> str:
    kind, value, _ = meanings[-1]
    if kind == "sign":
        return value if len(value) == 1 and (" " <= value <= "~" or value in "\n\t") else "~"
    if len(meanings) > 1:
        kind = read_table("grammar")["compounds"].get(kind, kind)
    return _symbols()[kind]


@functools.cache
def _symbols() -> dict[str, str]:
    """Give each kind of digits a digit, and each kind of word a letter."""
    grammar = read_table("grammar")
    digits = zip(grammar["digits"], string.digits, strict=False)
    return dict([*digits, *zip(grammar["kinds"], string.ascii_letters, strict=False)])


def _filled(template: str) -> str:
    def expanded(name: re.Match[str]) -> str:
        if name[1].isupper():
            return f"(?:{_filled(read_table('grammar')['pieces'][name[1]])})"
        symbols = "".join(_symbols()[kind] for kind in name[1].strip("{}").split())
        return f"[{symbols}]" if symbols.isdigit() else rf"(?:[{symbols}]\x00*+)"

    return re.sub(r"\$(\w+|\{[\w\s]+\})", expanded, template)


@functools.cache
def _rules() -> dict[str, dict[str, Any]]:
    rules = {f"rule_{name}": dict(rule) for name, rule in read_table("grammar")["rules"].items()}
    for rule in rules.values():
        rule["pattern"] = _filled(rule["pattern"])
        rule["parts"] = set(re.findall(r"\(\?P<(\w+)>", rule["pattern"]))
    return rules


@functools.cache
def _grammar() -> regex.Pattern[str]:
    rules = "|".join(f"(?:{rule['pattern']})(?P<{name}>)" for name, rule in _rules().items())
    return regex.compile(_filled("$OPENING") + f"(?:{rules})", regex.VERBOSE)
