/* What the inner loops are written with. They are in C because Cython has neither vectors nor a way to
   ask for one copy of a function for each instruction set. */
#pragma once

#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) && __GNUC__ >= 12
#define KERNEL static __attribute__((unused, target_clones("default", "arch=x86-64-v3")))
#else
#define KERNEL static inline
#endif

/* Sums stay in registers only if they are declared as vectors. Other compilers get vectors of one. */
#if defined(__GNUC__)
#define WIDTH 8
typedef float Floats __attribute__((vector_size(32), aligned(4), may_alias));
typedef int32_t Mask __attribute__((vector_size(32)));
#define larger(a, b) \
    ({ \
        Floats first = (a), second = (b); \
        Mask wins = second > first; \
        (Floats)(((Mask)second & wins) | ((Mask)first & ~wins)); \
    })
#define DOUBLES 4
typedef double Doubles __attribute__((vector_size(32), aligned(8), may_alias));
#define SHORTS 16
typedef uint16_t Shorts __attribute__((vector_size(32)));
#define widen(b) \
    ((Shorts){(b)[0], (b)[1], (b)[2], (b)[3], (b)[4], (b)[5], (b)[6], (b)[7], \
              (b)[8], (b)[9], (b)[10], (b)[11], (b)[12], (b)[13], (b)[14], (b)[15]})
#define EACH(j, floats) _Pragma("GCC unroll 16") for (int j = 0; j < (floats) / WIDTH; j++)
#define EACH_DOUBLE(j, doubles) _Pragma("GCC unroll 16") for (int j = 0; j < (doubles) / DOUBLES; j++)
#define INLINE static inline __attribute__((always_inline))
#define prefetch(address) __builtin_prefetch(address)
#else
#define WIDTH 1
typedef float Floats;
#define larger(a, b) ((b) > (a) ? (b) : (a))
#define DOUBLES 1
typedef double Doubles;
#define SHORTS 1
typedef uint16_t Shorts;
#define widen(b) ((b)[0])
#define EACH(j, floats) for (int j = 0; j < (floats); j++)
#define EACH_DOUBLE(j, doubles) for (int j = 0; j < (doubles); j++)
#define INLINE static inline
#define prefetch(address) ((void)0)
#endif
#define AT(floats, j) (((Floats *)(floats))[j])
#define DOUBLES_AT(doubles, j) (((Doubles *)(doubles))[j])

enum { LAYER = 64, LABEL_BLOCK = 24 }; /* the inputs of a last layer, and the outputs that are summed together */

/* out = input @ weights for one block of labels. The rows of `weights` are `padded` apart. */
INLINE void score_block(const float *input, const float *weights, int padded, float *out) {
    /* Four sets of sums, so that no addition waits for the one before. */
    Floats a[LABEL_BLOCK / WIDTH] = {0}, b[LABEL_BLOCK / WIDTH] = {0};
    Floats c[LABEL_BLOCK / WIDTH] = {0}, d[LABEL_BLOCK / WIDTH] = {0};
    for (int i = 0; i < LAYER; i += 4) {
        const float *row = weights + (size_t)i * padded;
        EACH(j, LABEL_BLOCK) a[j] += input[i] * AT(row, j);
        EACH(j, LABEL_BLOCK) b[j] += input[i + 1] * AT(row + padded, j);
        EACH(j, LABEL_BLOCK) c[j] += input[i + 2] * AT(row + 2 * padded, j);
        EACH(j, LABEL_BLOCK) d[j] += input[i + 3] * AT(row + 3 * padded, j);
    }
    EACH(j, LABEL_BLOCK) AT(out, j) = (a[j] + b[j]) + (c[j] + d[j]);
}

/* e to the power of x <= 0, to 7 digits and never 0. Unlike expf, it is vectorised. */
INLINE float exp_negative(float x) {
    uint32_t bits;
    memcpy(&bits, &x, 4);
    bits &= 0x7fffffff;
    bits = bits < 0x42700000 ? bits : 0x42700000; /* at most 60, which also tames NaN */
    memcpy(&x, &bits, 4);
    int32_t halvings = (int32_t)(x * 1.44269504f + 0.5f);
    float r = halvings * 0.693147181f - x, power;
    int32_t power_bits = (127 - halvings) << 23;
    memcpy(&power, &power_bits, 4);
    return power * (1 + r * (1 + r * (1 / 2.f + r * (1 / 6.f + r * (1 / 24.f + r * (1 / 120.f + r / 720))))));
}
