/* The inner loops of the CRF. A run is a label, the first label that may follow it, and how many may. */
#ifndef ONOMA_CHAIN_VECTORS_H
#define ONOMA_CHAIN_VECTORS_H

#include "vectors.h"

KERNEL void sum_weights(const int32_t *outcomes, const float *values, int width, const uint32_t *rows,
                        int count, float *scores) {
    /* A feature with a weight for every outcome lists them in order, and is added a vector at a time. */
    enum { BLOCK = 128 };
    const float *full[BLOCK];
    for (int start = 0; start < count; start += BLOCK) {
        int fulls = 0, end = count < start + BLOCK ? count : start + BLOCK;
        for (int i = start; i < end; i++) {
            const int32_t *own = outcomes + rows[i];
            const float *weights = values + rows[i];
            int is_full = own[0] == width && width >= WIDTH;
            full[fulls] = weights + 1;
            fulls += is_full;
            for (int j = is_full ? 0 : own[0]; j; j--) scores[own[j]] += weights[j];
        }
        for (int done = 0; done < width && fulls; done += WIDTH) {
            int from = done + WIDTH <= width ? done : width - WIDTH; /* the last vector overlaps */
            union { Floats vector; float lanes[WIDTH]; } sum = {0};
            for (int i = 0; i < fulls; i++) sum.vector += AT(full[i] + from, 0);
            for (int j = done - from; j < WIDTH; j++) scores[from + j] += sum.lanes[j];
        }
    }
}

KERNEL void viterbi_step(const int32_t *runs, int count, int labels, const float *transitions,
                         const float *before, const float *scores, float *__restrict after) {
    for (int j = 0; j < labels; j++) after[j] = -INFINITY;
    for (const int32_t *run = runs; run < runs + 3 * count; transitions += run[2], run += 3) {
        float from = before[run[0]], *next = after + run[1];
        for (int j = 0; j < run[2]; j++) {
            float value = from + transitions[j];
            next[j] = value > next[j] ? value : next[j];
        }
    }
    for (int j = 0; j < labels; j++) after[j] += scores[j];
}

KERNEL void forward_step(const int32_t *runs, int count, int labels, const double *passes,
                         const double *before, double *__restrict after) {
    for (int j = 0; j < labels; j++) after[j] = 0;
    for (const int32_t *run = runs; run < runs + 3 * count; passes += run[2], run += 3) {
        double from = before[run[0]], *next = after + run[1];
        for (int j = 0; j < run[2]; j++) next[j] += from * passes[j];
    }
}

/* Also adds each transition's marginal to `totals` and to `marginals`, unless those are NULL. */
KERNEL void backward_step(const int32_t *runs, int count, int labels, const double *passes,
                          const double *alpha, const double *ahead, double *beta, double *__restrict totals,
                          float *marginals) {
    size_t done = 0;
    for (int j = 0; j < labels; j++) beta[j] = 0;
    for (const int32_t *run = runs; run < runs + 3 * count; done += run[2], run += 3) {
        const double *own = passes + done, *next = ahead + run[1], from = alpha[run[0]];
        double sums[8] = {0};
        int j = 0;
        for (; j + 8 <= run[2]; j += 8)
            for (int k = 0; k < 8; k++) sums[k] += own[j + k] * next[j + k];
        double sum = ((sums[0] + sums[4]) + (sums[1] + sums[5])) + ((sums[2] + sums[6]) + (sums[3] + sums[7]));
        for (; j < run[2]; j++) sum += own[j] * next[j];
        beta[run[0]] += sum;
        if (from * sum < 1e-9) continue; /* most runs, and too little to move a weight */
        if (totals)
            for (j = 0; j < run[2]; j++) totals[done + j] += from * own[j] * next[j];
        if (marginals)
            for (j = 0; j < run[2]; j++) marginals[done + j] += (float)(from * own[j] * next[j]);
    }
}

#endif
