"""Pairs off the words of two names, in any order, and measures how alike each pair of words is."""

import numpy as np

from libc.math cimport log
from libc.stdint cimport int32_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcmp, memcpy, memset

cdef enum:
    MOST_WORDS = 24
    MOST_LETTERS = 64
    LONGEST_JOIN = 4
    MOST_OPTIONS = MOST_WORDS * MOST_WORDS * (1 + 2 * LONGEST_JOIN)

cdef enum Kind:
    SAME, SPELT, SHORT, JOINED, ACRONYM, ALONE

cdef enum:  # the flags of a word
    FOREIGN = 1
    NUMBER = 2
    MINOR = 4

# Each letter that is explained multiplies the odds by GAIN, so a path under HOPELESS can be dropped.
cdef double GAIN = 10, TYPO = 0.0006, VOWEL_TYPO = 0.003, HOPELESS = 0.0002, UNLIKE = -12
cdef uint32_t VOWELS = sum([1 << ord(letter) % 32 for letter in "aeiouyh"])

cdef struct Run:  # one word, or several that are run together
    int letters, length, flags, known
    const uint32_t* codes
    const int32_t* rows
    const uint8_t* spelling

cdef struct Link:
    double gain, odds
    int kind
    int[2] first
    uint32_t[2] words


cdef class Tables:
    """Holds what each letter may write in Latin letters, and the words that may stand for each known word."""

    cdef const int32_t[::1] row_starts, partner_starts, partners
    cdef const uint64_t[::1] chunks
    cdef const float[::1] chances, strengths

    def __init__(self, row_starts, chunks, chances, partner_starts, partners, strengths):
        self.row_starts, self.chunks, self.chances = row_starts, chunks, chances
        self.partner_starts, self.partners, self.strengths = partner_starts, partners, strengths

    cdef double written(self, const Run* source, const Run* target) noexcept nogil:
        """Give the log odds that the letters of `source` write the spelling of `target`, over all ways."""
        cdef double[MOST_LETTERS + 8] before, after
        cdef uint64_t window, chunk
        cdef int length = target.length, i, j, k, size
        cdef double here, slip, most
        if not 0 < length <= MOST_LETTERS:
            return UNLIKE
        memset(before, 0, (length + 2) * sizeof(double))
        before[0] = 1
        for i in range(source.letters):
            memset(after, 0, (length + 2) * sizeof(double))
            most = 0
            for j in range(length + 1):
                here = before[j]
                if here < HOPELESS:
                    continue
                most = here
                slip = here * GAIN * (VOWEL_TYPO if VOWELS >> target.spelling[j] % 32 & 1 else TYPO)
                before[j + 1] += slip * (j < length)
                after[j + 1] += slip * (j < length)
                after[j] += here * TYPO * GAIN
                memcpy(&window, target.spelling + j, 8)
                for k in range(self.row_starts[source.rows[i]], self.row_starts[source.rows[i] + 1]):
                    chunk = self.chunks[k]  # up to seven letters, and their number in the top byte
                    size = chunk >> 56
                    if (chunk ^ window) & ((<uint64_t>1 << 8 * size) - 1) == 0 and j + size <= length:
                        after[j + size] += here * self.chances[k] * POWERS[size]
            if most == 0:
                return UNLIKE
            memcpy(before, after, (length + 2) * sizeof(double))
        here = before[length] + before[length - 1] * VOWEL_TYPO * GAIN
        return log(here) if here >= HOPELESS else UNLIKE

    cdef double odds(self, const Run* a, const Run* b) noexcept nogil:
        """Let the word that is not in Latin letters write the other, or else take the better of both ways."""
        if (a.flags | b.flags) & NUMBER:
            return UNLIKE
        if (a.flags ^ b.flags) & FOREIGN:
            return self.written(a, b) if a.flags & FOREIGN else self.written(b, a)
        cdef double forward = self.written(a, b)
        return forward if forward == UNLIKE else max(forward, self.written(b, a))

    cdef bint opens(self, const Run* initial, const Run* word) noexcept nogil:
        """Say whether a word that is not in Latin letters may well be written with this initial."""
        cdef int k
        cdef float chance = 0
        if initial.length == 1 and word.flags & FOREIGN:
            for k in range(self.row_starts[word.rows[0]], self.row_starts[word.rows[0] + 1]):
                chance += self.chances[k] * (self.chunks[k] & 255 == initial.spelling[0])
        return chance > 0.05

    cdef float strength(self, int word, int other) noexcept nogil:
        cdef int k
        for k in range(self.partner_starts[word], self.partner_starts[word + 1]):
            if self.partners[k] == other:
                return self.strengths[k]
        return 0

    cdef float kinship(self, const Run* a, const Run* b) noexcept nogil:
        return max(self.strength(a.known, b.known), self.strength(b.known, a.known))


