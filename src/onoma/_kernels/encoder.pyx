"""The encoder's forward pass, from words to a vector for each token. tagging/encoder.py describes the network."""

from libc.stdint cimport int8_t, int32_t, int64_t, uint32_t, uint64_t
from libc.string cimport memset

from onoma._kernels.text cimport CODE, DIGIT, KIND, MAX_UNITS, Folding, Strings, View, mix, reduce
from onoma._kernels.vectors cimport find_row, prefetch

import numpy as np

from onoma._kernels.memory import page_aligned_empty


cdef extern from "encoder_vectors.h" nogil:
    enum:
        LAYER
        LABEL_BLOCK
    void multiply(const float* input, int count, const float* weights, float* out)
    void multiply_sparse(const float* input, const float* weights, int blocks, float* out)
    void activate(const float** layers, int count, float* out)
    void filter_layers(const float* layers, const float* taps, int count, float* out)
    void add_label_scores(const float* vector, const float* weights, int padded, int labels, float* scores)


cdef enum:
    PIECE_WIDTH = 32
    MOST_PIECES = 8
    LONGEST_PIECE = 16
    REACH = 2
    WINDOW = 2 * REACH + 1
    TAPS = 7
    GAP = TAPS // 2
    MOST_COLUMNS = 32
    OPENING = 1  # the seeds of the hashes of a word's first piece, and of a later one
    LATER = 2


cdef inline int fold_codes(Folding folding, const View* text, uint32_t* codes) noexcept nogil:
    cdef int length = folding.fold(text, codes), i
    for i in range(length):
        codes[i] = ord("0") if codes[i] & KIND == DIGIT else codes[i] & CODE
    return length


def piece_keys(Folding folding not None, Strings pieces not None, bint opening):
    """The hash by which each piece is found, or 0 if no word can hold it."""
    cdef uint64_t[::1] keys = np.zeros(pieces.count, np.uint64)
    cdef uint32_t[MAX_UNITS] codes
    cdef Py_ssize_t piece
    cdef int length, i
    for piece in range(pieces.count):
        length = fold_codes(folding, &pieces.views[piece], codes)
        if 0 < length <= LONGEST_PIECE:
            keys[piece] = mix(1, OPENING if opening else LATER)
            for i in range(length):
                keys[piece] = mix(keys[piece], codes[i])
    return np.asarray(keys)


def split_words(Folding folding not None, Strings words not None, const uint32_t[:, ::1] slots not None):
    """A row of piece numbers for each word, filled up with -1. Each piece is the longest that `slots` has.

    Piece 0 is an unknown character. A word of too many pieces keeps its first ones and its last.
    """
    cdef int32_t[:, ::1] pieces = np.full((words.count, MOST_PIECES), -1, np.int32)
    cdef uint32_t[MAX_UNITS] codes
    cdef uint64_t[LONGEST_PIECE + 1] keys
    cdef Py_ssize_t word
    cdef int length, start, size, count, i
    cdef uint32_t piece, slot_count = <uint32_t>slots.shape[0]
    with nogil:
        for word in range(words.count):
            length, start, count = fold_codes(folding, &words.views[word], codes), 0, 0
            pieces[word, 0] = 0
            while start < length:
                keys[0], size = mix(1, LATER if start else OPENING), min(length - start, LONGEST_PIECE)
                for i in range(size):
                    keys[i + 1] = mix(keys[i], codes[start + i])
                    prefetch(&slots[reduce(keys[i + 1], slot_count), 0])
                piece = find_row(&slots[0, 0], slot_count, keys[size])
                while not piece and size > 1:
                    size -= 1
                    piece = find_row(&slots[0, 0], slot_count, keys[size])
                pieces[word, min(count, MOST_PIECES - 1)] = piece
                start, count = start + size, count + 1
    return np.asarray(pieces)


