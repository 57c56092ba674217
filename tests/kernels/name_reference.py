"""The fast name model in plain Python, from folded text to probabilities."""

import numpy as np
import regex

from onoma.names.fast.quantising import SCALES
from onoma.text.folding import fold

FIRST, MIDDLE, LAST, ONLY = range(4)
WORD, PAIR, SKELETON, CHARACTER, GRAM, WORD_COUNT, LENGTH, KEY, PLACE = range(1, 10)
GAP, SHAPE, LONE = range(13, 16)
SOUNDS = dict(zip("bcdfgklmnpqrstvwxz", "bkdfkklmnbkrsdfvss", strict=True))
SHORT_GRAM_ROWS = {2: 2**14, 3: 2**17}
LETTER = regex.compile(r"[\p{L}\p{M}]")
HAN = regex.compile(r"[\p{Han}&&[\p{L}\p{M}]]", regex.V1)
WORDS = regex.compile(rf"({HAN.pattern}|[[\p{{L}}\p{{M}}0-9]--\p{{Han}}]+)", regex.V1)


def mix(state, *values):
    for value in values:
        state = ((state << 29 | state >> 35) % 2**64 ^ value) * 0x9E3779B97F4A7C15 % 2**64
    return state


def row(state, size):
    return (state >> 32) * size >> 32


def spells(character):
    return character in "0123456789" or bool(LETTER.match(character))


def consonants(word):
    return regex.sub(r"(.)\1+", r"\1", "".join(SOUNDS.get(letter, "") for letter in word))


def sizes(text, word_count):
    foreign = [character for character in text if LETTER.match(character) and not character.isascii()]
    script = 0 if not foreign else 1 if HAN.match(foreign[-1]) else min(ord(foreign[-1]), 0xAC00) >> 7
    return [mix(WORD_COUNT, script, min(word_count, 8)), mix(LENGTH, script, min(len(text), 30))]


def place_of(at, count):
    return ONLY if count == 1 else FIRST if at == 0 else LAST if at == count - 1 else MIDDLE


def grams(word, length):
    return [f" {word} "[at : at + length] for at in range(len(word) + 3 - length)]


def latin_number(text):
    digits = [
        27 if character.isdigit() else " abcdefghijklmnopqrstuvwxyz".index(character) for character in text
    ]
    return sum(digit << 5 * at for at, digit in enumerate(reversed(digits))) % 2**64


def spelling_rows(word, roman, is_lone, size):
    direct = [latin_number(gram) for gram in grams(roman, 3)]
    hashes = [mix(GRAM, latin_number(gram)) for gram in grams(roman, 5)]
    hashes.append(mix(SKELETON, latin_number(consonants(roman)), SKELETON))
    if is_lone:
        hashes += [mix(LONE, latin_number(gram)) for gram in grams(roman, 4)]
    if not word.isascii():
        hashes.append(mix(WORD, *map(ord, roman), WORD))
        for gram in grams(word, 3) + (grams(word, 2) if is_lone else []):
            hashes.append(mix(CHARACTER, sum(ord(own) << 21 * at for at, own in enumerate(reversed(gram)))))
    elif is_lone:
        direct += [(31 << 10) + latin_number(gram) for gram in grams(word, 2)]
    return [number * min(size, 2**15) >> 15 for number in direct] + [row(state, size) for state in hashes]


