"""Numbers the distinct words of a batch in the order in which they first occur, and turns numbers back."""

cimport cython
from cpython.dict cimport PyDict_GetItemWithError
from cpython.list cimport PyList_New, PyList_SET_ITEM
from cpython.ref cimport Py_INCREF, PyObject
from cpython.unicode cimport PyUnicode_FromKindAndData
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t
from libc.string cimport memset

from onoma._kernels.scratch cimport Scratch
from onoma._kernels.text cimport Strings, View, mix, next_slot, read, reduce

import numpy as np

# Python's own seed differs from run to run, so no text can be made to crowd the table.
cdef uint64_t SEED = <uint64_t><Py_ssize_t>hash("onoma")

ctypedef struct Word:
    View view
    uint64_t state


@cython.final
cdef class Numbering:
    """Numbers up to `most` hashes in the order in which they first come, once `clear` has been called."""

    def __cinit__(self, Scratch scratch, Py_ssize_t most):
        self.slots = <uint32_t*>scratch.take(2 * most + 1, sizeof(uint32_t))
        self.keys = <uint64_t*>scratch.take(most, sizeof(uint64_t))

    cdef void clear(self, Py_ssize_t most) noexcept nogil:
        """Start afresh with room for `most` hashes, which may be fewer than at first."""
        self.size, self.count = <uint32_t>(2 * most + 1), 0
        memset(self.slots, 0, self.size * sizeof(uint32_t))


def number_given(list sentences not None):
    """The distinct tokens, the number of each token, and the length of each sentence."""
    cdef int64_t[::1] lengths = np.empty(len(sentences), np.int64)
    cdef Py_ssize_t i, at = 0, end = 0
    for i in range(lengths.shape[0]):
        lengths[i] = len(sentences[i])
        end += lengths[i]
    cdef Py_ssize_t[::1] ids = np.zeros(end, np.intp)
    cdef dict numbers = {}
    cdef PyObject* known
    end = 0
    for i in range(lengths.shape[0]):
        at, end = end, end + lengths[i]
        for token in sentences[i]:
            if at == end:
                break
            known = PyDict_GetItemWithError(numbers, token)
            if known:
                ids[at] = <object>known
            else:
                ids[at] = len(numbers)
                numbers[token] = ids[at]
            at += 1
        if at < end:
            raise ValueError("a sentence has fewer tokens than its length")
    return list(numbers), np.asarray(ids), np.asarray(lengths)


def spell_out(list words not None, const int32_t[::1] ids not None, const int64_t[::1] lengths not None):
    """For each sentence, the list of the words that its ids stand for."""
    cdef Py_ssize_t i, position, at = 0
    sentences = []
    for i in range(lengths.shape[0]):
        if not 0 <= lengths[i] <= ids.shape[0] - at:
            raise ValueError("the sentences are longer than the ids")
        sentence = PyList_New(lengths[i])
        for position in range(lengths[i]):
            if not 0 <= ids[at] < len(words):
                raise ValueError("an id stands for no word")
            word = words[ids[at]]
            Py_INCREF(word)
            PyList_SET_ITEM(sentence, position, word)
            at += 1
        sentences.append(sentence)
    return sentences


def number_places(Strings texts not None, const Py_ssize_t[::1] owners not None, const int64_t[:, ::1] bounds not None):
    """The distinct strings among `texts[owners[i]][bounds[i, 0] : bounds[i, 1]]`, and the number of each place."""
    cdef Py_ssize_t i, count = owners.shape[0], distinct = 0
    if bounds.shape[0] != count or bounds.shape[1] != 2 or count >= 1 << 30:
        raise ValueError("expected a start and an end for each place")
    for i in range(count):
        if not (0 <= owners[i] < texts.count and 0 <= bounds[i, 0] <= bounds[i, 1] <= texts.views[owners[i]].length):
            raise ValueError("a place is outside its text")
    numbers = np.empty(count, np.intp)
    cdef Py_ssize_t[::1] ids = numbers
    cdef uint32_t size = 2 * count + 1
    cdef Scratch scratch = Scratch()
    cdef uint32_t* slots = <uint32_t*>scratch.zeros(size, sizeof(uint32_t))
    cdef Word* words = <Word*>scratch.take(count, sizeof(Word))
    cdef View view
    with nogil:
        for i in range(count):
            view = texts.views[owners[i]]
            view.data, view.length = <const char*>view.data + bounds[i, 0] * view.width, bounds[i, 1] - bounds[i, 0]
            ids[i] = number_of(view, slots, size, words, distinct)
            distinct += ids[i] == distinct
    return [
        PyUnicode_FromKindAndData(words[i].view.width, words[i].view.data, words[i].view.length)
        for i in range(distinct)
    ], numbers


cdef inline Py_ssize_t number_of(
    View view, uint32_t* slots, uint32_t size, Word* words, Py_ssize_t distinct
) noexcept nogil:
    """A slot holds a word's number plus one. A new word gets the number `distinct`."""
    cdef uint64_t state = SEED
    cdef Py_ssize_t i
    for i in range(view.length):
        state = mix(state, read(&view, i))
    cdef Py_ssize_t slot = reduce(mix(state, 0), size)
    while slots[slot]:
        i = slots[slot] - 1
        if words[i].state == state and are_equal(&words[i].view, &view):
            return i
        slot = next_slot(slot, size)
    slots[slot], words[distinct] = distinct + 1, Word(view, state)
    return distinct


cdef inline bint are_equal(const View* one, const View* other) noexcept nogil:
    cdef Py_ssize_t i
    if one.length != other.length:
        return False
    for i in range(one.length):
        if read(one, i) != read(other, i):
            return False
    return True
