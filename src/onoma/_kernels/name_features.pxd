# The features of a name, as rows of a hashed table. Every line of this is part of the model format.
# This is feature set 2, with which all models are trained; name_features_1.pxd is for those saved earlier.

from libc.stdint cimport uint8_t, uint32_t, uint64_t

from onoma._kernels.text cimport (
    BLANK, CODE, DENSE, DIGIT, FOREIGN, KIND, LETTER, MAX_UNITS, Folding, View, consonant, mix, reduce,
)
from onoma._kernels.vectors cimport prefetch


# Features are summed apart by the place of their word, which is how the network knows word order.
cdef enum:
    FIRST, MIDDLE, LAST, ONLY, PLACES

cdef enum:
    # A unit and its romanised copy give at most 6 features, and a word, which may be one unit, 9 more.
    MAX_FEATURES = 16 * MAX_UNITS
    PAGE_ROWS = 256  # the table is a whole number of pages

# A Latin n-gram is a number with five bits a letter. Trigrams are so few that each has a row of its own at
# the start of the table, where they stay in the processor's cache.
cdef enum:
    LETTER_BITS = 5
    ANY_DIGIT = 27  # after a blank, which is 0, and a to z
    TRIGRAMS = 1 << 3 * LETTER_BITS
    BIGRAMS = 1 << 2 * LETTER_BITS  # they have the last rows of the trigrams, whose first letter is none
    FOUR_GRAMS = 1 << 4 * LETTER_BITS
    FIVE_GRAMS = 1 << 5 * LETTER_BITS
    CODE_BITS = 21
    WORDS_IN_SHAPE = 5

cdef enum:
    SEED_WORD = 1
    SEED_PAIR, SEED_SKELETON, SEED_CHARACTER, SEED_GRAM, SEED_WORD_COUNT, SEED_LENGTH, SEED_KEY, SEED_PLACE
    SEED_GAP = SEED_PLACE + PLACES
    SEED_SHAPE, SEED_LONE


ctypedef struct Table:
    uint32_t size
    const uint8_t* start  # rows are asked of memory as soon as they are known, to be there when they are summed
    size_t row_bytes


ctypedef struct Features:
    uint32_t rows[PLACES * MAX_FEATURES]
    int bounds[PLACES + 1]  # of each place's rows
    uint64_t key  # for the table of known names
    bint is_empty
    bint has_letters


cdef inline uint32_t fetched(Table table, uint32_t row) noexcept nogil:
    prefetch(table.start + row * table.row_bytes)
    return row


cdef inline uint32_t* add(uint32_t* rows, Table table, uint64_t state) noexcept nogil:
    rows[0] = fetched(table, reduce(state, table.size))
    return rows + 1


cdef inline uint64_t hashed(uint64_t state, const uint32_t* units, int length) noexcept nogil:
    cdef int i
    for i in range(length):
        state = mix(state, units[i] & CODE)
    return state


cdef inline uint32_t slide(uint32_t window, uint32_t unit) noexcept nogil:
    return window << LETTER_BITS | (ANY_DIGIT if unit & KIND == DIGIT else unit & 31)


