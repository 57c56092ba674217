# The features of a name, as rows of a hashed table. Every line of this is part of the model format.

from libc.stdint cimport uint32_t, uint64_t

from onoma._kernels.text cimport (
    BLANK, CODE, DENSE, DIGIT, FOREIGN, KIND, LETTER, MAX_UNITS, Folding, View, consonant, mix, reduce,
)
from onoma._kernels.vectors cimport Queue, request


# Features are summed apart by the place of their word, which is how the network knows word order.
cdef enum:
    FIRST, MIDDLE, LAST, ONLY, PLACES

cdef enum:
    # Two copies of a name, each with at most 5 features for a unit and 4 for a word.
    MAX_FEATURES = 16 * MAX_UNITS

# Touching a page of memory costs as much as fetching a row. So short Latin n-grams, which are few, keep to the
# start of the table, and a feature that extends another shares its page. The table is a whole number of pages.
cdef enum:
    PAIR_ROWS = 1 << 14
    TRIPLE_ROWS = 1 << 17
    PAGE_ROWS = 256

cdef enum:
    SEED_WORD = 1
    SEED_PAIR, SEED_SKELETON, SEED_CHARACTER, SEED_GRAM, SEED_WORD_COUNT, SEED_LENGTH, SEED_KEY, SEED_PLACE


ctypedef struct Features:
    uint32_t rows[PLACES][MAX_FEATURES]
    int counts[PLACES]
    uint64_t key  # for the table of known names
    bint is_empty
    bint has_letters


cdef inline uint32_t beside(uint32_t row, uint64_t state) noexcept nogil:
    return row ^ <uint32_t>(state >> 56)


cdef inline uint64_t name_key(const uint32_t* units, int length) noexcept nogil:
    """Ignores the kind of gap between words, except that a comma may mean that they are turned round."""
    cdef uint64_t key = 0
    cdef uint32_t gap = 0
    cdef int i
    for i in range(length):
        if units[i] & KIND > DIGIT:
            gap = max(gap, 2 if units[i] & CODE == ord(",") else 1)
        else:
            key = mix(key, <uint64_t>gap << 32 | units[i] & CODE) if key else mix(SEED_KEY, units[i] & CODE)
            gap = 0
    return mix(key, SEED_KEY)


cdef inline uint64_t skeleton(const uint32_t* units, int length) noexcept nogil:
    """A word's consonants. They are gathered first, without branches, which would be hard to foresee."""
    cdef uint32_t[MAX_UNITS + 2] sounds
    cdef uint64_t state = SEED_SKELETON
    cdef uint32_t sound, last = 0
    cdef int count = 0, i
    for i in range(length):
        sound = sounds[count] = consonant(units[i])
        count += (sound != 0) & (sound != last)
        last = sound if sound else last
    for i in range(count):
        state = mix(state, sounds[i])
    return mix(state, SEED_SKELETON)


cdef inline void add_words(
    Features* features, uint32_t* units, int length, uint32_t size, int shortest, bint is_latin,
    uint64_t veiled, Queue* queue,
) noexcept nogil:
    """Add words and n-grams. Needs a spare unit at each end. A set bit of `veiled` makes a word look unseen."""
    cdef uint32_t[MAX_UNITS + 5] padded
    cdef uint32_t* codes = &padded[1]
    cdef uint32_t* rows
    cdef int start = 0, end, place, i, longest, most
    cdef uint32_t row
    cdef uint32_t pair_rows = min(size, <uint32_t>PAIR_ROWS) if is_latin else size
    cdef uint32_t triple_rows = min(size, <uint32_t>TRIPLE_ROWS) if is_latin else size
    cdef uint64_t state, word, previous = 0
    (units - 1)[0] = units[length] = BLANK
    for i in range(-1, length + 1):
        codes[i] = ord("0") if units[i] & KIND == DIGIT else units[i] & CODE
    codes[length + 1] = codes[length + 2] = codes[length + 3] = 0
    while start < length:
        word, end = SEED_WORD, start
        while units[end] != BLANK:
            if units[end] & KIND <= DIGIT:
                word = mix(word, units[end] & CODE)
            end += 1
        place = (ONLY if end == length else FIRST) if start == 0 else (LAST if end == length else MIDDLE)
        rows = &features.rows[place][features.counts[place]]
        longest = 5 if is_latin and not veiled & 1 else 3
        if not veiled & 1:
            rows[0] = row = reduce(mix(word, SEED_WORD), size)
            rows += 1
            if start:
                rows[0] = reduce(mix(mix(previous, SEED_PAIR), word), size)
                rows += 1
            if place != MIDDLE:
                rows[0] = beside(row, mix(word, SEED_PLACE + place))
                rows += 1
        if is_latin:
            rows[0] = reduce(skeleton(&units[start], end - start), size)
            rows += 1
        for i in range(start - 1, end):
            request(queue, 3)
            state = mix(SEED_GRAM, codes[i])
            most = min(longest, length + 1 - i)
            if not is_latin and units[i] & DENSE:
                rows[0] = reduce(mix(state, SEED_CHARACTER), size)
                rows += 1
            # Every length is hashed and some are kept, which is faster than a branch that is hard to foresee.
            state = mix(state, codes[i + 1])
            rows[0] = reduce(state, pair_rows)
            rows += shortest <= 2
            state = mix(state, codes[i + 2])
            rows[0] = reduce(state, triple_rows)
            rows += most >= 3
            if is_latin:
                state = mix(state, codes[i + 3])
                rows[0] = row = reduce(state, size)
                rows[1] = beside(row, mix(state, codes[i + 4]))
                rows += (most >= 4) + (most >= 5)
        features.counts[place] = <int>(rows - &features.rows[place][0])
        previous, start, veiled = word, end + 1, veiled >> 1


cdef inline void extract(
    Folding folding, const View* name, uint32_t size, uint64_t veiled, Features* features, Queue* queue,
) noexcept nogil:
    cdef uint32_t[MAX_UNITS + 2] folded, roman
    cdef uint32_t* units = &folded[1]
    cdef uint32_t flags = 0, foreign = 0, script
    cdef int length = folding.fold(name, units), words = 1, place, i
    cdef bint has_letters = False
    for place in range(PLACES):
        features.counts[place] = 0
    for i in range(length):
        flags |= units[i]
        words += units[i] == BLANK
        has_letters |= units[i] & KIND == LETTER
    for i in range(length if flags & FOREIGN else 0):
        foreign = units[i] if units[i] & FOREIGN else foreign
    features.is_empty, features.has_letters, features.key = length == 0, has_letters, name_key(units, length)
    if length == 0:
        return
    add_words(features, units, length, size, 2, not flags & FOREIGN, veiled, queue)
    if flags & FOREIGN and not flags & DENSE:
        add_words(features, &roman[1], folding.romanise(units, length, &roman[1]), size, 3, True, veiled, queue)
    # Unicode gives most scripts a block of 128; Han and Hangul have many.
    script = 1 if foreign & DENSE else min(foreign & CODE, <uint32_t>0xAC00) >> 7
    place = ONLY if words == 1 else FIRST
    i = features.counts[place]
    features.rows[place][i] = reduce(mix(mix(SEED_WORD_COUNT, script), min(words, 8)), min(size, <uint32_t>PAIR_ROWS))
    features.rows[place][i + 1] = reduce(mix(mix(SEED_LENGTH, script), min(length, 30)), min(size, <uint32_t>PAIR_ROWS))
    features.counts[place] += 2
