# Feature set 1, of the name models of formats 1 and 2 and of the taggers' gazetteers. No line of this may
# change what it gives.

from libc.stdint cimport uint32_t, uint64_t
from libc.string cimport memmove

from onoma._kernels.name_features cimport (
    FIRST, LAST, MAX_FEATURES, MIDDLE, ONLY, PLACES, SEED_CHARACTER, SEED_GRAM, SEED_KEY, SEED_LENGTH, SEED_PAIR,
    SEED_PLACE, SEED_SKELETON, SEED_WORD, SEED_WORD_COUNT, Features, Table, fetched,
)
from onoma._kernels.text cimport (
    BLANK, CODE, DENSE, DIGIT, FOREIGN, KIND, LETTER, MAX_UNITS, Folding, View, consonant, mix, reduce,
)

# Touching a page of memory costs as much as fetching a row. So short Latin n-grams, which are few, keep to the
# start of the table, and a feature that extends another shares its page.
cdef enum:
    PAIR_ROWS = 1 << 14
    TRIPLE_ROWS = 1 << 17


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
    uint32_t** ends, uint32_t* units, int length, Table table, int shortest, bint is_latin,
) noexcept nogil:
    """Add words and n-grams to the `ends` of the places. Needs a spare unit at each end."""
    cdef uint32_t[MAX_UNITS + 5] padded
    cdef uint32_t* codes = &padded[1]
    cdef uint32_t* rows
    cdef int start = 0, end, place, i, longest = 5 if is_latin else 3, most
    cdef uint32_t row, size = table.size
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
        rows = ends[place]
        rows[0] = row = fetched(table, reduce(mix(word, SEED_WORD), size))
        rows += 1
        if start:
            rows[0] = fetched(table, reduce(mix(mix(previous, SEED_PAIR), word), size))
            rows += 1
        if place != MIDDLE:
            rows[0] = fetched(table, beside(row, mix(word, SEED_PLACE + place)))
            rows += 1
        if is_latin:
            rows[0] = fetched(table, reduce(skeleton(&units[start], end - start), size))
            rows += 1
        for i in range(start - 1, end):
            state = mix(SEED_GRAM, codes[i])
            most = min(longest, length + 1 - i)
            if not is_latin and units[i] & DENSE:
                rows[0] = fetched(table, reduce(mix(state, SEED_CHARACTER), size))
                rows += 1
            # Every length is hashed and some are kept, which is faster than a branch that is hard to foresee.
            state = mix(state, codes[i + 1])
            rows[0] = fetched(table, reduce(state, pair_rows))
            rows += shortest <= 2
            state = mix(state, codes[i + 2])
            rows[0] = fetched(table, reduce(state, triple_rows))
            rows += most >= 3
            if is_latin:
                state = mix(state, codes[i + 3])
                rows[0] = row = fetched(table, reduce(state, size))
                rows[1] = fetched(table, beside(row, mix(state, codes[i + 4])))
                rows += (most >= 4) + (most >= 5)
        ends[place], previous, start = rows, word, end + 1


cdef inline void extract_1(Folding folding, const View* name, Table table, Features* features) noexcept nogil:
    cdef uint32_t[MAX_UNITS + 2] folded, roman
    cdef uint32_t* units = &folded[1]
    cdef uint32_t flags = 0, foreign = 0, script, pair_rows = min(table.size, <uint32_t>PAIR_ROWS)
    cdef uint32_t* ends[PLACES]
    cdef int length = folding.fold(name, units), words = 1, place, i
    cdef bint has_letters = False
    for place in range(PLACES):
        ends[place] = &features.rows[place * MAX_FEATURES]
    for i in range(length):
        flags |= units[i]
        words += units[i] == BLANK
        has_letters |= units[i] & KIND == LETTER
    for i in range(length if flags & FOREIGN else 0):
        foreign = units[i] if units[i] & FOREIGN else foreign
    features.is_empty, features.has_letters, features.key = length == 0, has_letters, name_key(units, length)
    if length == 0:
        return
    add_words(ends, units, length, table, 2, not flags & FOREIGN)
    if flags & FOREIGN and not flags & DENSE:
        add_words(ends, &roman[1], folding.romanise(units, length, &roman[1]), table, 3, True)
    # Unicode gives most scripts a block of 128; Han and Hangul have many.
    script = 1 if foreign & DENSE else min(foreign & CODE, <uint32_t>0xAC00) >> 7
    place = ONLY if words == 1 else FIRST
    ends[place][0] = reduce(mix(mix(SEED_WORD_COUNT, script), min(words, 8)), pair_rows)
    ends[place][1] = reduce(mix(mix(SEED_LENGTH, script), min(length, 30)), pair_rows)
    ends[place] += 2
    features.bounds[0] = 0
    for place in range(PLACES):
        i = <int>(ends[place] - &features.rows[place * MAX_FEATURES])
        memmove(&features.rows[features.bounds[place]], ends[place] - i, i * sizeof(uint32_t))
        features.bounds[place + 1] = features.bounds[place] + i
