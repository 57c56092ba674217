/* The inner loops of the encoder, whose layers are all 64 wide. */
#pragma once

#include "vectors.h"

/* `weights` has a layer for each input. */
KERNEL void multiply(const float *input, int count, const float *weights, float *out) {
    Floats sums[LAYER / WIDTH] = {0};
    for (int i = 0; i < count; i++) EACH(j, LAYER) sums[j] += input[i] * AT(weights + i * LAYER, j);
    EACH(j, LAYER) AT(out, j) = sums[j];
}

/* `weights` has a row of `blocks` layers for each input. Many inputs are 0, and their rows are passed over. */
KERNEL void multiply_sparse(const float *input, const float *weights, int blocks, float *out) {
    int active[LAYER], actives = 0;
    for (int i = 0; i < LAYER; i++) {
        uint32_t bits;
        memcpy(&bits, input + i, sizeof bits);
        active[actives] = i;
        actives += bits != 0;
    }
    for (int block = 0; block < blocks; block++) {
        Floats sums[LAYER / WIDTH] = {0};
        for (int i = 0; i < actives; i++) {
            const float *row = weights + ((size_t)active[i] * blocks + block) * LAYER;
            EACH(j, LAYER) sums[j] += input[active[i]] * AT(row, j);
        }
        EACH(j, LAYER) AT(out + block * LAYER, j) = sums[j];
    }
}

/* The sum of some layers in a row, each lane times its tap. */
KERNEL void filter_layers(const float *layers, const float *taps, int count, float *out) {
    Floats sums[LAYER / WIDTH] = {0};
    for (int i = 0; i < count; i++) EACH(j, LAYER) sums[j] += AT(layers + i * LAYER, j) * AT(taps + i * LAYER, j);
    EACH(j, LAYER) AT(out, j) = sums[j];
}

/* scores += vector @ weights, whose rows are padded to whole blocks. */
KERNEL void add_label_scores(const float *vector, const float *weights, int padded, int labels, float *scores) {
    for (int start = 0; start < labels; start += LABEL_BLOCK) {
        float sums[LABEL_BLOCK];
        score_block(vector, weights + start, padded, sums);
        for (int j = 0; j < LABEL_BLOCK && start + j < labels; j++) scores[start + j] += sums[j];
    }
}

/* The sum of some layers, with what is under 0 made 0. */
KERNEL void activate(const float *const *layers, int count, float *out) {
    Floats sums[LAYER / WIDTH] = {0};
    for (int i = 0; i < count; i++) EACH(j, LAYER) sums[j] += AT(layers[i], j);
    EACH(j, LAYER) AT(out, j) = larger((Floats){0}, sums[j]);
}
