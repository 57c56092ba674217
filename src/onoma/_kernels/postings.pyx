"""Finds the entries of an inverted index that share the rarest keys with each query."""

import numpy as np

from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t

cdef packed struct Tally:
    float score
    int32_t group  # the last one that counted


def best_entries(
    const uint64_t[::1] postings not None, const int64_t[:, ::1] bounds not None,
    const float[::1] handicaps not None, int most, float least_share,
):
    """List pairs of a query and an entry: its `most` best, if they have `least_share` of the best score.

    A row of `bounds` is a query, a group of its keys, the start and end of one key's postings, whose low
    halves are entries, and the key's weight, which is over 0. Of each group, an entry scores its first key.
    """
    cdef Py_ssize_t size = handicaps.shape[0], row, at, found = 0
    cdef Py_ssize_t queries = bounds[bounds.shape[0] - 1, 0] + 1 if bounds.shape[0] else 0
    all_pairs = np.empty((queries * most, 2), np.int32)
    cdef int32_t[:, ::1] pairs = all_pairs
    cdef Tally[::1] tallies = np.zeros(size, [("score", np.float32), ("group", np.int32)])
    cdef int32_t[::1] touched = np.empty(size + 1, np.int32), best = np.empty(most + 1, np.int32)
    cdef float[::1] scores = np.empty(most + 1, np.float32)
    cdef int32_t entry, group = 0, count = 0, kept, place
    cdef float weight, score
    with nogil:
        for row in range(bounds.shape[0]):
            group += row == 0 or bounds[row, 0] != bounds[row - 1, 0] or bounds[row, 1] != bounds[row - 1, 1]
            weight = bounds[row, 4]
            for at in range(bounds[row, 2], bounds[row, 3]):
                entry = <uint32_t>postings[at]
                touched[count] = entry
                count += tallies[entry].score == 0
                tallies[entry].score += weight * (tallies[entry].group != group)
                tallies[entry].group = group
            if row + 1 < bounds.shape[0] and bounds[row + 1, 0] == bounds[row, 0]:
                continue
            kept = 0
            for at in range(count):
                entry = touched[at]
                score, tallies[entry].score = tallies[entry].score, 0
                if kept == most and score <= scores[most - 1]:
                    continue
                score -= handicaps[entry]
                place = kept
                while place and scores[place - 1] < score:
                    scores[place], best[place] = scores[place - 1], best[place - 1]
                    place -= 1
                scores[place], best[place], kept = score, entry, min(kept + 1, most)
            for place in range(kept):
                if place == 0 or scores[place] >= least_share * scores[0]:
                    pairs[found, 0], pairs[found, 1] = bounds[row, 0], best[place]
                    found += 1
            count = 0
    return all_pairs[:found]