cdef inline uint32_t trigram_row(Table table, uint32_t trigram) noexcept nogil:
    return fetched(table, trigram * min(table.size, <uint32_t>TRIGRAMS) // TRIGRAMS)


cdef inline uint32_t* add_grams(
    uint32_t* rows, Table table, uint32_t window, bint has_three, bint has_five,
) noexcept nogil:
    """Both are hashed, whichever are kept, which is faster than a branch that is hard to foresee."""
    rows[0] = trigram_row(table, window % TRIGRAMS)
    rows += has_three
    rows[0] = fetched(table, reduce(mix(SEED_GRAM, window % FIVE_GRAMS), table.size) * has_five)
    return rows + has_five


cdef inline uint32_t* add_latin(
    uint32_t* rows, Table table, const uint32_t* units, int length, bint is_dropped, uint64_t* word,
) noexcept nogil:
    """A word's trigrams, 5-grams and consonants, in one pass that also hashes the word."""
    cdef uint64_t state = SEED_WORD, skeleton = 0, sound
    cdef uint32_t window = 0, unit
    cdef int first_five = MAX_UNITS + 1 if is_dropped else 3, i
    for i in range(length):
        unit = units[i]
        window = slide(window, unit)
        rows = add_grams(rows, table, window, i > 0, i >= first_five)
        state = mix(state, unit & CODE)
        sound = consonant(unit) & 31
        sound &= -<uint64_t>(sound != skeleton & 31)
        skeleton = skeleton << LETTER_BITS * (sound != 0) | sound
    rows = add_grams(rows, table, slide(window, BLANK), length > 0, length >= first_five)
    word[0] = state
    return add(rows, table, mix(mix(SEED_SKELETON, skeleton), SEED_SKELETON))


cdef inline uint32_t* add_lone(
    uint32_t* rows, Table table, const uint32_t* units, int length, bint has_two, bint has_four,
) noexcept nogil:
    """Bigrams and 4-grams. They are worth their time only where one word's spelling is all there is to go by."""
    cdef uint32_t window = 0
    cdef int i
    for i in range(length + 1):
        window = slide(window, units[i] if i < length else BLANK)
        rows[0] = trigram_row(table, TRIGRAMS - BIGRAMS + window % BIGRAMS)
        rows += has_two
        add(rows, table, mix(SEED_LONE, window % FOUR_GRAMS))
        rows += has_four & (i > 1)
    return rows


cdef inline uint32_t* add_foreign(
    uint32_t* rows, Table table, const uint32_t* units, int length, int n,
) noexcept nogil:
    """A word's n-grams in its own script, for n up to 3."""
    cdef uint64_t window = ord(" ")
    cdef int i
    for i in range(length + 1):
        window = window << CODE_BITS | (units[i] if i < length else BLANK) & CODE
        add(rows, table, mix(SEED_CHARACTER, window << 64 - n * CODE_BITS >> 64 - n * CODE_BITS))
        rows += i + 2 >= n
    return rows


cdef inline void extract(
    Folding folding, const View* name, Table table, uint64_t dropped, Features* features,
) noexcept nogil:
    """A set bit of `dropped` makes a word look unseen. A word is a Han character or a run of other letters."""
    cdef uint32_t[MAX_UNITS + 1] units, roman
    cdef int[MAX_UNITS + 2] starts, ends
    cdef uint32_t* rows = features.rows
    cdef const uint32_t* letters
    cdef int length = folding.fold(name, units), roman_left = MAX_UNITS, count = 0, size, place, at, i
    cdef uint32_t unit, flags, foreign = 0, script
    cdef bint is_open = False, in_word, has_comma = False, has_letters = False
    cdef uint64_t word, romanised, gap, pair, last_word = 0, last_pair = 0, shape, key = SEED_KEY
    for i in range(length):
        unit = units[i]
        in_word = unit & KIND <= DIGIT
        starts[count] = i
        count += in_word & ((not is_open) | (unit & DENSE != 0))
        ends[count * in_word] = i + 1  # of the word before `count`; the first place is spare
        is_open = in_word & (unit & DENSE == 0)
        has_letters |= unit & KIND == LETTER
        foreign = unit if unit & FOREIGN else foreign
    starts[count] = length
    features.is_empty, features.has_letters, features.key = length == 0, has_letters, 0
    for place in range(PLACES + 1):
        features.bounds[place] = 0
    if length == 0:
        return

    shape = hashed(SEED_SHAPE, units, starts[0])
    for at in range(count):
        letters, size = &units[starts[at]], ends[at + 1] - starts[at]
        place = ONLY if count == 1 else FIRST if at == 0 else LAST if at == count - 1 else MIDDLE
        flags = 0
        for i in range(size if foreign else 0):
            flags |= letters[i]
        if not flags & FOREIGN:
            rows = add_latin(rows, table, letters, size, dropped & 1, &word)
            if place == ONLY:
                rows = add_lone(rows, table, letters, size, True, not dropped & 1)
        else:
            word = hashed(SEED_WORD, letters, size)
            if not flags & DENSE:
                rows = add_foreign(rows, table, letters, size, 3)
                i = min(folding.romanise(letters, size, roman), roman_left)
                roman_left -= i
                rows = add_latin(rows, table, roman, i, dropped & 1, &romanised)
                add(rows, table, mix(romanised, SEED_WORD))
                rows += not dropped & 1
                if place == ONLY:
                    rows = add_foreign(rows, table, letters, size, 2)
                    rows = add_lone(rows, table, roman, i, False, not dropped & 1)
        pair = mix(mix(last_word, SEED_PAIR), word)
        if flags & DENSE or not dropped & 1:
            rows = add(rows, table, mix(word, SEED_WORD))
            if at:
                rows = add(rows, table, pair)
            if place == FIRST or place == LAST:
                rows = add(rows, table, mix(word, SEED_PLACE + place))
        if flags & DENSE and at:
            rows = add(rows, table, mix(last_pair, word))
            if place == LAST:
                rows = add(rows, table, mix(pair, SEED_PLACE + place))
        key = mix(key + has_comma, word)  # it ignores punctuation, but a comma may turn a name round
        gap, has_comma = SEED_GAP, False
        for i in range(ends[at + 1], starts[at + 1]):
            gap = mix(gap, units[i] & CODE)
            has_comma |= units[i] & CODE == ord(",")
        if gap != SEED_GAP and gap != mix(SEED_GAP, ord(" ")):
            rows = add(rows, table, gap)
            if not dropped & 1:
                rows = add(rows, table, mix(gap, word))
        if at < WORDS_IN_SHAPE:
            shape = mix(mix(shape, gap), 0 if letters[size - 1] & KIND == DIGIT else 1 + (size > 1) + (size > 3))
        features.bounds[place + 1] = <int>(rows - &features.rows[0])
        last_word, last_pair, dropped = word, pair, dropped >> 1

    # Unicode gives most scripts a block of 128; Han and Hangul have many.
    script = 1 if foreign & DENSE else min(foreign & CODE, <uint32_t>0xAC00) >> 7
    rows = add(rows, table, mix(mix(SEED_WORD_COUNT, script), min(count, 8)))
    rows = add(rows, table, mix(mix(SEED_LENGTH, script), min(length, 30)))
    rows = add(rows, table, mix(shape, SEED_SHAPE))
    features.bounds[(LAST if count > 1 else ONLY) + 1] = <int>(rows - &features.rows[0])
    features.key = mix(key, SEED_KEY)
    for place in range(PLACES):
        features.bounds[place + 1] = max(features.bounds[place + 1], features.bounds[place])