cdef double[8] POWERS = [GAIN ** size for size in range(8)]


cdef class Words:
    """Holds names as numbers of words, and each word's letters and spelling. Eight bytes follow the last."""

    cdef const int32_t[::1] name_starts, words, letter_starts, rows, spelling_starts, known
    cdef const uint32_t[::1] codes
    cdef const uint8_t[::1] spellings, flags

    def __init__(
        self, name_starts, words, letter_starts, codes, rows, spelling_starts, spellings, known, flags
    ):
        if np.diff(name_starts).max(initial=0) > MOST_WORDS:
            raise ValueError("a name has too many words")
        self.name_starts, self.words, self.known, self.flags = name_starts, words, known, flags
        self.letter_starts, self.codes, self.rows = letter_starts, codes, rows
        self.spelling_starts, self.spellings = spelling_starts, spellings

    cdef int read(self, int name, Run* runs) noexcept nogil:
        cdef int i, word, letter, start, count = self.name_starts[name + 1] - self.name_starts[name]
        for i in range(count):
            word = self.words[self.name_starts[name] + i]
            letter, start = self.letter_starts[word], self.spelling_starts[word]
            runs[i] = Run(
                self.letter_starts[word + 1] - letter, self.spelling_starts[word + 1] - start,
                self.flags[word], self.known[word],
                &self.codes[letter], &self.rows[letter], &self.spellings[start],
            )
        return count


cdef int shared_start(const Run* a, const Run* b) noexcept nogil:
    cdef int i = 0
    while i < min(a.length, b.length) and a.spelling[i] == b.spelling[i]:
        i += 1
    return i


cdef bint shortens(const Run* short, const Run* long) noexcept nogil:
    """Say whether a word is the start of another, or a few of its letters, as "intl" is."""
    cdef int i, found = shared_start(short, long)
    if found == 0 or (short.flags | long.flags) & NUMBER:
        return False
    if short.length <= 4 and 3 * short.length <= 2 * long.length:
        for i in range(found, long.length):
            found += found < short.length and short.spelling[found] == long.spelling[i]
    return found == short.length


cdef int edits(const Run* a, const Run* b) noexcept nogil:
    """Count the letters to add, drop, change or swap, within the first MOST_LETTERS."""
    cdef uint8_t[MOST_LETTERS + 1][MOST_LETTERS + 1] costs
    cdef int i, j, n = min(a.length, MOST_LETTERS), m = min(b.length, MOST_LETTERS)
    cdef const uint8_t* x = a.spelling
    cdef const uint8_t* y = b.spelling
    for i in range(n + 1):
        for j in range(m + 1):
            if i == 0 or j == 0:
                costs[i][j] = i + j
                continue
            costs[i][j] = costs[i - 1][j - 1] + (x[i - 1] != y[j - 1])
            costs[i][j] = min(costs[i][j], costs[i - 1][j] + 1, costs[i][j - 1] + 1)
            if i > 1 and j > 1 and x[i - 1] == y[j - 2] and x[i - 2] == y[j - 1]:
                costs[i][j] = min(costs[i][j], costs[i - 2][j - 2] + 1)
    return costs[n][m]


cdef inline int offer(
    Link* link, int kind, double gain, double odds, int side, int word, int first, uint32_t others
) noexcept nogil:
    """Note that a `word` of one side may go with `others`. Of equal links, the nearest wins."""
    link.kind, link.gain, link.odds = kind, gain - 0.01 * max(word - first, first - word), odds
    link.first[side], link.words[side] = word, 1u << word
    link.first[1 - side], link.words[1 - side] = first, others
    return 1


cdef int offer_word(Tables tables, Link* link, const Run* a, const Run* b, int i, int j) noexcept nogil:
    if a.letters == b.letters and memcmp(a.codes, b.codes, a.letters * sizeof(uint32_t)) == 0:
        return offer(link, SAME, 1 + 2.3 * a.length, 0, 0, i, j, 1u << j)
    cdef double odds = tables.odds(a, b), kinship = tables.kinship(a, b)
    cdef double gain = max(odds, 2 + 6 * kinship) if kinship else odds
    cdef double as_short = 0.25 + 0.5 * shared_start(a, b)
    if as_short > gain and (shortens(a, b) or shortens(b, a) or tables.opens(a, b) or tables.opens(b, a)):
        return offer(link, SHORT, as_short, odds, 0, i, j, 1u << j)
    return offer(link, SPELT, gain, odds, 0, i, j, 1u << j) if gain > -6 else 0