cdef class Network:
    """Takes arrays whose shapes the caller has checked. Threads may share it."""

    cdef const int8_t[:, ::1] piece_vectors
    cdef const float[:, ::1] from_pieces, by_count, from_words, from_sentence, taps, from_tokens, embeddings
    cdef const float[::1] bias
    cdef float[WINDOW * LAYER] edge  # what a place beyond the sentence adds at each place of the window
    cdef const int64_t[::1] firsts, lasts  # of each column's rows in `embeddings`

    def __cinit__(
        self, piece_vectors, from_pieces, by_count, from_words, const float[::1] edge, from_sentence, taps,
        from_tokens, bias, embeddings, sizes,
    ):
        if not 0 < len(sizes) <= MOST_COLUMNS or sizes.min() < 1 or sizes.sum() != len(embeddings):
            raise ValueError("the columns do not fit their embeddings")
        self.piece_vectors, self.from_pieces, self.by_count = piece_vectors, from_pieces, by_count
        self.from_words, self.from_sentence, self.taps = from_words, from_sentence, taps
        self.from_tokens, self.bias, self.embeddings = from_tokens, bias, embeddings
        self.firsts, self.lasts = np.cumsum(sizes) - sizes, np.cumsum(sizes) - 1
        multiply_sparse(&edge[0], &self.from_words[0, 0], WINDOW, self.edge)

    def encode(
        self, const int32_t[:, ::1] pieces not None, const uint32_t[:, ::1] word_codes not None,
        const uint32_t[:, ::1] token_codes not None, const Py_ssize_t[::1] ids not None,
        const int64_t[::1] lengths not None, float[:, ::1] out not None, const float[:, ::1] weights = None,
    ):
        """Write the tokens' vectors to `out` or, given `weights`, add to it their products with those.

        The codes have a row for each column: first those of words, then those of tokens.
        """
        cdef Py_ssize_t words = pieces.shape[0], total = 0, longest = 0, i
        cdef bint fits = word_codes.shape[0] + token_codes.shape[0] == self.firsts.shape[0]
        for i in range(lengths.shape[0]):
            fits &= lengths[i] >= 0
            total, longest = total + lengths[i], max(longest, lengths[i])
        for i in range(ids.shape[0]):
            fits &= 0 <= ids[i] < words
        fits &= pieces.shape[1] == MOST_PIECES and word_codes.shape[1] == words
        if not (fits and ids.shape[0] == token_codes.shape[1] == out.shape[0] == total):
            raise ValueError("the codes do not fit the words or the sentences")
        cdef bint gives_scores = weights is not None
        if gives_scores:
            check_weights(weights, LAYER, out.shape[1])
        elif out.shape[1] != LAYER:
            raise ValueError("there is no room for the vectors")
        # A word's own layer, and then what it adds at each place of the window.
        cdef float[:, ::1] of_words = page_aligned_empty((words, (1 + WINDOW) * LAYER), np.float32)
        cdef float[:, ::1] second = page_aligned_empty((longest + 2 * GAP, LAYER), np.float32)
        cdef float[LAYER] vector
        cdef Py_ssize_t start = 0, t
        cdef int line
        with nogil:
            for i in range(words):
                prefetch(self.vector_of(pieces[min(i + 2, words - 1), 0]))
                prefetch(self.vector_of(pieces[min(i + 2, words - 1), 1]))
                self.encode_word(&pieces[i, 0], word_codes, i, &of_words[i, 0])
            memset(&second[0, 0], 0, GAP * LAYER * sizeof(float))
            for i in range(lengths.shape[0]):
                if lengths[i]:
                    self.read_windows(of_words, token_codes, ids, start, lengths[i], &second[GAP, 0])
                memset(&second[GAP + lengths[i], 0], 0, GAP * LAYER * sizeof(float))
                for t in range(start, start + lengths[i]):
                    # The next sentence's words come from memory meanwhile.
                    for line in range(0, (1 + WINDOW) * LAYER, 16):
                        prefetch(&of_words[ids[min(t + lengths[i], total - 1)], line])
                    self.read_neighbours(&second[t - start, 0], &vector[0] if gives_scores else &out[t, 0])
                    if gives_scores:
                        add_label_scores(vector, &weights[0, 0], weights.shape[1], out.shape[1], &out[t, 0])
                start += lengths[i]

    cdef inline const int8_t* vector_of(self, int32_t piece) noexcept nogil:
        return &self.piece_vectors[piece if 0 <= piece < self.piece_vectors.shape[0] else 0, 0]

    cdef inline const float* embedding(self, Py_ssize_t column, uint32_t code) noexcept nogil:
        return &self.embeddings[min(self.firsts[column] + code, self.lasts[column]), 0]

    cdef void encode_word(
        self, const int32_t* pieces, const uint32_t[:, ::1] codes, Py_ssize_t word, float* out
    ) noexcept nogil:
        cdef float[3 * PIECE_WIDTH] input
        cdef float[LAYER] product
        cdef const float* layers[2 + MOST_COLUMNS]
        cdef const int8_t* vector = self.vector_of(pieces[0])
        cdef int count = 1, j
        for j in range(PIECE_WIDTH):
            input[j] = input[PIECE_WIDTH + j] = vector[j]
        while count < MOST_PIECES and pieces[count] >= 0:
            vector, count = self.vector_of(pieces[count]), count + 1
            for j in range(PIECE_WIDTH):
                input[PIECE_WIDTH + j] += vector[j]
        for j in range(PIECE_WIDTH):
            input[PIECE_WIDTH + j] /= count
            input[2 * PIECE_WIDTH + j] = vector[j]
        multiply(input, 3 * PIECE_WIDTH, &self.from_pieces[0, 0], product)
        layers[0], layers[1] = &product[0], &self.by_count[count - 1, 0]
        for j in range(codes.shape[0]):
            layers[2 + j] = self.embedding(j, codes[j, word])
        activate(layers, 2 + codes.shape[0], out)
        multiply_sparse(out, &self.from_words[0, 0], WINDOW, out + LAYER)

    cdef void read_windows(
        self, const float[:, ::1] of_words, const uint32_t[:, ::1] codes, const Py_ssize_t[::1] ids,
        Py_ssize_t start, Py_ssize_t length, float* out,
    ) noexcept nogil:
        cdef float[LAYER] mean, of_sentence
        cdef const float* layers[1 + WINDOW + MOST_COLUMNS]
        cdef const float* own
        cdef Py_ssize_t t, other, first_column = self.firsts.shape[0] - codes.shape[0]
        cdef int j
        memset(mean, 0, sizeof(mean))
        for t in range(start, start + length):
            own = &of_words[ids[t], 0]
            for j in range(LAYER):
                mean[j] += own[j]
        for j in range(LAYER):
            mean[j] /= length
        multiply(mean, LAYER, &self.from_sentence[0, 0], of_sentence)
        layers[WINDOW] = &of_sentence[0]
        for t in range(length):
            for j in range(WINDOW):
                other = t + j - REACH
                own = &of_words[ids[start + other], LAYER] if 0 <= other < length else &self.edge[0]
                layers[j] = own + j * LAYER
            for j in range(codes.shape[0]):
                layers[1 + WINDOW + j] = self.embedding(first_column + j, codes[j, start + t])
            activate(layers, 1 + WINDOW + codes.shape[0], out + t * LAYER)

    cdef void read_neighbours(self, const float* second, float* out) noexcept nogil:
        """From the second layers of TAPS tokens, for the one in the middle."""
        cdef float[LAYER] around, product
        cdef const float* layers[3]
        filter_layers(second, &self.taps[0, 0], TAPS, around)
        multiply(around, LAYER, &self.from_tokens[0, 0], product)
        layers[0], layers[1], layers[2] = second + GAP * LAYER, &self.bias[0], &product[0]
        activate(layers, 3, out)


cdef check_weights(const float[:, ::1] weights, Py_ssize_t width, Py_ssize_t labels):
    if weights.shape[0] != width or weights.shape[1] % LABEL_BLOCK or weights.shape[1] < labels:
        raise ValueError("the weights do not fit the vectors or the labels")


def add_products(const float[:, ::1] vectors not None, const float[:, ::1] weights not None, float[:, ::1] scores):
    """`scores += vectors @ weights`, rounded alike in any batch.

    The vectors are a whole number of layers wide, and `weights` is padded to whole blocks of labels.
    """
    cdef Py_ssize_t t, layer, at
    check_weights(weights, vectors.shape[1], scores.shape[1])
    if vectors.shape[0] != scores.shape[0] or vectors.shape[1] % LAYER:
        raise ValueError("the scores do not fit the vectors")
    with nogil:
        for layer in range(vectors.shape[1] // LAYER):
            at = layer * LAYER
            for t in range(vectors.shape[0]):
                add_label_scores(&vectors[t, at], &weights[at, 0], weights.shape[1], scores.shape[1], &scores[t, 0])
