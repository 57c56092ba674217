"""Viterbi and scaled forward-backward for a linear chain in which only some transitions are allowed."""

cimport cython
from libc.math cimport INFINITY, exp, log
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t
from libc.string cimport memcpy, memset

from onoma._kernels.vectors cimport backward_step, forward_step, prefetch, viterbi_step
from onoma._kernels.weights cimport Weights

import numpy as np

# Further below the best score than this, a path is as good as impossible; the floor keeps sums above 0.
cdef double FLOOR = -150


@cython.final
cdef class Lattice:
    """Works on a batch of sentences, given the rows of their tokens' features. One thread may use it at a time.

    Transitions are numbered through `runs` of (label, first next label, how many). Label 0 may open and close a
    sentence and follow itself. Edge features, if there are any, add to the transitions into their token.
    """

    cdef const int32_t[:, ::1] runs
    cdef const uint8_t[::1] opens, closes
    cdef const float[::1] transitions
    cdef Weights states, edges
    cdef const uint32_t[:, ::1] state_rows, edge_rows
    cdef const int64_t[::1] lengths
    cdef const float[:, ::1] sums
    cdef const int32_t[:, ::1] choices
    cdef int labels, pairs, choice_count
    cdef bint has_edges
    cdef int32_t[:, ::1] numbers  # of the transition from one label to another, or -1
    cdef float[:, ::1] scores, best
    cdef float[::1] local
    cdef double[:, ::1] factors, alpha, beta
    cdef double[::1] scales, passes, ahead, expected

    def __cinit__(
        self, runs, numbers, opens, closes, transitions, Weights states not None, Weights edges not None,
        state_rows, edge_rows, lengths,
    ):
        self.runs, self.numbers, self.opens, self.closes = runs, numbers, opens, closes
        self.transitions, self.states, self.edges = transitions, states, edges
        self.state_rows, self.edge_rows, self.lengths = state_rows, edge_rows, lengths
        self.labels, self.pairs, self.has_edges = len(opens), len(transitions), edge_rows.shape[1] > 0
        if (states.width, edges.width, runs[:, 2].sum()) != (self.labels, self.pairs, self.pairs):
            raise ValueError("the weights do not fit the labels")
        if not len(state_rows) == len(edge_rows) == lengths.sum() or lengths.min(initial=0) < 0:
            raise ValueError("the rows do not fit the sentences")
        longest = lengths.max(initial=1)
        self.scores, self.best = np.empty((2, longest, self.labels), np.float32)
        self.factors, self.alpha, self.beta = np.empty((3, longest, self.labels))
        self.scales, self.ahead, self.local = np.empty(longest), np.empty(self.labels), transitions.copy()
        self.passes, self.expected = np.exp(np.clip(transitions, FLOOR, -FLOOR), dtype=float), np.zeros(self.pairs)

    def add_sums(self, sums, choices):
        """Give each token further scores: the rows of `sums` that its row of `choices` lists."""
        if sums.shape[1] != self.labels or len(choices) != self.state_rows.shape[0]:
            raise ValueError("the sums do not fit the labels or the sentences")
        if not 0 <= choices.min(initial=0) <= choices.max(initial=0) < len(sums):
            raise IndexError("there is no such sum")
        self.sums, self.choices, self.choice_count = sums, choices, choices.shape[1]

    def decode(self, bint with_confidence):
        """The best labels, and for each the probability of the best path from the last label that opens."""
        cdef int32_t[::1] path = np.empty(self.state_rows.shape[0], np.int32)
        cdef float[::1] confidence = np.zeros(self.state_rows.shape[0] if with_confidence else 0, np.float32)
        cdef Py_ssize_t sentence, start = 0, length, t
        cdef double inside = 0
        cdef int label
        with nogil:
            for sentence in range(self.lengths.shape[0]):
                length = self.lengths[sentence]
                if length:
                    self.score(start, length)
                    self.viterbi(start, length, &path[start])
                if length and with_confidence:
                    self.forward(start, length)
                    self.backward(start, length, NULL, False)
                    for t in range(length):
                        label = path[start + t]
                        if self.opens[label]:
                            inside = self.alpha[t, label]
                        else:
                            inside *= self.passes_at(start + t)[self.numbers[path[start + t - 1], label]]
                            inside *= self.factors[t, label] / self.scales[t]
                        confidence[start + t] = min(inside * self.beta[t, label], 1)
                start += length
        return np.asarray(path), np.asarray(confidence)

    def gradient(self, const int32_t[::1] gold not None, const float[::1] miss_costs not None, float error_cost):
        """The negative log-likelihood of valid gold labels, and its gradient: by each token's state scores, by
        each token's edge scores, and by the transitions.

        Costs make it a softmax margin: at a token of a name, label 0 gains its miss cost; at any token, every
        wrong label gains `error_cost`.
        """
        cdef Py_ssize_t total = self.state_rows.shape[0], sentence, start = 0, length, t
        cdef float[:, ::1] state_errors = np.empty((total, self.labels), np.float32)
        cdef float[:, ::1] edge_errors = np.zeros((total if self.has_edges else 0, self.pairs), np.float32)
        cdef double[::1] observed = np.zeros(self.pairs)
        cdef double loss = 0
        cdef int label, pair
        if not gold.shape[0] == miss_costs.shape[0] == total:
            raise ValueError("the labels do not fit the sentences")
        if not 0 <= np.min(gold, initial=0) <= np.max(gold, initial=0) < self.labels:
            raise ValueError("there is no such label")
        self.expected[:] = 0
        with nogil:
            for sentence in range(self.lengths.shape[0]):
                length = self.lengths[sentence]
                if not length:
                    continue
                self.score(start, length)
                for t in range(length):
                    self.scores[t, gold[start + t]] -= error_cost
                    self.scores[t, 0] += miss_costs[start + t] if gold[start + t] else 0
                loss += self.forward(start, length)
                self.backward(start, length, &edge_errors[start, 0] if self.has_edges else NULL, True)
                for t in range(length):
                    for label in range(self.labels):
                        state_errors[start + t, label] = flush(self.alpha[t, label] * self.beta[t, label])
                    state_errors[start + t, gold[start + t]] -= 1
                    loss -= self.scores[t, gold[start + t]]
                    pair = self.numbers[gold[start + t - 1], gold[start + t]] if t else -1
                    if pair >= 0:
                        observed[pair] += 1
                        loss -= self.transitions_at(start + t)[pair]
                        if self.has_edges:
                            edge_errors[start + t, pair] -= 1
                start += length
        return loss, np.asarray(state_errors), np.asarray(edge_errors), np.asarray(self.expected) - observed

    cdef void score(self, Py_ssize_t start, Py_ssize_t length) noexcept nogil:
        cdef int count = self.state_rows.shape[1]
        cdef Py_ssize_t t
        cdef const float* own
        cdef float* scores
        cdef int choice, label
        memset(&self.scores[0, 0], 0, length * self.labels * sizeof(float))
        for t in range(length):
            if start + t + 1 < self.state_rows.shape[0]:
                self.states.request(&self.state_rows[start + t + 1, 0], count)
            scores = &self.scores[t, 0]
            for choice in range(self.choice_count):
                prefetch(&self.sums[self.choices[min(start + t + 2, self.choices.shape[0] - 1), choice], 0])
                own = &self.sums[self.choices[start + t, choice], 0]
                for label in range(self.labels):
                    scores[label] += own[label]
            self.states.add_scores(&self.state_rows[start + t, 0], count, scores)

    cdef const float* transitions_at(self, Py_ssize_t token) noexcept nogil:
        if self.has_edges:
            memcpy(&self.local[0], &self.transitions[0], self.pairs * sizeof(float))
            self.edges.add_scores(&self.edge_rows[token, 0], self.edge_rows.shape[1], &self.local[0])
        return &self.local[0]

    cdef const double* passes_at(self, Py_ssize_t token) noexcept nogil:
        """The exponentials of the transitions."""
        cdef int pair
        if self.has_edges:
            self.transitions_at(token)
            for pair in range(self.pairs):
                self.passes[pair] = exp(min(max(self.local[pair], FLOOR), -FLOOR))
        return &self.passes[0]

    cdef void viterbi(self, Py_ssize_t start, Py_ssize_t length, int32_t* path) noexcept nogil:
        """Which step was best is worked out again on the way back, which is cheaper than noting each one."""
        cdef const float* transitions
        cdef Py_ssize_t t
        cdef int label, pair, chosen = 0
        cdef float top = -INFINITY, value
        for label in range(self.labels):
            self.best[0, label] = self.scores[0, label] if self.opens[label] else -INFINITY
        for t in range(1, length):
            viterbi_step(
                &self.runs[0, 0], self.runs.shape[0], self.labels, self.transitions_at(start + t),
                &self.best[t - 1, 0], &self.scores[t, 0], &self.best[t, 0],
            )
        for label in range(self.labels):
            if self.closes[label] and self.best[length - 1, label] > top:
                top, chosen = self.best[length - 1, label], label
        path[length - 1] = chosen
        for t in range(length - 1, 0, -1):
            transitions, top, chosen = self.transitions_at(start + t), -INFINITY, -1
            for label in range(self.labels):
                pair = self.numbers[label, path[t]]
                if pair >= 0:
                    value = self.best[t - 1, label] + transitions[pair]
                    if value > top or chosen < 0:
                        top, chosen = value, label
            path[t - 1] = chosen

    cdef double forward(self, Py_ssize_t start, Py_ssize_t length) noexcept nogil:
        """Fill `alpha`, each row scaled to sum to 1, and give the log of the sum over all paths."""
        cdef double total, log_sum = 0
        cdef Py_ssize_t t
        cdef int label
        cdef float top
        for t in range(length):
            top = self.scores[t, 0]
            for label in range(1, self.labels):
                top = max(top, self.scores[t, label])
            if t:
                forward_step(
                    &self.runs[0, 0], self.runs.shape[0], self.labels, self.passes_at(start + t),
                    &self.alpha[t - 1, 0], &self.alpha[t, 0],
                )
            total = 0
            for label in range(self.labels):
                self.factors[t, label] = exp(max(self.scores[t, label] - top, FLOOR))
                if t == length - 1:
                    self.factors[t, label] *= self.closes[label]
                self.alpha[t, label] = (self.alpha[t, label] if t else self.opens[label]) * self.factors[t, label]
                total += self.alpha[t, label]
            self.scales[t] = total
            log_sum += top + log(total)
            total = 1 / total
            for label in range(self.labels):
                self.alpha[t, label] *= total
        return log_sum

    cdef void backward(self, Py_ssize_t start, Py_ssize_t length, float* by_token, bint counts) noexcept nogil:
        """Fill `beta`, scaled so that alpha times beta is a marginal, and add up the transitions' marginals."""
        cdef double inverse
        cdef Py_ssize_t t
        cdef int label, pair
        for label in range(self.labels):
            self.beta[length - 1, label] = 1
        for t in range(length - 1, 0, -1):
            inverse = 1 / self.scales[t]
            for label in range(self.labels):
                self.ahead[label] = self.beta[t, label] * self.factors[t, label] * inverse
            backward_step(
                &self.runs[0, 0], self.runs.shape[0], self.labels, self.passes_at(start + t),
                &self.alpha[t - 1, 0], &self.ahead[0], &self.beta[t - 1, 0],
                &self.expected[0] if counts else NULL, by_token + t * self.pairs if by_token else NULL,
            )


cdef inline float flush(double value) noexcept nogil:
    """Squares of tiny errors would be subnormal, which is slow."""
    return <float>value if value > 1e-12 else 0
