"""Viterbi and scaled forward-backward for a linear chain of BIOES labels."""

cimport cython
from libc.math cimport INFINITY, exp, log
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t
from libc.string cimport memcpy, memset

from onoma._kernels.scratch cimport Scratch
from onoma._kernels.vectors cimport (
    B_PART, E_PART, I_PART, S_PART, STRIP, Shape, backward_step, count_transitions, exponentiate, forward_step,
    padded, viterbi_step, weigh,
)
from onoma._kernels.weights cimport Weights

from functools import lru_cache

import numpy as np

# Past this, a transition is as good as impossible or certain; the limit keeps sums finite and above 0.
cdef double EXTREME = 150


@lru_cache(maxsize=16)
def layout(int types):
    """Number the transitions between the labels of so many types, and place the labels and the transitions.

    Label 0 is O. Then come every type's S, its B, its I and its E, so those that may open a sentence are the first.
    The numbers are part of the model format, and are -1 where one label cannot follow the other.
    """
    count, part, own = 1 + 2 * types, part_size(types), np.arange(types)
    single, begin, inside, end = 1 + own + types * np.arange(4)[:, None]
    closers, openers = np.r_[0, single, end], np.arange(count)
    numbers = np.full((1 + 4 * types, 1 + 4 * types), -1)
    numbers[closers, :count] = np.arange(count**2).reshape(count, count)
    numbers[[begin, begin, inside, inside], [inside, end, inside, end]] = count**2 + 4 * own + np.arange(4)[:, None]
    places = np.r_[S_PART * part + np.r_[0, single], B_PART * part + own, I_PART * part + own, E_PART * part + own]
    within = (2 * count + np.arange(4)) * part + own[:, None]
    forward = np.append(in_strips(openers[:, None], places[openers], count), within)
    backward = np.append(in_strips(openers, places[closers, None] - S_PART * part, count), within)
    return tuple(array.astype(np.int32) for array in (numbers, places, places[closers], forward, backward))


