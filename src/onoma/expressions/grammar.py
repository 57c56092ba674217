"""Match the rules of grammar.toml against a text's symbols, of which each token has one."""

import functools
import re
import string
from collections.abc import Iterator
from typing import NamedTuple

import regex

from onoma.expressions.lexicon import Meaning, read_table

_LETTERS = string.ascii_letters + "ÀÁÂÃÄÅÆÇÈÉÊËÌÍÎÏ"
ALPHABET = string.digits + _LETTERS + string.punctuation + " \r\n"
"""All the symbols, but for the NUL that fills the rest of a phrase."""

_BEFORE, _AFTER = 4, 2  # the symbols around a stretch that a rule may look at
_LONGEST_REMEMBERED = 60
_CONTEXT = 60  # characters


class Match(NamedTuple):
    """What a rule found. Its places count the symbols of a stretch."""

    start: int
    end: int
    type: str
    is_bare: bool
    parts: dict[str, list[tuple[int, int]]]


def symbol_of(meanings: tuple[Meaning, ...]) -> str:
    kind, value, _ = meanings[-1]
    if kind == "sign":
        return value if len(value) == 1 and value in ALPHABET else "~"
    return _symbols()[read_table("grammar")["compounds"].get(kind, kind) if len(meanings) > 1 else kind]


def matches(symbols: str) -> Iterator[tuple[int, Match]]:
    """Give each match with the offset of its stretch. Most stretches have been seen before."""
    plain_words = [f"{symbol} " for symbol in _needs("word indian common")]  # no rule looks past one
    for stretch in _stretches().finditer(symbols):
        start, end = stretch.span()
        offset = max(start - (2 if symbols[start - 2 : start] in plain_words else _BEFORE), 0)
        match_all = _remembered if end - start <= _LONGEST_REMEMBERED else _match_all
        for match in match_all(symbols[offset : end + _AFTER], start - offset, end - offset):
            yield offset, match


def reread(kind: str, text: str, start: int, end: int, heading: str | None) -> str:
    """Give the type of a match, or none, in the light of the words around it or of its cell's heading."""
    for own in _rereadings(kind, text[start:end]):
        before = f"{heading}: " if heading else text[max(start - _CONTEXT, 0) : start]
        follows, is_ruled_out = (
            key in own and _in_text(own[key]).match(text, end) for key in ("after", "unless")
        )
        if not is_ruled_out and (follows or _in_text(rf"(?r)(?:{own['before']})\Z").search(before)):
            return own["becomes"]
    return kind


@functools.lru_cache(1 << 14)
def _rereadings(kind: str, text: str) -> list[dict[str, str]]:
    rereadings = read_table("grammar")["rereadings"].values()
    return [own for own in rereadings if kind in own["types"] and _in_text(own["shape"]).fullmatch(text)]


_in_text = functools.cache(functools.partial(regex.compile, flags=regex.VERBOSE | regex.IGNORECASE))


def _match_all(symbols: str, start: int, end: int) -> list[Match]:
    found, rules = [], _rules_for(frozenset(symbols[start:]))
    while rules and (opening := _pattern("$OPENING").search(symbols, start)) and opening.start() < end:
        start = opening.start() + 1
        for rule in rules:
            if match := _pattern(rule["pattern"]).match(symbols, opening.start()):
                if "type" in rule:
                    parts = {name: own for name in match.re.groupindex if (own := match.spans(name))}
                    found.append(Match(*match.span(), rule["type"], "bare" in rule, parts))
                start = match.end()
                break
    return found


_remembered = functools.lru_cache(1 << 16)(_match_all)


@functools.cache
def _symbols() -> dict[str, str]:
    """Give each kind of digits a digit, and each kind of word a letter."""
    grammar = read_table("grammar")
    digits = zip(grammar["digits"], string.digits, strict=False)
    return dict([*digits, *zip(grammar["kinds"], _LETTERS, strict=False)])


@functools.lru_cache(1 << 14)
def _rules_for(symbols: frozenset[str]) -> list[dict[str, str]]:
    """List the rules that may fit a stretch with these symbols."""
    return [
        rule
        for rule in read_table("grammar")["rules"].values()
        if not symbols.isdisjoint(_needs(rule["needs"]))
    ]


@functools.cache
def _needs(kinds: str) -> str:
    return "".join(_symbols().get(kind, kind) for kind in kinds.split())


@functools.cache
def _stretches() -> re.Pattern[str]:
    return re.compile(_filled(read_table("grammar")["stretch"]), re.VERBOSE)  # `re` searches faster


@functools.cache
def _pattern(template: str) -> regex.Pattern[str]:
    return regex.compile(_filled(template), regex.VERBOSE)


def _filled(template: str) -> str:
    def expanded(name: re.Match[str]) -> str:
        if name[1].isupper():
            return f"(?:{_filled(read_table('grammar')['pieces'][name[1]])})"
        symbols = "".join(_symbols()[kind] for kind in name[1].strip("{}<>").split())
        if name[1][0] == "<":
            return symbols
        return f"[{symbols}]" if symbols.isdigit() else rf"(?:[{symbols}]\x00*+)"

    return re.sub(r"\$(\w+|[{<][\w\s]+[>}])", expanded, template.replace(r"\ ", r"\s"))
