/* Adding features' weights to scores. weights.pyx describes `outcomes` and `values`, which have `size` items. */
#pragma once

#include "vectors.h"

/* Scores that are added to a vector at a time have room for a whole number of vectors. */
static inline int padded(int width) { return (width + WIDTH - 1) / WIDTH * WIDTH; }

/* Add each row's weights to the padded scores that are its target. A row with a weight for every outcome
   lists them in order, and is added a vector at a time. */
KERNEL void add_rows(const int32_t *outcomes, const float *values, size_t size, int width, const uint32_t *rows,
                     float *const *targets, int count) {
    enum { CHUNK = 256, LEAD = 32 };
    int full[CHUNK], sparse[CHUNK], room = padded(width);
    for (int start = 0; start < count; start += CHUNK) {
        /* Rows are first sorted by their kind, without branches, which would be hard to foresee. */
        size_t fulls = 0, sparses = 0;
        for (int i = start; i < count && i < start + CHUNK; i++) {
            size_t row = rows[i];
            int is_full = (outcomes[row] == width) & (row + room < size);
            if (i + LEAD < count) prefetch(outcomes + rows[i + LEAD]);
            prefetch(values + row + 1);
            prefetch(values + row + (is_full ? room : 1));
            full[fulls] = sparse[sparses] = i;
            fulls += is_full;
            sparses += !is_full & (row != 0);
        }
        for (size_t j = 0; j < fulls; j++) {
            const float *weights = values + rows[full[j]] + 1;
            float *scores = targets[full[j]];
            for (int k = 0; k < room / WIDTH; k++) AT(scores, k) += AT(weights, k);
        }
        for (size_t j = 0; j < sparses; j++) {
            const int32_t *own = outcomes + rows[sparse[j]];
            const float *weights = values + rows[sparse[j]];
            float *scores = targets[sparse[j]];
            for (int k = own[0]; k; k--) scores[own[k]] += weights[k];
        }
    }
}

/* `out` is the sum of some padded scores, and has room for the padding. */
KERNEL void sum_scores(float *const *scores, int count, int width, float *out) {
    for (int k = 0; k < padded(width) / WIDTH; k++) {
        Floats sum = AT(scores[0], k);
        for (int i = 1; i < count; i++) sum += AT(scores[i], k);
        AT(out, k) = sum;
    }
}