@cython.final
cdef class Lattice:
    """Works on a batch of sentences, given each token's score for each label. One thread may use it at a time.

    Edge features, if there are any, add to the transitions into their token.
    chain_vectors.h describes the rows and tables that the work is done in.
    """

    cdef const int32_t[:, ::1] numbers
    cdef const float[::1] transitions
    cdef const float[:, ::1] states
    cdef Weights edges
    cdef const uint32_t[:, ::1] edge_rows
    cdef const int64_t[::1] lengths
    cdef int types, labels, pairs, row_size, table_size
    cdef Py_ssize_t longest
    cdef bint has_edges
    cdef Scratch scratch
    cdef Shape shape
    cdef const int32_t[::1] places, closer_places  # of labels in a row
    cdef const int32_t[::1] forward_places, backward_places  # of each transition in a table
    cdef float* local  # the transitions into one token, by number
    # Tables.
    cdef float* steps
    cdef double* forward_passes  # the exponentials of the transitions
    cdef double* backward_passes
    cdef double* token_counts
    # A row or a number for each token of a sentence.
    cdef float* scores
    cdef float* best
    cdef double* factors
    cdef double* alpha
    cdef double* beta
    cdef double* scales
    cdef float* tops
    cdef double* ahead

    def __cinit__(self, transitions, states, Weights edges not None, edge_rows, lengths):
        cdef Py_ssize_t sentence, total = 0, shortest = 0, i
        self.transitions, self.states = transitions, states
        self.edges, self.edge_rows, self.lengths, self.scratch = edges, edge_rows, lengths, Scratch()
        self.types, self.labels, self.pairs = self.states.shape[1] // 4, self.states.shape[1], edges.width
        self.has_edges = self.edge_rows.shape[1] > 0
        for sentence in range(self.lengths.shape[0]):
            total += self.lengths[sentence]
            shortest, self.longest = min(shortest, self.lengths[sentence]), max(self.longest, self.lengths[sentence])
        if not self.states.shape[0] == self.edge_rows.shape[0] == total or shortest < 0 or self.longest > total:
            raise ValueError("the rows do not fit the sentences")
        cdef int part = part_size(self.types), count = 1 + 2 * self.types
        if self.labels % 4 != 1 or not self.pairs == self.transitions.shape[0] == count * count + 4 * self.types:
            raise ValueError("the weights do not fit the labels")
        self.numbers, self.places, self.closer_places, self.forward_places, self.backward_places = layout(self.types)
        self.shape = Shape(part, count, &self.places[0], &self.closer_places[0])
        self.row_size, self.table_size = 4 * part, (2 * count + 4) * part
        self.local = <float*>self.scratch.zeros(padded(self.pairs), sizeof(float))
        memcpy(self.local, &self.transitions[0], self.pairs * sizeof(float))
        self.scores = <float*>self.scratch.take(self.longest * self.row_size, sizeof(float))
        for i in range(self.longest * self.row_size):
            self.scores[i] = -INFINITY  # and so it stays in the padding

    cdef inline int closer(self, int number) noexcept nogil:
        """The labels that may end a sentence are O, the Ss and the Es. Those that may open one are the first."""
        return number if number <= self.types else number + 2 * self.types

    cdef int prepare_sums(self) except -1:
        """Make what only forward-backward needs."""
        if not self.ahead:
            self.forward_passes = <double*>self.scratch.zeros(3 * self.table_size, sizeof(double))
            self.backward_passes = self.forward_passes + self.table_size
            self.token_counts = self.backward_passes + self.table_size
            self.factors = <double*>self.scratch.take(3 * self.longest * self.row_size, sizeof(double))
            self.alpha = self.factors + self.longest * self.row_size
            self.beta = self.alpha + self.longest * self.row_size
            self.scales = <double*>self.scratch.take(self.longest, sizeof(double))
            self.tops = <float*>self.scratch.take(self.longest, sizeof(float))
            self.ahead = <double*>self.scratch.take(self.row_size, sizeof(double))
            self.lay_passes()
        return 0

    def decode(self, bint with_confidence):
        """The best labels, and at the last token of each name the probability of that name."""
        cdef int32_t[::1] path = np.empty(self.states.shape[0], np.int32)
        cdef float[::1] confidence = np.zeros(self.states.shape[0] if with_confidence else 0, np.float32)
        cdef Py_ssize_t sentence, start = 0, length
        if not self.best:
            self.steps = <float*>self.scratch.zeros(self.table_size, sizeof(float))
            self.best = <float*>self.scratch.take(self.longest * self.row_size, sizeof(float))
            self.lay_steps()
        if with_confidence:
            self.prepare_sums()
        with nogil:
            for sentence in range(self.lengths.shape[0]):
                length = self.lengths[sentence]
                if length:
                    self.score(start, length)
                    self.viterbi(start, length, &path[start])
                    if with_confidence:
                        self.weigh_names(start, length, &path[start], &confidence[start])
                start += length
        return path.base, confidence.base

    def type_marginals(self):
        """For each token and type, the probability that the token is within a name of that type."""
        cdef float[:, ::1] marginals = np.zeros((self.states.shape[0], self.types), np.float32)
        cdef Py_ssize_t sentence, start = 0, length, t, at
        cdef int label
        self.prepare_sums()
        with nogil:
            for sentence in range(self.lengths.shape[0]):
                length = self.lengths[sentence]
                if length:
                    self.score(start, length)
                    self.forward(start, length)
                    self.backward(start, length, 0, NULL, NULL)
                for t in range(length):
                    for label in range(1, self.labels):
                        at = t * self.row_size + self.places[label]
                        marginals[start + t, (label - 1) % self.types] += flush(self.alpha[at] * self.beta[at])
                start += length
        return marginals.base

    cdef void weigh_names(
        self, Py_ssize_t start, Py_ssize_t length, const int32_t* path, float* confidence
    ) noexcept nogil:
        cdef Py_ssize_t first = 0, t, at
        cdef double inside = 0
        while first < length and not path[first]:
            first += 1
        if first == length:
            return
        self.forward(start, length)
        self.backward(start, length, first, NULL, NULL)
        for t in range(first, length):
            at = t * self.row_size + self.places[path[t]]
            if path[t] < self.shape.count:
                inside = self.alpha[at]
            else:
                inside *= pass_of(self.transitions_at(start + t)[self.numbers[path[t - 1], path[t]]])
                inside *= self.factors[at] / self.scales[t]
            if 0 < path[t] <= self.types or path[t] > 3 * self.types:
                confidence[t] = min(inside * self.beta[at], 1)

    def gradient(
        self, const int32_t[::1] gold not None, const uint8_t[:, ::1] label_sets not None,
        const float[::1] miss_costs not None, float error_cost, const float[::1] hiding_costs not None,
    ):
        """The negative log-likelihood of valid gold labels, and its gradient: by each token's state scores, by
        each token's edge scores, and by the transitions.

        A gold label past the last stands for a row of `label_sets`, whose labels over 0 are right. The likelihood
        is then summed over all the right paths, each of which loses its sentence's hiding cost for each label
        of it that has a 2 there.

        Costs make it a softmax margin: at a token of a name, label 0 gains its miss cost; at any token, every
        wrong label gains `error_cost`.
        """
        cdef Py_ssize_t total = self.states.shape[0], sentence, start = 0, length, t
        cdef float[:, ::1] state_errors = np.zeros((total, self.labels), np.float32)
        cdef float[:, ::1] edge_errors = np.zeros((total if self.has_edges else 0, self.pairs), np.float32)
        cdef double[::1] expected = np.zeros(self.table_size), observed = np.zeros(self.table_size)
        cdef double[::1] transition_errors = np.empty(self.pairs)
        cdef float* own_edges
        cdef float* scores
        cdef double loss = 0
        cdef int label, right, pair
        cdef bint is_partial
        if not gold.shape[0] == miss_costs.shape[0] == total or label_sets.shape[1] != self.labels:
            raise ValueError("the labels do not fit the sentences")
        if hiding_costs.shape[0] != self.lengths.shape[0]:
            raise ValueError("the costs do not fit the sentences")
        for t in range(total):
            if not 0 <= gold[t] < self.labels + label_sets.shape[0]:
                raise ValueError("there is no such label")
        self.prepare_sums()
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
                    loss -= self.observe_paths(
                        start, length, gold, label_sets, hiding_costs[sentence], state_errors, &observed[0], own_edges
                    )
                else:
                    loss -= self.observe_path(start, length, gold, state_errors, &observed[0], own_edges)
                self.score(start, length)
                for t in range(length):
                    right, scores = gold[start + t], self.scores + t * self.row_size
                    if right < self.labels:
                        scores[self.places[right]] -= error_cost
                        scores[self.places[0]] += miss_costs[start + t] if right else 0
                    else:
                        for label in range(self.labels):
                            scores[self.places[label]] -= error_cost * (label_sets[right - self.labels, label] > 0)
                self.forward(start, length)
                self.backward(start, length, 0, &expected[0], own_edges)
                self.add_marginals(length, 1, &state_errors[start, 0])
                loss += self.log_sum(length) + error_cost * length
                start += length
            for pair in range(self.pairs):
                transition_errors[pair] = expected[self.forward_places[pair]] - observed[self.forward_places[pair]]
        return loss, state_errors.base, edge_errors.base, transition_errors.base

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
            if 0 <= pair < self.pairs:
                observed[self.forward_places[pair]] += 1
                total += self.transitions_at(start + t)[pair]
                if edge_errors:
                    edge_errors[t * self.pairs + pair] = -1
        return total

    cdef double observe_paths(
        self, Py_ssize_t start, Py_ssize_t length, const int32_t[::1] gold, const uint8_t[:, ::1] label_sets,
        float hiding_cost, float[:, ::1] state_errors, double* observed, float* edge_errors,
    ) noexcept nogil:
        """Likewise for all the right paths, each by its probability among them."""
        cdef Py_ssize_t t
        cdef int label, right
        self.score(start, length)
        for t in range(length):
            right = gold[start + t]
            for label in range(self.labels):
                if label != right and (right < self.labels or not label_sets[right - self.labels, label]):
                    self.scores[t * self.row_size + self.places[label]] = -INFINITY
                elif right >= self.labels and label_sets[right - self.labels, label] > 1:
                    self.scores[t * self.row_size + self.places[label]] -= hiding_cost
        self.forward(start, length)
        self.backward(start, length, 0, observed, edge_errors)
        self.add_marginals(length, -1, &state_errors[start, 0])
        for t in range(length * self.pairs if edge_errors else 0):
            edge_errors[t] = -edge_errors[t]
        return self.log_sum(length)

    cdef void score(self, Py_ssize_t start, Py_ssize_t length) noexcept nogil:
        cdef Py_ssize_t t
        cdef int label
        for t in range(length):
            for label in range(self.labels):
                self.scores[t * self.row_size + self.places[label]] = self.states[start + t, label]

    cdef inline const float* transitions_at(self, Py_ssize_t token) noexcept nogil:
        cdef Py_ssize_t template
        if self.has_edges:
            memcpy(self.local, &self.transitions[0], self.pairs * sizeof(float))
            for template in range(self.edge_rows.shape[1]):
                self.edges.add(&self.edge_rows[token, template], &self.local, 1)
        return self.local

    cdef void lay_steps(self) noexcept nogil:
        cdef int pair
        for pair in range(self.pairs):
            self.steps[self.forward_places[pair]] = self.local[pair]

    cdef void lay_passes(self) noexcept nogil:
        cdef double own
        cdef int pair
        for pair in range(self.pairs):
            own = pass_of(self.local[pair])
            self.forward_passes[self.forward_places[pair]] = self.backward_passes[self.backward_places[pair]] = own

    cdef void viterbi(self, Py_ssize_t start, Py_ssize_t length, int32_t* path) noexcept nogil:
        """Which step was best is worked out again on the way back, which is cheaper than noting each one."""
        cdef Py_ssize_t size = self.row_size, t
        cdef float* best
        cdef int place
        for place in range(size):
            self.best[place] = self.scores[place] if place < E_PART * self.shape.part else -INFINITY
        for t in range(1, length):
            if self.has_edges:
                self.transitions_at(start + t)
                self.lay_steps()
            best = &self.best[t * size]
            viterbi_step(&self.shape, self.steps, best - size, &self.scores[t * size], best)
        path[length - 1] = self.best_before(&self.best[(length - 1) * size], NULL, 0)
        for t in range(length - 1, 0, -1):
            path[t - 1] = self.best_before(&self.best[(t - 1) * size], self.transitions_at(start + t), path[t])

    cdef inline int best_before(self, const float* best, const float* transitions, int label) noexcept nogil:
        """The first of the best labels to lead to this one; with no transitions, to end the sentence."""
        cdef int chosen = 0, number, begin, inside
        cdef float top = -INFINITY, value
        if label >= self.shape.count:
            begin = 1 + self.types + (label - 1) % self.types
            inside = begin + self.types
            top = best[self.places[begin]] + transitions[self.numbers[begin, label]]
            return inside if best[self.places[inside]] + transitions[self.numbers[inside, label]] > top else begin
        for number in range(self.shape.count):
            value = best[self.shape.closers[number]]
            if transitions:
                value += transitions[self.numbers[self.closer(number), label]]
            if value > top:
                top, chosen = value, number
        return self.closer(chosen)

    cdef void forward(self, Py_ssize_t start, Py_ssize_t length) noexcept nogil:
        """Fill `alpha`, each row scaled to sum to 1."""
        cdef Py_ssize_t size = self.row_size, part = self.shape.part, t
        cdef double* last = &self.factors[(length - 1) * size]
        cdef int label
        for t in range(length):
            self.tops[t] = exponentiate(&self.scores[t * size], <int>size, &self.factors[t * size])
        memset(last + B_PART * part, 0, part * sizeof(double))
        memset(last + I_PART * part, 0, part * sizeof(double))
        memset(self.alpha, 0, size * sizeof(double))
        for label in range(self.shape.count):
            self.alpha[self.places[label]] = 1
        for t in range(length):
            if t and self.has_edges:
                self.transitions_at(start + t)
                self.lay_passes()
            if t:
                forward_step(&self.shape, self.forward_passes, &self.alpha[(t - 1) * size], &self.alpha[t * size])
            self.scales[t] = weigh(&self.alpha[t * size], &self.factors[t * size], <int>size)

    cdef double log_sum(self, Py_ssize_t length) noexcept nogil:
        """Of all paths, after `forward`."""
        cdef double total = 0
        cdef Py_ssize_t t
        for t in range(length):
            total += self.tops[t] + log(self.scales[t])
        return total

    cdef void backward(
        self, Py_ssize_t start, Py_ssize_t length, Py_ssize_t first, double* totals, float* by_token
    ) noexcept nogil:
        """Fill `beta` back to `first`, scaled so that alpha times beta is a marginal.

        The transitions' marginals are added to the table `totals` and to `by_token`, unless those are NULL.
        """
        cdef Py_ssize_t size = self.row_size, t, i
        cdef double* alpha
        cdef double* beta
        cdef const double* factors
        for i in range((length - 1) * size, length * size):
            self.beta[i] = 1
        for t in range(length - 1, first, -1):
            if self.has_edges:
                self.transitions_at(start + t)
                self.lay_passes()
            alpha, beta, factors = &self.alpha[(t - 1) * size], &self.beta[(t - 1) * size], &self.factors[t * size]
            backward_step(&self.shape, self.backward_passes, beta + size, factors, self.scales[t], self.ahead, beta)
            if totals:
                count_transitions(&self.shape, self.forward_passes, alpha, beta, self.ahead, totals)
            if by_token:
                memset(self.token_counts, 0, self.table_size * sizeof(double))
                count_transitions(&self.shape, self.forward_passes, alpha, beta, self.ahead, self.token_counts)
                for i in range(self.pairs):
                    by_token[t * self.pairs + i] += flush(self.token_counts[self.forward_places[i]])

    cdef void add_marginals(self, Py_ssize_t length, float sign, float* errors) noexcept nogil:
        cdef Py_ssize_t t, at
        cdef int label
        for t in range(length):
            for label in range(self.labels):
                at = t * self.row_size + self.places[label]
                errors[t * self.labels + label] += sign * flush(self.alpha[at] * self.beta[at])


cdef inline int part_size(int types) noexcept:
    return (types // (STRIP // 2) + 1) * (STRIP // 2)


cdef in_strips(line, column, lines):
    return (column // STRIP * lines + line) * STRIP + column % STRIP


cdef inline double pass_of(float transition) noexcept nogil:
    return exp(min(max(transition, -EXTREME), EXTREME))


cdef inline float flush(double value) noexcept nogil:
    """Squares of tiny errors would be subnormal, which is slow."""
    return <float>value if value > 1e-12 else 0
