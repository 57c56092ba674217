"""What the tagger sees in one word, as hashes; and small tables keyed by them. Part of the model format."""

from libc.stdint cimport uint32_t, uint64_t
from libc.string cimport memset

from onoma._kernels.text cimport (
    CODE, DENSE, DIGIT, FOREIGN, KIND, LETTER, MAX_UNITS, Folding, Strings, View, consonant, mix, read, reduce,
)
from onoma._kernels.vectors cimport find_code, prefetch

import numpy as np

cdef enum:
    SHORTEST_STEM = 3
    LONGEST_ENDING = 9
    INDIC = 0x900
    AFTER_INDIC = 0xD80
    ANUSVARA = 0x902
    TIPPI = 0xA70  # Gurmukhi's other anusvara

ATTRIBUTES = (
    *("word", "key", "case", "shape", "script", "length", "skeleton", "first_part", "last_part"),
    *(f"{side}{length}" for side in ("prefix", "suffix") for length in range(1, AFFIXES + 1)),
    *("stem", "stem_key", "ending", "stem_skeleton", "consonants"),
    *(f"gram{start}" for start in range(1, GRAMS + 1)),
)
CASES = ("SYMBOLS", "DIGITS", "UNCASED", "LOWER", "CAPITALISED", "UPPER", "MIXED")


cdef inline uint32_t hash_units(const uint32_t* units, int length, uint64_t state) noexcept nogil:
    cdef int i
    for i in range(length):
        state = mix(state, units[i])
    return finish(state)


def look_up(const uint32_t[::1] table not None, const uint32_t[::1] keys not None):
    cdef uint32_t[::1] codes = np.empty(keys.shape[0], np.uint32)
    with nogil:
        find_all(table, &keys[0], keys.shape[0], &codes[0])
    return codes.base


def combine(const uint32_t[::1] first not None, const uint32_t[::1] second not None):
    """One hash for each pair of hashes."""
    cdef uint32_t[::1] both = np.empty(min(first.shape[0], second.shape[0]), np.uint32)
    cdef Py_ssize_t i
    with nogil:
        for i in range(both.shape[0]):
            both[i] = combined(first[i], second[i])
    return np.asarray(both)


def hash_exactly(Strings strings not None):
    """For tags and template columns, which are not folded."""
    cdef uint32_t[::1] hashes = np.empty(strings.count, np.uint32)
    cdef Py_ssize_t i, position
    cdef uint64_t state
    with nogil:
        for i in range(strings.count):
            state = 1
            for position in range(strings.views[i].length):
                state = mix(state, read(&strings.views[i], position))
            hashes[i] = finish(state)
    return np.asarray(hashes)


def describe(Folding folding not None, Strings words not None, const uint32_t[::1] known not None):
    """A row for each of ATTRIBUTES. A stem is the longest start of a word that `known` has as a name."""
    cdef uint32_t[:, ::1] out = np.empty((ATTRIBUTE_COUNT, words.count), np.uint32)
    cdef uint32_t[ATTRIBUTE_COUNT] own
    cdef Py_ssize_t i, attribute
    with nogil:
        for i in range(words.count):
            prefetch(words.views[min(i + 4, words.count - 1)].data)
            memset(own, 0, sizeof(own))
            describe_word(folding, &words.views[i], known, own)
            for attribute in range(ATTRIBUTE_COUNT):
                out[attribute, i] = own[attribute]
    return out.base


