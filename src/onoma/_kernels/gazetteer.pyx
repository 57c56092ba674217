"""The tagger's columns from the gazetteer. What each one holds is part of the model format.

A verdict is the name model's likeliest coarse type and how sure it is. recipes/gazetteer_building.py has the codes.
"""

cimport cython
from libc.stdint cimport int32_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from onoma._kernels.columns cimport Marks
from onoma._kernels.name_scoring cimport Scorer
from onoma._kernels.numbering cimport Numbering
from onoma._kernels.scratch cimport Scratch
from onoma._kernels.text cimport Strings, View, mix, read
from onoma._kernels.words cimport (
    CAPITALISED, CONSONANTS, DIGITS, KEY, LENGTH, LOWER, SCRIPT, SKELETON, STEM, STEM_KEY, STEM_SKELETON,
    combined, find_all,
)

import numpy as np

cdef enum:
    VERDICT, FINE, AS_PER, AS_ORG, AS_LOC, AS_OTHER, ALONE, PART, PART_PLACE, STEM_NAME, SOUND, STEM_SOUND
cdef enum:
    PAIR, TRIPLE, MATCH, RUN, RUN_FINE, LONG_RUN, ECHO
cdef enum:
    COARSE_COUNT = 6
    LONGEST_MATCH = 6
    LONGEST_LINK = 3
    CHUNK = 256  # names that are scored together

COARSE = ("PER", "ORG", "LOC", "OTHER", "PRO", "EVT")
LONGEST_NAME = LONGEST_MATCH
WORD_COLUMNS = (
    *("verdict", "fine", "as_per", "as_org", "as_loc", "as_other"),
    *("alone", "part", "part_place", "stem_name", "sound", "stem_sound"),
)
TOKEN_COLUMNS = ("pair", "triple", "match", "run", "run_fine", "long_run", "echo")

# The edges of the bands into which a confidence, and a coarse type's probability, are cut.
cdef float[4] SURE = [0.4, 0.6, 0.8, 0.95]
cdef float[6] LIKELY = [0.01, 0.04, 0.12, 0.3, 0.55, 0.8]


ctypedef struct Prediction:
    uint32_t verdict, fine
    float shares[COARSE_COUNT]


ctypedef struct Span:
    Py_ssize_t start
    int length, column
    uint32_t verdict, fine


def gazetteer_columns(
    Marks marks not None, Strings words not None, Scorer scorer not None, const int32_t[::1] coarse not None,
    const uint32_t[::1] known_words not None, const uint32_t[::1] known_names not None,
    const uint32_t[::1] skeletons not None, wanted,
):
    """Rows for WORD_COLUMNS and rows for TOKEN_COLUMNS, of which those that are not wanted may be left as 0.

    `coarse` has the place in COARSE of each of the scorer's types, or -1.
    """
    cdef ColumnWriter writer = ColumnWriter(marks, words, scorer, coarse)
    cdef bint pairs = "pair" in wanted, triples = "triple" in wanted, matches = "match" in wanted
    cdef bint long_runs = "long_run" in wanted, echoes = "echo" in wanted
    cdef bint runs = echoes or "run" in wanted or "run_fine" in wanted
    with nogil:
        writer.classify_words()
        writer.look_up_words(known_words, skeletons)
        if pairs or triples:
            writer.list_neighbours(pairs, triples)
        if runs:
            writer.list_runs()
        if long_runs:
            writer.list_long_runs()
        writer.classify_spans()
        writer.write_spans()
        if matches:
            writer.match(known_names)
        if echoes:
            writer.echo()
    return writer.by_word.base, writer.by_token.base


