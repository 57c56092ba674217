"""Tokens of any script, with their exact places in the text."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple

import regex

from onoma.text.abbreviations import AS_DEVANAGARI, LISTED_WORDS, is_abbreviation, keeps_stop_here
from onoma.text.word_cuts import apostrophe_cuts

MAX_TOKEN_LENGTH = 2048
MAX_GIVEN_TOKEN = 100_000  # in a corpus or a list of tokens, where cutting it would shift the tags
_MAX_CACHED_LENGTH = 48


class Token(NamedTuple):
    start: int
    end: int
    text: str


# Text is first cut at spaces, so that no later pattern sees more than a bounded piece of it.
# A longer run is cut after punctuation if it has any.
_RUN = rf"\S{{1,{MAX_TOKEN_LENGTH}}}"
_PIECE = re.compile(rf"{_RUN}(?!\S)|{_RUN}(?<=[,;。，、！？។။\u200b])|{_RUN}")

_HAN_OR_KANA = r"[[\p{L}\p{Nl}]&&[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}]]"
_UNSPACED = r"[\p{L}&&[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]]"
_LETTER = rf"[[\p{{L}}\p{{M}}\p{{Nd}}\p{{Nl}}]--{_HAN_OR_KANA}--{_UNSPACED}]"
_INVISIBLE = r"[\p{Cf}--\u200b]"
_JOINER = rf"""(?:
      {_INVISIBLE}*+ [\-‐‑'’&_]? {_INVISIBLE}*+ (?<! {_LETTER} )
    | (?<= \d ) [.,:/٫٬] (?= \d )
    | (?<= [lL] ) · (?= [lL] )
    | (?<= \p{{Hebrew}} ) ["״׳־] (?= \p{{Hebrew}} )
    | (?<= \p{{Lu}} ) : (?= \p{{Ll}}{{1,4}} \b )  # Finnish and Swedish endings: EU:n
)"""
# A joiner after a Malayalam or Bengali virama spells a letter, so it stays even at the end of a word.
_WORD = rf"{_LETTER}++ (?: {_JOINER} {_LETTER}++ )*+ (?: (?<= [\u0d4d\u09cd] ) \u200d | ׳ )?"
_ADDRESS_CHARACTER = rf"[[!-~{_LETTER}]--[<>\"]]"
_TOKEN = regex.compile(
    rf"""(?V1x)
      (?i: https?:// | ftp:// | www\. ) (?: \( [\w\-,.%]*+ \) | [{_ADDRESS_CHARACTER}--[()]] )+
        (?<! [.,;:!?'\]}}] )
    | {_LETTER} [{_LETTER}._+'\-]{{0,63}}+ @ [{_LETTER}\-]++ (?: \. [{_LETTER}\-]++ )++
    | (?: [A-Za-z0-9] [A-Za-z0-9\-]{{0,62}}+ \. ){{1,5}}
        (?: com | org | net | edu | gov | info | io | ai | js | NET | COM
          | (?<= [a-z]{{3}}\. | \.co\. ) [a-z]{{2}} )
        (?! {_LETTER} | - ) (?: / {_ADDRESS_CHARACTER}* (?<! [.,;:!?')\]}}] ) )?
    | (?P<word> {_WORD} ) (?: \u200c? \. (?P<word> {_WORD} ) )*+ (?P<stop> \u200c? \. (?! \. ) )?
    | {_HAN_OR_KANA} \p{{M}}*
    | (?P<unspaced> {_UNSPACED} [{_UNSPACED}\p{{M}}]*+ ) (?P<stop> \. (?! \. ) )?
    | ['’] [st] - {_WORD}  # 's-Hertogenbosch
    | (?<= \w \. ) ['’] \p{{Ll}}++  # the ending of an abbreviation
    | \p{{Regional_Indicator}}{{2}}
    | \p{{Extended_Pictographic}}
        (?: [\p{{M}}\p{{Emoji_Modifier}}\U000e0020-\U000e007f] | \u200d \p{{Extended_Pictographic}} )*+
    | \.{{2,}} | -{{2,}} | [!?]++
    | [^\p{{Cc}}\p{{Cf}}] \p{{M}}*+
    """
)
# Most pieces are one word, perhaps with a comma, and this is several times quicker to match.
_PLAIN_WORD = regex.compile(rf"(?V1)({_LETTER}++)([,;:)।]?)")
_THAI_ABBREVIATION = re.compile("[ก-ฮ]{1,4}")

# A character that stands alone is a token unless a mark follows. The kernel knows the exceptions in ASCII.
_TRAITS = regex.compile(
    rf"""(?V1x)
    (?= (?P<letter> {_LETTER} ) | ) (?= (?P<digit> \d ) | ) (?= (?P<mark> \p{{M}} ) | )
    (?= (?P<joiner> [\-‐‑'’&_{_INVISIBLE}] ) | )
    (?= (?! \p{{Regional_Indicator}} | \p{{Extended_Pictographic}} )
        (?P<alone> [^{_LETTER}{_UNSPACED}\p{{Cc}}\p{{Cf}}@·٫٬״׳־] ) | )
    """
)
_BASE = regex.compile(r"\p{L}")
_DEVANAGARI = regex.compile(r"\p{Devanagari}")
BEFORE_STOPS = LISTED_WORDS | {"www"}

_Bounds = tuple[int, int]


def tokenise(text: str) -> Iterator[Token]:
    """The tokens of a text, lazily. Spaces, controls and invisible characters between words are in none."""
    for match in _PIECE.finditer(text):
        start, end = match.span()
        for first, last, part in split_piece(text, start, end):
            yield Token(start + first, start + last, part)


def piece_end(text: str, start: int) -> int:
    return next(_PIECE.finditer(text, start)).end()


def split_piece(text: str, start: int, end: int) -> tuple[tuple[int, int, str], ...]:
    """The tokens of a run of characters between spaces, with their places in it."""
    piece = text[start:end]
    parts = _split_cached(piece) if end - start <= _MAX_CACHED_LENGTH else _split(piece)
    if piece[-1] == "." and len(parts) > 1 and parts[-1][2] == ".":
        first, last, _ = parts[-2]
        if last == len(piece) - 1 and keeps_stop_here(text, start + first, start + last):
            return (*parts[:-2], (first, len(piece), piece[first:]))
    return parts


def keeps_stop(text: str, start: int, stop: int) -> bool:
    return is_abbreviation(text[start:stop]) or keeps_stop_here(text, start, stop)


def token_traits(character: str) -> dict[str, bool]:
    """What the kernel needs to know of a character, to cut the plain pieces as `split_piece` does."""
    groups = next(_TRAITS.finditer(character)).groupdict()
    traits = {name: found is not None for name, found in groups.items()}
    if character.isdigit() != traits["digit"]:  # such as ², which may be an ordinal
        traits["letter"] = traits["alone"] = False
    as_initial = character.translate(AS_DEVANAGARI)
    traits["base"] = _BASE.match(as_initial) is not None
    traits["indic"] = _DEVANAGARI.match(as_initial) is not None
    return traits | {"space": character.isspace()}


def _split(piece: str) -> tuple[tuple[int, int, str], ...]:
    if plain := _PLAIN_WORD.fullmatch(piece):
        end = plain.end(1)
        return ((0, end, plain[1]), (end, end + 1, plain[2])) if plain[2] else ((0, end, piece),)
    bounds: list[_Bounds] = []
    for match in _TOKEN.finditer(piece):
        if match.lastgroup is None:
            bounds.append(match.span())
        elif match["word"]:
            bounds += _dotted_words(piece, match.spans("word"), match.end())
        else:
            bounds += _dictionary_words(piece, *match.span("unspaced"), match.end())
    return tuple((start, end, piece[start:end]) for start, end in bounds)


_split_cached = lru_cache(maxsize=1 << 15)(_split)


def _dotted_words(piece: str, words: list[_Bounds], end: int) -> list[_Bounds]:
    """The tokens of words with full stops between them and perhaps after: U.S. is one, J.K.|Rowling two."""
    bounds: list[_Bounds] = []
    after_abbreviation = False
    next_starts = [start for start, _ in words[1:]] + [end]
    for (start, last), next_start in zip(words, next_starts, strict=True):
        word = piece[start:last]
        has_stop = last < next_start
        if "'" in word or "’" in word:
            for cut in apostrophe_cuts(word):
                stem = (start, last - len(word) + cut)
                if after_abbreviation and is_abbreviation(piece[start : stem[1]]):
                    stem = (bounds.pop()[0], stem[1])
                bounds.append(stem)
                start, after_abbreviation = stem[1], False
            word = piece[start:last]
        # Short words count once an abbreviation has begun: B.Sc., B.Ed.
        continues = after_abbreviation and (is_abbreviation(word) or (has_stop and len(word) == 2))
        if continues:
            start = bounds.pop()[0]
        after_abbreviation = has_stop and (continues or is_abbreviation(word))
        if after_abbreviation or not has_stop:
            bounds.append((start, next_start))
        else:
            bounds += [(start, last), (next_start - 1, next_start)]
    return bounds


def _dictionary_words(piece: str, start: int, last: int, end: int) -> list[_Bounds]:
    """The words of a run of Thai, Lao, Khmer or Myanmar, and any full stop after it."""
    from icu4py.breakers import WordBreaker  # its data takes 40 MB, and most texts never need it

    # ICU's own offsets count UTF-16 units.
    lengths = map(len, WordBreaker(piece[start:last], "th"))
    bounds = list(pairwise(accumulate(lengths, initial=start)))
    if last < end:
        is_short = _THAI_ABBREVIATION.fullmatch(piece, *bounds[-1])
        bounds.append((bounds.pop()[0] if is_short else last, end))
    return bounds
