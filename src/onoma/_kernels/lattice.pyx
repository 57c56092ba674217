"""Viterbi and scaled forward-backward for a linear chain in which only some transitions are allowed."""

cimport cython
from libc.math cimport INFINITY, exp, log
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t
from libc.string cimport memcpy

from onoma._kernels.vectors cimport backward_step, forward_step, viterbi_step
from onoma._kernels.weights cimport Weights

import numpy as np

# Further below the best score than this, a path is as good as impossible; the floor keeps sums above 0.
cdef double FLOOR = -150


@cython.final
cdef class Lattice:
    """Works on a batch of sentences, given each token's score for each label. One thread may use it at a time.

    Transitions are numbered through `runs` of (label, first next label, how many). Label 0 may open and close a
    sentence and follow itself. Edge features, if there are any, add to the transitions into their token.
    """

    cdef const int32_t[:, ::1] runs
    cdef const uint8_t[::1] opens, closes
    cdef const float[::1] transitions
    cdef const float[:, ::1] states
    cdef Weights edges
    cdef const uint32_t[:, ::1] edge_rows
    cdef const int64_t[::1] lengths
    cdef int labels, pairs
    cdef bint has_edges
    cdef int32_t[:, ::1] numbers  # of the transition from one label to another, or -1
    cdef float[:, ::1] scores, best
    cdef float[::1] local
    cdef double[:, ::1] factors, alpha, beta
    cdef double[::1] scales, passes, ahead

    def __cinit__(
        self, runs, numbers, opens, closes, transitions, states, Weights edges not None, edge_rows, lengths,
    ):
        self.runs, self.numbers, self.opens, self.closes = runs, numbers, opens, closes
        self.transitions, self.states, self.edges = transitions, states, edges
        self.edge_rows, self.lengths = edge_rows, lengths
        self.labels, self.pairs, self.has_edges = len(opens), len(transitions), edge_rows.shape[1] > 0
        if (states.shape[1], edges.width, runs[:, 2].sum()) != (self.labels, self.pairs, self.pairs):
            raise ValueError("the weights do not fit the labels")
        if not len(states) == len(edge_rows) == lengths.sum() or lengths.min(initial=0) < 0:
            raise ValueError("the rows do not fit the sentences")
        longest = lengths.max(initial=1)
        self.scores, self.best = np.empty((2, longest, self.labels), np.float32)
        self.factors, self.alpha, self.beta = np.empty((3, longest, self.labels))
        self.scales, self.ahead, self.local = np.empty(longest), np.empty(self.labels), transitions.copy()
        self.passes = np.exp(np.clip(transitions, FLOOR, -FLOOR), dtype=float)

    def decode(self, bint with_confidence):
        """The best labels, and for each the probability of the best path from the last label that opens."""
        cdef int32_t[::1] path = np.empty(self.states.shape[0], np.int32)
        cdef float[::1] confidence = np.zeros(self.states.shape[0] if with_confidence else 0, np.float32)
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
                    self.backward(start, length, NULL, NULL)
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

    def gradient(
        self, const int32_t[::1] gold not None, const uint8_t[:, ::1] label_sets not None,
        const float[::1] miss_costs not None, float error_cost,
    ):
        """The negative log-likelihood of valid gold labels, and its gradient: by each token's state scores, by
        each token's edge scores, and by the transitions.

        A gold label past the last stands for a row of `label_sets`, any of whose labels is right. The likelihood
        is then summed over all the right paths.

        Costs make it a softmax margin: at a token of a name, label 0 gains its miss cost; at any token, every
        wrong label gains `error_cost`.
        """
        cdef Py_ssize_t total = self.states.shape[0], sentence, start = 0, length, t
        cdef float[:, ::1] state_errors = np.zeros((total, self.labels), np.float32)
        cdef float[:, ::1] edge_errors = np.zeros((total if self.has_edges else 0, self.pairs), np.float32)
        cdef double[::1] expected = np.zeros(self.pairs), observed = np.zeros(self.pairs)
        cdef float* own_edges
        cdef double loss = 0
        cdef int label, right
        cdef bint is_partial
        if not gold.shape[0] == miss_costs.shape[0] == total or label_sets.shape[1] != self.labels:
            raise ValueError("the labels do not fit the sentences")
        if not 0 <= np.min(gold, initial=0) <= np.max(gold, initial=0) < self.labels + label_sets.shape[0]:
            raise ValueError("there is no such label")
        with nogil:
            for sentence in range(self.lengths.shape[0]):
                length = self.lengths[sentence]
                if not length:
                    continue
                own_edges = &edge_errors[start, 0] if self.has_edges else NULL
                is_partial = False
                for t in range(length):
                    is_partial |= gold[start + t] >= self.labels
                if is_partial:
                    loss -= self.observe_paths(start, length, gold, label_sets, state_errors, &observed[0], own_edges)
                else:
                    loss -= self.observe_path(start, length, gold, state_errors, &observed[0], own_edges)
                self.score(start, length)
                for t in range(length):
                    right = gold[start + t]
                    if right < self.labels:
                        self.scores[t, right] -= error_cost
                        self.scores[t, 0] += miss_costs[start + t] if right else 0
                    else:
                        for label in range(self.labels):
                            self.scores[t, label] -= error_cost * label_sets[right - self.labels, label]
                loss += self.forward(start, length) + error_cost * length
                self.backward(start, length, &expected[0], own_edges)
                for t in range(length):
                    for label in range(self.labels):
                        state_errors[start + t, label] += flush(self.alpha[t, label] * self.beta[t, label])
                start += length
        return loss, np.asarray(state_errors), np.asarray(edge_errors), np.asarray(expected) - observed

    cdef double observe_path(
        self, Py_ssize_t start, Py_ssize_t length, const int32_t[::1] gold, float[:, ::1] state_errors,
        double* observed, float* edge_errors,
    ) noexcept nogil:
        """Count the right path against the errors, and give its score."""
        cdef double total = 0
        cdef Py_ssize_t t
        cdef int pair
        for t in range(length):
            state_errors[start + t, gold[start + t]] = -1
            total += self.states[start + t, gold[start + t]]
            pair = self.numbers[gold[start + t - 1], gold[start + t]] if t else -1
            if pair >= 0:
                observed[pair] += 1
                total += self.transitions_at(start + t)[pair]
                if edge_errors:
                    edge_errors[t * self.pairs + pair] = -1
        return total

    cdef double observe_paths(
        self, Py_ssize_t start, Py_ssize_t length, const int32_t[::1] gold, const uint8_t[:, ::1] label_sets,
        float[:, ::1] state_errors, double* observed, float* edge_errors,
    ) noexcept nogil:
        """Likewise for all the right paths, each by its probability among them."""
        cdef Py_ssize_t t
        cdef int label, right
        self.score(start, length)
        for t in range(length):
            right = gold[start + t]
            for label in range(self.labels):
                if label != right and (right < self.labels or not label_sets[right - self.labels, label]):
                    self.scores[t, label] = -INFINITY
        cdef double log_sum = self.forward(start, length)
        self.backward(start, length, observed, edge_errors)
        for t in range(length):
            for label in range(self.labels):
                state_errors[start + t, label] = -flush(self.alpha[t, label] * self.beta[t, label])
        for t in range(length * self.pairs if edge_errors else 0):
            edge_errors[t] = -edge_errors[t]
        return log_sum

    cdef void score(self, Py_ssize_t start, Py_ssize_t length) noexcept nogil:
        memcpy(&self.scores[0, 0], &self.states[start, 0], length * self.labels * sizeof(float))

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

    cdef void backward(self, Py_ssize_t start, Py_ssize_t length, double* totals, float* by_token) noexcept nogil:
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
                totals, by_token + t * self.pairs if by_token else NULL,
            )


cdef inline float flush(double value) noexcept nogil:
    """Squares of tiny errors would be subnormal, which is slow."""
    return <float>value if value > 1e-12 else 0