cdef int offer_runs(
    Tables tables, Link* links, int side, int at, const Run* word, const Run* others, int count,
    uint32_t taken
) noexcept nogil:
    """Offer the runs of `others` that `word` joins or is the acronym of. A join may wrap round."""
    cdef int32_t[MOST_LETTERS] rows
    cdef uint8_t[MOST_LETTERS + 8] spelling
    cdef Run run
    cdef const Run* other
    cdef int first, size, j, found, offered = 0
    cdef uint32_t words
    cdef double odds
    for first in range(count):
        run, words = Run(0, 0, 0, 0, NULL, &rows[0], &spelling[0]), 0
        for size in range(min(count, LONGEST_JOIN)):
            j = (first + size) % count
            other = &others[j]
            if taken >> j & 1 or max(run.letters + other.letters, run.length + other.length) > MOST_LETTERS:
                break
            memcpy(rows + run.letters, other.rows, other.letters * sizeof(int32_t))
            memcpy(spelling + run.length, other.spelling, other.length)
            run.letters += other.letters
            run.length += other.length
            run.flags |= other.flags
            words |= 1u << j
            if size and 3 * run.length <= 4 * word.length + 6 and 3 * word.length <= 4 * run.length + 6:
                odds = tables.odds(word, &run)
                if odds > 1:
                    offered += offer(links + offered, JOINED, odds, odds, side, at, first, words)
        found = words = 0
        for j in range(first, count):
            if found == word.length or taken >> j & 1:
                break
            if others[j].length and others[j].spelling[0] == word.spelling[found]:
                found += 1
            elif not (found and others[j].flags & MINOR):
                break
            words |= 1u << j
        if found == word.length > 1:
            offered += offer(links + offered, ACRONYM, 1.2 * found, 0, side, at, first, words)
    return offered


def align(
    Tables tables not None, Words left not None, Words right not None, const int32_t[:, ::1] pairs not None
):
    """Link the words of each pair of names, the surest first. A word that is left over is a link by itself.

    Each link has a row in both arrays. The first holds its pair, its kind, and for each side the place of
    its first word, or -1. The second holds its odds, kinship, edits, shared start, and words on each side.
    """
    given = np.asarray(pairs)
    starts = np.asarray(left.name_starts), np.asarray(right.name_starts)
    room = sum(int((own[given[:, side] + 1] - own[given[:, side]]).sum()) for side, own in enumerate(starts))
    all_places, all_measures = np.empty((room, 4), np.int32), np.zeros((room, 6), np.float32)
    cdef int32_t[:, ::1] places = all_places
    cdef float[:, ::1] measures = all_measures
    cdef uint8_t[::1] memory = np.empty(MOST_OPTIONS * sizeof(Link), np.uint8)
    cdef Link* links = <Link*>&memory[0]
    cdef Link* best
    cdef Run[2][MOST_WORDS] runs
    cdef int[2] counts
    cdef uint32_t[2] taken
    cdef Py_ssize_t pair, row = 0
    cdef int i, j, side, offered
    cdef const Run* a
    cdef const Run* b
    with nogil:
        for pair in range(pairs.shape[0]):
            counts[0], counts[1] = left.read(pairs[pair, 0], runs[0]), right.read(pairs[pair, 1], runs[1])
            offered = taken[0] = taken[1] = 0
            for i in range(counts[0]):
                for j in range(counts[1]):
                    if offer_word(tables, links + offered, &runs[0][i], &runs[1][j], i, j):
                        if links[offered].kind == SAME:
                            taken[0], taken[1] = taken[0] | 1u << i, taken[1] | 1u << j
                        offered += 1
            for side in range(2):
                for i in range(counts[side]):
                    if not taken[side] >> i & 1:
                        offered += offer_runs(
                            tables, links + offered, side, i, &runs[side][i],
                            runs[1 - side], counts[1 - side], taken[1 - side]
                        )
            taken[0] = taken[1] = 0
            while True:
                best = NULL
                for i in range(offered):
                    if not (links[i].words[0] & taken[0] or links[i].words[1] & taken[1]):
                        if best == NULL or links[i].gain > best.gain:
                            best = &links[i]
                if best == NULL:
                    break
                a, b = &runs[0][best.first[0]], &runs[1][best.first[1]]
                places[row, 0], places[row, 1], measures[row, 0] = pair, best.kind, best.odds
                if best.kind == SPELT or best.kind == SHORT:
                    measures[row, 1], measures[row, 2] = tables.kinship(a, b), edits(a, b)
                    measures[row, 3] = shared_start(a, b)
                for side in range(2):
                    taken[side] |= best.words[side]
                    places[row, 2 + side] = best.first[side]
                    for i in range(counts[side]):
                        measures[row, 4 + side] += best.words[side] >> i & 1
                row += 1
            for side in range(2):
                for i in range(counts[side]):
                    if not taken[side] >> i & 1:
                        places[row, 0], places[row, 1] = pair, ALONE
                        places[row, 2 + side], places[row, 3 - side] = i, -1
                        measures[row, 4 + side] = 1
                        row += 1
    return all_places[:row], all_measures[:row]
