/* The inner loops of the lattice, a token at a time.

   A row holds a token's labels in four parts, each of `part` numbers with padding: the Bs, O and the Ss, the Es,
   the Is. So the first two parts may open a name or a gap, and the middle two may close one.

   A table of transitions starts with those between any of `count` labels of two parts and all of two other parts,
   in strips of STRIP columns. Then come those within a type, a part each: B to I, B to E, I to I, I to E. */
#pragma once

#include "vectors.h"

#define STRIP 16

typedef struct {
    int part, count;
    const int32_t *openers, *closers; /* their places in a row, in the order of their labels */
} Shape;

enum { B_PART, S_PART, E_PART, I_PART };
enum { B_TO_I, B_TO_E, I_TO_I, I_TO_E };

static inline size_t within_types(const Shape *shape) { return (size_t)shape->count * 2 * shape->part; }

KERNEL void viterbi_step(const Shape *shape, const float *transitions, const float *before, const float *scores,
                         float *after) {
    const int part = shape->part, count = shape->count, n = part / WIDTH;
    for (int start = 0; start < 2 * part; start += STRIP) {
        Floats top[STRIP / WIDTH];
        EACH(j, STRIP) top[j] = before[shape->closers[0]] + AT(transitions, j);
        transitions += STRIP;
        for (int i = 1; i < count; i++, transitions += STRIP)
            EACH(j, STRIP) top[j] = larger(top[j], before[shape->closers[i]] + AT(transitions, j));
        EACH(j, STRIP) AT(after + start, j) = top[j] + AT(scores + start, j);
    }
    for (int j = 0; j < n; j++) {
        Floats b = AT(before, B_PART * n + j), i = AT(before, I_PART * n + j);
        Floats to_i = larger(b + AT(transitions, B_TO_I * n + j), i + AT(transitions, I_TO_I * n + j));
        Floats to_e = larger(b + AT(transitions, B_TO_E * n + j), i + AT(transitions, I_TO_E * n + j));
        AT(after, I_PART * n + j) = to_i + AT(scores, I_PART * n + j);
        AT(after, E_PART * n + j) = to_e + AT(scores, E_PART * n + j);
    }
}

/* The exponentials of the scores less the highest, which is returned. None is under e^-180. */
KERNEL float exponentiate(const float *scores, int size, double *__restrict factors) {
    union { Floats vector; float lanes[WIDTH]; } tops = {AT(scores, 0)};
    for (int j = 1; j < size / WIDTH; j++) tops.vector = larger(tops.vector, AT(scores, j));
    float top = tops.lanes[0];
    for (int j = 1; j < WIDTH; j++) top = tops.lanes[j] > top ? tops.lanes[j] : top;
    for (int j = 0; j < size; j++) {
        double root = exp_negative((scores[j] - top) * (1 / 3.f)); /* a cube has more range than a float */
        factors[j] = root * root * root;
    }
    return top;
}

/* out = row[places] @ table */
INLINE void product(const Shape *shape, const int32_t *places, const double *row, const double *table, double *out) {
    for (int start = 0; start < 2 * shape->part; start += STRIP) {
        Doubles sums[STRIP / DOUBLES] = {0};
        for (int i = 0; i < shape->count; i++, table += STRIP)
            EACH_DOUBLE(j, STRIP) sums[j] += row[places[i]] * DOUBLES_AT(table, j);
        EACH_DOUBLE(j, STRIP) DOUBLES_AT(out + start, j) = sums[j];
    }
}

/* Multiply the row by the factors, and scale it to sum to 1. Returns what it summed to. */
KERNEL double weigh(double *row, const double *factors, int size) {
    union { Doubles vector; double lanes[DOUBLES]; } sums = {0};
    double total = 0;
    for (int j = 0; j < size / DOUBLES; j++) sums.vector += DOUBLES_AT(row, j) *= DOUBLES_AT(factors, j);
    for (int j = 0; j < DOUBLES; j++) total += sums.lanes[j];
    for (int j = 0; j < size / DOUBLES; j++) DOUBLES_AT(row, j) *= 1 / total;
    return total;
}

KERNEL void forward_step(const Shape *shape, const double *passes, const double *before, double *after) {
    const int n = shape->part / DOUBLES;
    const Doubles *within = (const Doubles *)(passes + within_types(shape));
    product(shape, shape->closers, before, passes, after);
    for (int j = 0; j < n; j++) {
        Doubles b = DOUBLES_AT(before, B_PART * n + j), i = DOUBLES_AT(before, I_PART * n + j);
        DOUBLES_AT(after, I_PART * n + j) = b * within[B_TO_I * n + j] + i * within[I_TO_I * n + j];
        DOUBLES_AT(after, E_PART * n + j) = b * within[B_TO_E * n + j] + i * within[I_TO_E * n + j];
    }
}

/* `passes` has a line for each opener. `ahead` is left with the next token's beta times its scaled factors. */
KERNEL void backward_step(const Shape *shape, const double *passes, const double *next, const double *factors,
                          double scale, double *ahead, double *beta) {
    const int n = shape->part / DOUBLES;
    const Doubles *within = (const Doubles *)(passes + within_types(shape));
    for (int j = 0; j < 4 * n; j++) DOUBLES_AT(ahead, j) = DOUBLES_AT(next, j) * (DOUBLES_AT(factors, j) * (1 / scale));
    product(shape, shape->openers, ahead, passes, beta + S_PART * shape->part);
    for (int j = 0; j < n; j++) {
        Doubles i = DOUBLES_AT(ahead, I_PART * n + j), e = DOUBLES_AT(ahead, E_PART * n + j);
        DOUBLES_AT(beta, B_PART * n + j) = i * within[B_TO_I * n + j] + e * within[B_TO_E * n + j];
        DOUBLES_AT(beta, I_PART * n + j) = i * within[I_TO_I * n + j] + e * within[I_TO_E * n + j];
    }
}

/* Add the marginal of each transition out of a token to `totals`, which is laid out as `passes` is. */
KERNEL void count_transitions(const Shape *shape, const double *passes, const double *alpha, const double *beta,
                              const double *ahead, double *totals) {
    const int part = shape->part, n = part / DOUBLES;
    for (int i = 0; i < shape->count; i++) {
        double from = alpha[shape->closers[i]];
        if (from * beta[shape->closers[i]] < 1e-9) continue; /* most, and too little to move a weight */
        for (int start = 0; start < 2 * part; start += STRIP) {
            size_t at = (size_t)start * shape->count + i * STRIP;
            EACH_DOUBLE(j, STRIP)
            DOUBLES_AT(totals + at, j) += from * DOUBLES_AT(passes + at, j) * DOUBLES_AT(ahead + start, j);
        }
    }
    passes += within_types(shape), totals += within_types(shape);
    for (int step = B_TO_I; step <= I_TO_E; step++) {
        const double *from = alpha + (step < I_TO_I ? B_PART : I_PART) * part;
        const double *to = ahead + (step == B_TO_I || step == I_TO_I ? I_PART : E_PART) * part;
        for (int j = 0, at = step * n; j < n; j++, at++)
            DOUBLES_AT(totals, at) += DOUBLES_AT(from, j) * DOUBLES_AT(passes, at) * DOUBLES_AT(to, j);
    }
}
