"""The fast name model in plain Python, from folded text to probabilities."""

import numpy as np
import regex

from onoma.names.fast.quantising import SCALES
from onoma.text.folding import fold

FIRST, MIDDLE, LAST, ONLY = range(4)
WORD, PAIR, SKELETON, CHARACTER, GRAM, WORD_COUNT, LENGTH, KEY, PLACE = range(1, 10)
SOUNDS = dict(zip("bcdfgklmnpqrstvwxz", "bkdfkklmnbkrsdfvss", strict=True))
SHORT_GRAM_ROWS = {2: 2**14, 3: 2**17}
LETTER = regex.compile(r"[\p{L}\p{M}]")
HAN = regex.compile(r"[\p{Han}&&[\p{L}\p{M}]]", regex.V1)


def mix(state, *values):
    for value in values:
        state = ((state << 29 | state >> 35) % 2**64 ^ value) * 0x9E3779B97F4A7C15 % 2**64
    return state


def row(state, size):
    return (state >> 32) * size >> 32


def spells(character):
    return character in "0123456789" or bool(LETTER.match(character))


def skeleton(word):
    sounds = regex.sub(r"(.)\1+", r"\1", "".join(SOUNDS.get(letter, "") for letter in word))
    return mix(SKELETON, *map(ord, sounds), SKELETON)


def word_rows(text, shortest, is_latin, size):
    words, padded = text.split(" ") if text else [], regex.sub("[0-9]", "0", f" {text} ")
    start, previous = 0, None
    for at, word in enumerate(words):
        place = ONLY if len(words) == 1 else FIRST if at == 0 else LAST if at == len(words) - 1 else MIDDLE
        state = mix(WORD, *map(ord, filter(spells, word)))
        rows = [row(mix(state, WORD), size)]
        rows += [row(mix(previous, PAIR, state), size)] if at else []
        rows += [rows[0] ^ mix(state, PLACE + place) >> 56] if place != MIDDLE else []
        rows += [row(skeleton(word), size)] if is_latin else []
        for first in range(start, start + len(word) + 1):
            if HAN.match(padded[first]) and not is_latin:
                rows.append(row(mix(GRAM, ord(padded[first]), CHARACTER), size))
            for length in range(shortest, min(5 if is_latin else 3, len(padded) - first) + 1):
                gram = mix(GRAM, *map(ord, padded[first : first + length]))
                limit = SHORT_GRAM_ROWS.get(length, size) if is_latin else size
                rows.append(rows[-1] ^ gram >> 56 if length == 5 else row(gram, min(size, limit)))
        yield place, rows
        start, previous = start + len(word) + 1, state


def features(name, size):
    """The rows of each of the four places."""
    (text,), (roman,) = fold([name]), fold([name], romanised=True)
    places = [[], [], [], []]
    if not text:
        return places
    foreign = [character for character in text if LETTER.match(character) and not character.isascii()]
    found = list(word_rows(text, 2, not foreign, size))
    if foreign and not HAN.search(text):
        found += word_rows(roman, 3, True, size)
    script = 0 if not foreign else 1 if HAN.match(foreign[-1]) else min(ord(foreign[-1]), 0xAC00) >> 7
    words = text.count(" ") + 1
    whole = [mix(WORD_COUNT, script, min(words, 8)), mix(LENGTH, script, min(len(text), 30))]
    whole = [row(state, min(size, SHORT_GRAM_ROWS[2])) for state in whole]
    for place, rows in [*found, (FIRST if words > 1 else ONLY, whole)]:
        places[place] += rows
    return places


def probabilities(arrays, name):
    """Of the network alone."""
    pooled = np.zeros((4, 32))
    for place, rows in enumerate(features(name, len(arrays["rows"]))):
        levels = np.hstack([arrays["rows"][rows] & 15, arrays["rows"][rows] >> 4])
        weights = (levels - 7.5) * SCALES[levels[:, -1], None]
        total = (2 * weights.sum(axis=0)).astype(np.float32)
        pooled[place] = np.trunc(total * (2 / np.sqrt(np.float32(max(len(rows), 1)))))
    hidden = np.maximum(pooled.ravel() @ arrays["hidden_weights"] + arrays["hidden_bias"], 0)
    scores = hidden @ arrays["output_weights"] + arrays["output_bias"]
    return np.exp(scores - scores.max()) / np.exp(scores - scores.max()).sum()