@cython.final
cdef class ColumnWriter:
    """The state of one call."""

    cdef Marks marks
    cdef Strings words
    cdef Scorer scorer
    cdef Scratch scratch
    cdef Numbering numbering
    cdef const int32_t[::1] coarse
    cdef uint32_t[:, ::1] by_word, by_token
    cdef float* probabilities
    cdef Span* spans
    cdef Py_ssize_t span_count

    def __cinit__(self, Marks marks, Strings words, Scorer scorer, const int32_t[::1] coarse):
        if words.count != marks.word_count or coarse.shape[0] != scorer.classes:
            raise ValueError("the words do not fit the tokens, or the types the model")
        self.marks, self.words, self.scorer, self.coarse, self.scratch = marks, words, scorer, coarse, Scratch()
        self.by_word = np.empty((len(WORD_COLUMNS), marks.word_count), np.uint32)
        self.by_token = np.zeros((len(TOKEN_COLUMNS), marks.count), np.uint32)
        self.probabilities = <float*>self.scratch.take(CHUNK * scorer.classes, sizeof(float))
        # A token starts at most a pair, a triple, a run and a long run.
        self.spans = <Span*>self.scratch.take(4 * marks.count, sizeof(Span))
        self.numbering = Numbering(self.scratch, 4 * marks.count)

    cdef Prediction prediction(self, Py_ssize_t row) noexcept nogil:
        cdef const float* probabilities = self.probabilities + row * self.coarse.shape[0]
        cdef Prediction own
        cdef int label, best = 0, likeliest = 0
        cdef float top = probabilities[0]
        memset(&own, 0, sizeof(own))
        for label in range(self.coarse.shape[0]):
            best, top = label if probabilities[label] > top else best, max(top, probabilities[label])
            if <uint32_t>self.coarse[label] < COARSE_COUNT:
                own.shares[self.coarse[label]] += probabilities[label]
        # Each code is a type above a band of confidence, plus 1.
        own.fine, top = 1 + best * 2 + (top > SURE[1]), own.shares[0]
        for label in range(COARSE_COUNT):
            likeliest, top = label if own.shares[label] > top else likeliest, max(top, own.shares[label])
        own.verdict = 1 + likeliest * 8 + band(top, SURE, 4)
        return own

    cdef int classify_words(self) except -1 nogil:
        cdef Py_ssize_t word, chunk, kind
        cdef Prediction own
        for word in range(self.words.count):
            if word % CHUNK == 0:
                chunk = min(CHUNK, self.words.count - word)
                self.scorer.score_views(&self.words.views[word], chunk, self.probabilities)
            own = self.prediction(word % CHUNK)
            self.by_word[VERDICT, word], self.by_word[FINE, word] = own.verdict, own.fine
            for kind in range(4):
                self.by_word[AS_PER + kind, word] = band(own.shares[kind], LIKELY, 6) + 1
        return 0

    cdef void look_up_words(self, const uint32_t[::1] known, const uint32_t[::1] skeletons) noexcept nogil:
        cdef const uint32_t[:, ::1] attributes = self.marks.of_words
        cdef uint32_t[:, ::1] out = self.by_word
        cdef Py_ssize_t count = self.words.count, word, row
        cdef uint32_t code
        find_all(known, &attributes[KEY, 0], count, &out[ALONE, 0])
        find_all(skeletons, &attributes[SKELETON, 0], count, &out[SOUND, 0])
        find_all(skeletons, &attributes[STEM_SKELETON, 0], count, &out[STEM_SOUND, 0])
        for word in range(count):
            # Each column is some of WORD_FIELDS, plus 1, since 0 would make its features absent. `alone` has those
            # from is_name to is_common_word, `part` the three part_ fields, and `part_place` part_kind, the upper
            # bit of part_share and the two is_usually_ fields. `stem_name` has the length of the word's stem and
            # that stem's first three fields. A sound is a skeleton's code above the number of consonants, and is
            # absent in the Latin script and in those without spaces.
            code = out[ALONE, word]
            out[ALONE, word], out[PART, word] = (code >> 9) + 1, (code >> 2 & 127) + 1
            out[PART_PLACE, word], out[STEM_NAME, word] = (code & 0x1E3) + 1, attributes[STEM, word] >> 10
            for row in range(SOUND, STEM_SOUND + 1):
                out[row, word] = (out[row, word] << 3 | attributes[CONSONANTS, word]) * (attributes[SCRIPT, word] > 1)

    cdef inline void add(self, Py_ssize_t start, Py_ssize_t length, int column, bint is_wanted) noexcept nogil:
        self.spans[self.span_count] = Span(start, <int>length, column, 0, 0)
        self.span_count += is_wanted

    cdef void list_neighbours(self, bint pairs, bint triples) noexcept nogil:
        """Two and three words from each token on. Where case tells, only pairs with a capital."""
        cdef const uint32_t* case = self.marks.case
        cdef const uint8_t* last = self.marks.last
        cdef Py_ssize_t token
        cdef bint is_pair
        for token in range(self.marks.count - 1):
            is_pair = (min(case[token], case[token + 1]) > DIGITS) & (not last[token])
            if self.marks.cased[token]:
                self.add(token, 2, PAIR, pairs & is_pair & (max(case[token], case[token + 1]) >= CAPITALISED))
            elif is_pair:
                self.add(token, 2, PAIR, pairs)
                self.add(token, 3, TRIPLE, triples and not last[token + 1] and case[token + 2] > DIGITS)

    cdef void list_runs(self) noexcept nogil:
        cdef Py_ssize_t start = 0, end = 0
        while self.marks.next_run(self.marks.capital, &start, &end):
            self.add(start, end - start, RUN, True)

    cdef int list_long_runs(self) except -1 nogil:
        """Runs of capitalised words that are joined by one or two short words, such as "de"."""
        cdef const uint8_t* capital = self.marks.capital
        cdef uint8_t* marked = <uint8_t*>self.scratch.take(self.marks.count, sizeof(uint8_t))
        cdef Py_ssize_t start = 0, end = 0, token, capitals
        memcpy(marked, capital, self.marks.count)
        for token in range(1, self.marks.count):
            if capital[token - 1] and self.is_link(token):
                if capital[token + 1]:
                    marked[token] = True
                elif self.is_link(token + 1) and capital[token + 2]:
                    marked[token] = marked[token + 1] = True
        while self.marks.next_run(marked, &start, &end):
            capitals = 0
            for token in range(start, end):
                capitals += capital[token]
            self.add(start, end - start, LONG_RUN, capitals < end - start)
        return 0

    cdef inline bint is_link(self, Py_ssize_t token) noexcept nogil:
        if self.marks.case[token] != LOWER or self.marks.first[token] or self.marks.last[token]:
            return False
        return self.marks.attribute(LENGTH, token) <= LONGEST_LINK + 1

    cdef int classify_spans(self) except -1 nogil:
        """The model sees each distinct span of several words once."""
        cdef Span** examples = <Span**>self.scratch.take(self.span_count, sizeof(Span*))
        cdef Span** distinct = <Span**>self.scratch.take(self.span_count, sizeof(Span*))
        cdef Py_ssize_t word, token, i
        cdef uint64_t key
        cdef Span* own
        self.numbering.clear(self.span_count)
        for i in range(self.span_count):
            own = examples[i] = &self.spans[i]
            if own.length == 1:
                word = self.marks.ids[own.start]
                own.verdict, own.fine = self.by_word[VERDICT, word], self.by_word[FINE, word]
            else:
                key = 1
                for token in range(own.start, own.start + own.length):
                    key = mix(key, self.marks.ids[token])
                distinct[self.numbering.count] = own  # where it stays only if it is new
                examples[i] = distinct[self.numbering.number(key)]
        self.classify(distinct, self.numbering.count)
        for i in range(self.span_count):
            self.spans[i].verdict, self.spans[i].fine = examples[i].verdict, examples[i].fine
        return 0

    cdef int classify(self, Span** spans, Py_ssize_t count) except -1 nogil:
        cdef View[CHUNK] names
        cdef Prediction own
        cdef uint32_t* text = NULL
        cdef Py_ssize_t done = 0, room = 0, chunk, needed, i
        while done < count:
            chunk, needed = min(CHUNK, count - done), 0
            for i in range(chunk):
                needed += self.text_length(spans[done + i]) + 1
            if needed > room:
                text, room = <uint32_t*>self.scratch.take(2 * needed, sizeof(uint32_t)), 2 * needed
            needed = 0
            for i in range(chunk):
                names[i] = self.join(spans[done + i], text + needed)
                needed += names[i].length
            self.scorer.score_views(names, chunk, self.probabilities)
            for i in range(chunk):
                own = self.prediction(i)
                spans[done + i].verdict, spans[done + i].fine = own.verdict, own.fine
            done += chunk
        return 0

    cdef Py_ssize_t text_length(self, const Span* span) noexcept nogil:
        cdef Py_ssize_t length = span.length - 1, token
        for token in range(span.start, span.start + span.length):
            length += self.words.views[self.marks.ids[token]].length
        return length

    cdef View join(self, const Span* span, uint32_t* text) noexcept nogil:
        """Write the words with a blank after each. The view leaves out the last blank."""
        cdef Py_ssize_t length = 0, token, i
        cdef View word
        for token in range(span.start, span.start + span.length):
            word = self.words.views[self.marks.ids[token]]
            for i in range(word.length):
                text[length + i] = read(&word, i)
            text[length + word.length] = ord(" ")
            length += word.length + 1
        return View(text, length - 1, sizeof(uint32_t))

    cdef void write_spans(self) noexcept nogil:
        cdef const Span* own
        cdef Py_ssize_t i
        for i in range(self.span_count):
            own = &self.spans[i]
            if own.column == PAIR or own.column == TRIPLE:
                self.by_token[own.column, own.start] = own.verdict
            else:
                spread(&self.by_token[own.column, own.start], own.length, own.verdict)
            if own.column == RUN:
                spread(&self.by_token[RUN_FINE, own.start], own.length, own.fine)

    cdef int match(self, const uint32_t[::1] names) except -1 nogil:
        """The kind of the longest known name of several words that covers each token, and the place in it."""
        cdef Py_ssize_t total = self.marks.count, count = 0, kept, stems, token, i
        cdef Py_ssize_t* starts = <Py_ssize_t*>self.scratch.take(total, sizeof(Py_ssize_t))
        cdef uint32_t* openings = <uint32_t*>self.scratch.take(total, sizeof(uint32_t))
        cdef uint32_t* codes = <uint32_t*>self.scratch.take(total, sizeof(uint32_t))
        cdef uint32_t* inflected = <uint32_t*>self.scratch.take(total, sizeof(uint32_t))
        cdef uint32_t opening, stem, code
        cdef int length, at
        for token in range(total):
            starts[count], openings[count] = token, self.marks.attribute(KEY, token)
            count += <int>self.marks.case[token] >= (CAPITALISED if self.marks.cased[token] else DIGITS)
        for length in range(2, LONGEST_MATCH + 1):
            kept = stems = 0
            for i in range(count):
                token = starts[i] + length - 1
                if not self.marks.last[token - 1]:
                    opening, stem = openings[i], self.marks.attribute(STEM_KEY, token)
                    starts[kept], openings[kept] = starts[i], combined(opening, self.marks.attribute(KEY, token))
                    inflected[stems] = combined(opening, stem)
                    kept, stems = kept + 1, stems + (stem != 0)
            find_all(names, openings, kept, codes)
            find_all(names, inflected, stems, inflected)
            count, stems = kept, 0
            for i in range(count):
                # The last word may have a case ending.
                stem = self.marks.attribute(STEM_KEY, starts[i] + length - 1) != 0
                code = codes[i] | inflected[stems] * (stem & (codes[i] == 0))
                stems += stem
                # Under the name's code: a bit for being long, and 0, 1 or 2 for its first, inner or last word.
                for at in range(length if code else 0):
                    self.by_token[MATCH, starts[i] + at] = code << 3 | (length > 2) << 2 | (at > 0) + (at == length - 1)
        return 0

    cdef int echo(self) except -1 nogil:
        cdef uint32_t* codes = <uint32_t*>self.scratch.take(self.marks.count, sizeof(uint32_t))
        cdef Py_ssize_t* asking = <Py_ssize_t*>self.scratch.take(self.marks.count, sizeof(Py_ssize_t))
        cdef Py_ssize_t start = 0, token
        for token in range(1, self.marks.count + 1):
            if token == self.marks.count or self.marks.document[token] != self.marks.document[start]:
                self.echo_document(start, token, codes, asking)
                start = token
        return 0

    cdef void echo_document(self, Py_ssize_t start, Py_ssize_t end, uint32_t* codes, Py_ssize_t* asking) noexcept nogil:
        """How a capitalised word stands elsewhere: in lower case (the lowest bit), and first in a longer name."""
        cdef Py_ssize_t count = 0, number, token, i
        for token in range(start, end):
            asking[count] = token
            count += (self.marks.case[token] >= CAPITALISED) & (self.in_longer_name(token) == 0)
        if not count:
            return
        self.numbering.clear(min(2 * (end - start), 16 * count))
        for i in range(count):
            codes[self.numbering.number(self.key_of(asking[i]))] = 0
        for token in range(start, end):
            number = self.numbering.find(self.key_of(token))
            if number >= 0:
                codes[number] |= self.marks.cased[token] & (self.marks.case[token] == LOWER)
                codes[number] |= 0 if codes[number] > 1 else self.in_longer_name(token) << 1
        for i in range(count):
            self.by_token[ECHO, asking[i]] = codes[self.numbering.find(self.key_of(asking[i]))]

    cdef inline uint64_t key_of(self, Py_ssize_t token) noexcept nogil:
        return <uint64_t>self.marks.attribute(KEY, token) << 32

    cdef inline uint32_t in_longer_name(self, Py_ssize_t token) noexcept nogil:
        """The token's code in a run of several words, unless it opens its sentence; or else 0."""
        cdef uint32_t run = self.by_token[RUN, token]  # both low bits are set in a run of one word
        return run * ((run & 3 != 3) & (not self.marks.first[token]))


cdef inline uint32_t band(float value, const float* limits, int count) noexcept nogil:
    cdef uint32_t passed = 0
    cdef int i
    for i in range(count):
        passed += value >= limits[i]
    return passed


cdef inline void spread(uint32_t* column, int length, uint32_t code) noexcept nogil:
    """Give each token of a span its code, and whether it is the first, the last or both."""
    cdef int i
    for i in range(length):
        column[i] = code << 2 | (i == 0) | (i == length - 1) << 1