cdef void describe_word(
    Folding folding, const View* word, const uint32_t[::1] known, uint32_t* out
) noexcept nogil:
    cdef uint32_t[MAX_UNITS] units, roman, codes
    cdef int length = folding.fold(word, units), roman_length = 0, first_end = 0, last_start = 0, i
    cdef uint32_t code, script = 0
    cdef bint has_letters = False, has_digits = False, is_indic = False
    cdef uint64_t prefix = 1, suffix = 1
    for i in range(length):
        code = units[i] & CODE
        has_letters |= units[i] & KIND == LETTER
        has_digits |= units[i] & KIND == DIGIT
        if units[i] & FOREIGN:
            script = 1 if units[i] & DENSE else min(code, <uint32_t>0xAC00) >> 7
        if INDIC <= code < AFTER_INDIC:
            # These blocks run in parallel, so what is learnt in one script serves the others.
            is_indic, script, code = True, INDIC >> 7, ANUSVARA if code == TIPPI else INDIC | code & 0x7F
        codes[i] = ord("0") if units[i] & KIND == DIGIT else code
        if (code == ord("-") or code == ord("'")) and 0 < i < length - 1:
            first_end, last_start = first_end or i, i + 1
    out[WORD], out[SCRIPT], out[LENGTH] = hash_units(codes, length, 1), script + 1, min(length, 12) + 1
    describe_shape(folding, word, out)
    if out[CASE] == UNCASED and not has_letters:
        out[CASE] = DIGITS if has_digits else SYMBOLS
    for i in range(min(length, AFFIXES)):
        prefix, suffix = mix(prefix, codes[i]), mix(suffix, codes[length - 1 - i])
        out[PREFIX_1 + i], out[SUFFIX_1 + i] = finish(prefix), finish(suffix)
    if first_end:
        out[FIRST_PART] = hash_units(codes, first_end, 1)
        out[LAST_PART] = hash_units(&codes[last_start], length - last_start, 1)
    if script:
        roman_length = folding.romanise(units, length, roman)
        describe_sounds(roman, roman_length, out)
        for i in range(min(length - 2, GRAMS)):
            out[GRAM_1 + i] = hash_units(&codes[i], 3, 1)
    elif has_letters:
        describe_sounds(units, length, out)
    # Romanising drops the virama, which an ending replaces, and joins the spellings of all Indic scripts.
    if is_indic:
        describe_stem(roman, roman_length, 2, known, out)
    else:
        describe_stem(units, length, 1, known, out)


cdef void describe_sounds(const uint32_t* units, int length, uint32_t* out) noexcept nogil:
    """The skeleton, and the same without its last consonant, which is often a case ending."""
    cdef uint64_t state = 3, shorter = 3
    cdef uint32_t sound, last = 0
    cdef int i
    for i in range(length):
        sound = consonant(units[i])
        if sound and sound != last:
            shorter, state, last = state, mix(state, sound), sound
            out[CONSONANTS] += 1
    out[SKELETON], out[STEM_SKELETON] = finish(mix(state, 3)), finish(mix(shorter, 3))
    out[CONSONANTS] = min(out[CONSONANTS], <uint32_t>7)


cdef void describe_shape(Folding folding, const View* word, uint32_t* out) noexcept nogil:
    """The shape has a mark for each run of capitals, small letters, other letters or digits, and each symbol."""
    cdef uint32_t code, entry, mark, previous = 0
    cdef int capitals = 0, smalls = 0, marks = 0
    cdef bint opens_with_capital = False
    cdef uint64_t state = 1
    cdef Py_ssize_t i
    for i in range(min(word.length, MAX_UNITS)):
        code = read(word, i)
        mark = folding.entries[folding.case_pages[code >> 8] + (code & 255)]
        opens_with_capital |= mark == 2 and capitals + smalls == 0
        capitals += mark == 2
        smalls += mark == 1
        if not mark:
            entry = folding.entries[folding.fold_pages[code >> 8] + (code & 255)]
            if entry >> 31:
                if not entry & 255:
                    continue
                entry = folding.sequences[entry >> 8 & CODE]
            mark = 3 if entry & KIND == LETTER else 4 if entry & KIND == DIGIT else 5 + (entry & CODE or code)
        if mark != previous and marks < 6:
            state, marks = mix(state, mark), marks + 1
        previous = mark
    out[SHAPE] = finish(mix(state, capitals > 1))
    if capitals == 0:
        out[CASE] = LOWER if smalls else UNCASED
    else:
        out[CASE] = UPPER if smalls == 0 else CAPITALISED if opens_with_capital else MIXED


cdef void describe_stem(
    const uint32_t* units, int length, uint64_t state, const uint32_t[::1] known, uint32_t* out
) noexcept nogil:
    cdef uint32_t[MAX_UNITS + 1] keys
    cdef uint32_t value
    cdef int i, shortest = max(SHORTEST_STEM, length - LONGEST_ENDING, (length + 2) // 3)
    keys[0] = finish(state)
    for i in range(length):
        state = mix(state, units[i] & CODE)
        keys[i + 1] = finish(state)
        if i + 1 >= shortest:
            prefetch(&known[reduce(<uint64_t>keys[i + 1] << 32, <uint32_t>known.shape[0])])
    out[KEY] = keys[length]
    for i in range(length - 1, shortest - 1, -1):
        value = find_code(&known[0], <uint32_t>known.shape[0], keys[i])
        if value >> 15:
            out[STEM], out[STEM_KEY] = value | min(i, 8) << 16, keys[i]
            out[ENDING] = hash_units(&units[i], length - i, 1)
            return
