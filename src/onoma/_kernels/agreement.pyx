"""Letting the tokens of a document that have the same key vote on each other's type."""

from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t

from onoma._kernels.numbering cimport Numbering
from onoma._kernels.scratch cimport Scratch
from onoma._kernels.text cimport mix


cdef inline uint64_t key_of(
    const uint32_t[::1] keys, const int64_t[::1] documents, Py_ssize_t token, bint is_pair
) noexcept nogil:
    cdef uint64_t key = mix(mix(1, documents[token]), keys[token])
    return mix(key, 1ULL << 32 | keys[token + 1]) if is_pair else key


def add_votes(
    float[:, ::1] scores not None, const int32_t[::1] labels not None, const uint32_t[::1] keys not None,
    const int64_t[::1] documents not None, const uint8_t[::1] is_last not None,
    const float[:, ::1] votes not None, float doubt, float strength,
):
    """Add to each type's labels `strength` times its share of `doubt` and the votes that other tokens cast.

    A token votes for the type of its label: by row 0 of `votes` for its word, and by row 1 for the pair that it
    opens. Of the shares for its word and its two pairs, it takes the largest.
    """
    cdef Py_ssize_t total = labels.shape[0], voters = 0, t, number
    cdef int types = (scores.shape[1] - 1) // 4, kind, is_pair, edge
    if not total == scores.shape[0] == keys.shape[0] == documents.shape[0] == is_last.shape[0] == votes.shape[1]:
        raise ValueError("the arrays do not fit the tokens")
    if votes.shape[0] != 2 or types < 1 or (total and not is_last[total - 1]):
        raise ValueError("the arrays do not fit the labels or the sentences")
    for t in range(total):
        voters += (votes[0, t] > 0) + (votes[1, t] > 0)
    cdef Scratch scratch = Scratch()
    cdef Numbering voted = Numbering(scratch, 2 * voters)  # with room to spare, since most keys are not there
    # A row for each key that has votes: those of each type, and then their sum.
    cdef float* ballots = <float*>scratch.zeros(voters * (types + 1), sizeof(float))
    cdef float* row
    cdef float* own = <float*>scratch.zeros(types, sizeof(float))
    cdef float* following = <float*>scratch.zeros(types, sizeof(float))
    cdef float cast, share
    cdef bint gains, next_gains = False
    with nogil:
        voted.clear(2 * voters)
        for t in range(total):
            for is_pair in range(2 - is_last[t] if labels[t] > 0 else 0):
                if votes[is_pair, t] > 0:
                    row = ballots + voted.number(key_of(keys, documents, t, is_pair)) * (types + 1)
                    row[(labels[t] - 1) % types] += votes[is_pair, t]
                    row[types] += votes[is_pair, t]
        for t in range(total):
            own, following, gains, next_gains = following, own, next_gains, False
            for is_pair in range(2 - is_last[t]):
                number = voted.find(key_of(keys, documents, t, is_pair))
                if number < 0:
                    continue
                row = ballots + number * (types + 1)
                cast = votes[is_pair, t] if labels[t] > 0 else 0
                for kind in range(types):
                    share = (row[kind] - cast * (kind == (labels[t] - 1) % types)) / (row[types] - cast + doubt)
                    own[kind] = max(own[kind], share)
                    following[kind] = share * is_pair
                gains, next_gains = True, is_pair
            for kind in range(types if gains else 0):
                for edge in range(4):
                    scores[t, 1 + edge * types + kind] += strength * own[kind]
                own[kind] = 0