def features(name, size):
    """The rows of each of the four places, in no order."""
    (text,), places = fold([name]), [[], [], [], []]
    lead, *parts = WORDS.split(text)
    words, gaps = parts[::2], parts[1::2]
    shape, previous, previous_pair, roman_left = mix(SHAPE, *map(ord, lead)), 0, 0, 256
    for at, (word, gap) in enumerate(zip(words, gaps, strict=True)):
        place = place_of(at, len(words))
        state, gap_state = mix(WORD, *map(ord, word)), mix(GAP, *map(ord, gap))
        pair = mix(previous, PAIR, state)
        hashes = [mix(state, WORD), pair] if at else [mix(state, WORD)]
        hashes += [mix(state, PLACE + place)] if place in (FIRST, LAST) else []
        hashes += [gap_state, mix(gap_state, state)] if gap.strip() else []
        if not HAN.match(word):
            roman = word if word.isascii() else fold([word], romanised=True)[0][:roman_left]
            roman_left -= 0 if word.isascii() else len(roman)
            places[place] += spelling_rows(word, roman, place == ONLY, size)
        elif at:
            hashes += [mix(previous_pair, state)] + ([mix(pair, PLACE + LAST)] if place == LAST else [])
        places[place] += [row(own, size) for own in hashes]
        if at < 5:
            shape = mix(
                shape, gap_state, 0 if word[-1] in "0123456789" else 1 + (len(word) > 1) + (len(word) > 3)
            )
        previous, previous_pair = state, pair
    whole = [*sizes(text, len(words)), mix(shape, SHAPE)] if text else []
    places[LAST if len(words) > 1 else ONLY] += [row(state, size) for state in whole]
    return places


def word_rows_1(text, shortest, is_latin, size):
    words, padded = text.split(" ") if text else [], regex.sub("[0-9]", "0", f" {text} ")
    start, previous = 0, None
    for at, word in enumerate(words):
        place = place_of(at, len(words))
        state = mix(WORD, *map(ord, filter(spells, word)))
        rows = [row(mix(state, WORD), size)]
        rows += [row(mix(previous, PAIR, state), size)] if at else []
        rows += [rows[0] ^ mix(state, PLACE + place) >> 56] if place != MIDDLE else []
        rows += [row(mix(SKELETON, *map(ord, consonants(word)), SKELETON), size)] if is_latin else []
        for first in range(start, start + len(word) + 1):
            if HAN.match(padded[first]) and not is_latin:
                rows.append(row(mix(GRAM, ord(padded[first]), CHARACTER), size))
            for length in range(shortest, min(5 if is_latin else 3, len(padded) - first) + 1):
                gram = mix(GRAM, *map(ord, padded[first : first + length]))
                limit = SHORT_GRAM_ROWS.get(length, size) if is_latin else size
                rows.append(rows[-1] ^ gram >> 56 if length == 5 else row(gram, min(size, limit)))
        yield place, rows
        start, previous = start + len(word) + 1, state


def features_1(name, size):
    """The rows of each of the four places, in feature set 1."""
    (text,), (roman,) = fold([name]), fold([name], romanised=True)
    places = [[], [], [], []]
    if not text:
        return places
    foreign = [character for character in text if LETTER.match(character) and not character.isascii()]
    found = list(word_rows_1(text, 2, not foreign, size))
    if foreign and not HAN.search(text):
        found += word_rows_1(roman, 3, True, size)
    words = text.count(" ") + 1
    whole = [row(state, min(size, SHORT_GRAM_ROWS[2])) for state in sizes(text, words)]
    for place, rows in [*found, (FIRST if words > 1 else ONLY, whole)]:
        places[place] += rows
    return places


def probabilities(contents, name):
    """Of the network alone."""
    arrays, pooled = contents.arrays, np.zeros((4, 32))
    extract = features if "feature_set" in contents.settings else features_1
    for place, rows in enumerate(extract(name, len(arrays["rows"]))):
        levels = np.hstack([arrays["rows"][rows] & 15, arrays["rows"][rows] >> 4])
        weights = (levels - 7.5) * SCALES[levels[:, -1], None]
        total = (2 * weights.sum(axis=0)).astype(np.float32)
        pooled[place] = np.trunc(total * (2 / np.sqrt(np.float32(max(len(rows), 1)))))
    hidden = np.maximum(pooled.ravel() @ arrays["hidden_weights"] + arrays["hidden_bias"], 0)
    scores = hidden @ arrays["output_weights"] + arrays["output_bias"]
    return np.exp(scores - scores.max()) / np.exp(scores - scores.max()).sum()
