/* The inner loops of the fast name model. */
#pragma once

#include "vectors.h"

/* A row has LANES numbers. The last is no weight: it holds the scale of a packed row, and the summed
   squared gradient of a row in training. */
#define LANES 32
#define ROW_BYTES (LANES / 2)
#define HIDDEN LAYER
#define AHEAD 12 /* rows to ask memory for in advance */

KERNEL void sum_rows(const float *table, const uint32_t *rows, int count, int readable, float *out) {
    Floats sum[LANES / WIDTH] = {0};
    for (int i = 0; i < count; i++) {
        if (i + AHEAD < readable)
            for (int j = 0; j < LANES; j += 16) prefetch(table + (size_t)rows[i + AHEAD] * LANES + j);
        const float *row = table + (size_t)rows[i] * LANES;
        EACH(j, LANES) sum[j] += AT(row, j);
    }
    float norm = count ? 1 / sqrtf((float)count) : 0;
    EACH(j, LANES) AT(out, j) = sum[j] * norm;
    out[LANES - 1] = 0;
}

/* AdaGrad with one accumulator a row. */
KERNEL void update_rows(float *table, const uint32_t *rows, int count, int readable, const float *gradient,
                        float norm, float rate, float damping) {
    float step[LANES], squares = 0;
    for (int j = 0; j < LANES; j++) step[j] = gradient[j] * norm;
    for (int j = 0; j < LANES - 1; j++) squares += step[j] * step[j];
    for (int i = 0; i < count; i++) {
        if (i + AHEAD < readable)
            for (int j = 0; j < LANES; j += 16) prefetch(table + (size_t)rows[i + AHEAD] * LANES + j);
        float *row = table + (size_t)rows[i] * LANES;
        float seen = row[LANES - 1] + squares;
        float size = rate / sqrtf(seen + damping);
        EACH(j, LANES) AT(row, j) -= size * AT(step, j);
        row[LANES - 1] = seen;
    }
}

/* Byte j of a packed row holds lane j in its low half and lane j + 16 in its high half, each plus 7.5.
   The last lane picks one of these scales. */
static const uint16_t SCALES[16] = {0, 1, 2, 3, 4, 5, 7, 9, 12, 15, 19, 24, 31, 39, 50, 63};
#define SAFE_ROWS 64 /* whose sum cannot overflow 16 bits */

/* The sum of the rows over the root of their number, in quarters. */
static inline void sum_packed_rows(const uint8_t *table, const uint32_t *rows, int count, int16_t *out) {
    int32_t totals[LANES];
    float norm = 2 / sqrtf((float)count);
    for (int start = 0; start < count; start += SAFE_ROWS) {
        /* Whole bytes are summed modulo 2^16; taking out the high halves leaves the low. */
        union { Shorts vectors[ROW_BYTES / SHORTS]; uint16_t lanes[ROW_BYTES]; } whole = {0}, high = {0};
        int end = count < start + SAFE_ROWS ? count : start + SAFE_ROWS, scales = 0;
        for (int i = start; i < end; i++) {
            const uint8_t *row = table + (size_t)rows[i] * ROW_BYTES;
            uint16_t scale = SCALES[row[ROW_BYTES - 1] >> 4];
            scales += scale;
            for (int j = 0; j < ROW_BYTES / SHORTS; j++) {
                Shorts bytes = widen(row + j * SHORTS);
                whole.vectors[j] += bytes * scale;
                high.vectors[j] += (bytes >> 4) * scale;
            }
        }
        int32_t sums[LANES];
        for (int j = 0; j < ROW_BYTES; j++) {
            sums[j] = 2 * (uint16_t)(whole.lanes[j] - 16 * high.lanes[j]) - 15 * scales;
            sums[j + ROW_BYTES] = 2 * high.lanes[j] - 15 * scales;
        }
        if (start)
            for (int j = 0; j < LANES; j++) sums[j] += totals[j];
        for (int j = 0; j < LANES; j++) totals[j] = sums[j];
    }
    for (int j = 0; j < LANES; j++) {
        int32_t quarters = (int32_t)(totals[j] * norm);
        out[j] = quarters < -32767 ? -32767 : quarters > 32767 ? 32767 : quarters;
    }
}

/* hidden += input @ weights, where the weights of each two lanes alternate. */
static inline void add_product(const int16_t *input, const int16_t *weights, int32_t *hidden) {
    for (int i = 0; i < LANES; i += 2)
        for (int j = 0; j < HIDDEN; j++) {
            const int16_t *pair = weights + i * HIDDEN + 2 * j;
            hidden[j] = (int32_t)((uint32_t)hidden[j] + (uint32_t)(input[i] * pair[0] + input[i + 1] * pair[1]));
        }
}

#if defined(__x86_64__) && defined(__GNUC__)
#include <immintrin.h>
#define AVX2 static inline __attribute__((target("avx2")))
#define LOAD(address) _mm256_loadu_si256((const __m256i *)(address))

/* The last steps of sum_packed_rows, for 16 lanes. */
AVX2 __m256i quarters_avx2(__m256i sums, int scales, float norm) {
    __m256i zero = _mm256_setzero_si256(), centre = _mm256_set1_epi32(15 * scales);
    __m256i halves[2] = {_mm256_unpacklo_epi16(sums, zero), _mm256_unpackhi_epi16(sums, zero)};
    for (int j = 0; j < 2; j++) {
        __m256i totals = _mm256_sub_epi32(_mm256_add_epi32(halves[j], halves[j]), centre);
        halves[j] = _mm256_cvttps_epi32(_mm256_mul_ps(_mm256_cvtepi32_ps(totals), _mm256_set1_ps(norm)));
    }
    return _mm256_packs_epi32(halves[0], halves[1]); /* SAFE_ROWS cannot reach the limits */
}

/* sum_packed_rows for up to SAFE_ROWS. Compilers leave its last steps to scalar code, which doubles its time. */
AVX2 void sum_packed_rows_avx2(const uint8_t *table, const uint32_t *rows, int count, int16_t *out) {
    __m256i whole = _mm256_setzero_si256(), high = whole;
    float norm = 2 / sqrtf((float)count);
    int scales = 0;
    for (int i = 0; i < count; i++) {
        const uint8_t *row = table + (size_t)rows[i] * ROW_BYTES;
        uint16_t scale = SCALES[row[ROW_BYTES - 1] >> 4];
        __m256i bytes = _mm256_cvtepu8_epi16(_mm_loadu_si128((const __m128i *)row));
        whole = _mm256_add_epi16(whole, _mm256_mullo_epi16(bytes, _mm256_set1_epi16(scale)));
        high = _mm256_add_epi16(high, _mm256_mullo_epi16(_mm256_srli_epi16(bytes, 4), _mm256_set1_epi16(scale)));
        scales += scale;
    }
    __m256i low = _mm256_sub_epi16(whole, _mm256_slli_epi16(high, 4));
    _mm256_storeu_si256((__m256i *)out, quarters_avx2(low, scales, norm));
    _mm256_storeu_si256((__m256i *)out + 1, quarters_avx2(high, scales, norm));
}

AVX2 void hidden_layer_avx2(const uint8_t *table, const uint32_t *rows, const int *bounds, int places,
                            const int16_t *weights, int32_t *hidden) {
    __m256i sums[HIDDEN / 8];
    EACH(j, HIDDEN) sums[j] = LOAD(hidden + 8 * j);
    for (int place = 0; place < places; place++) {
        int16_t pooled[LANES];
        int count = bounds[place + 1] - bounds[place];
        if (!count) continue;
        if (count <= SAFE_ROWS)
            sum_packed_rows_avx2(table, rows + bounds[place], count, pooled);
        else
            sum_packed_rows(table, rows + bounds[place], count, pooled);
        _Pragma("GCC unroll 1") for (int i = 0; i < LANES; i += 2) {
            int32_t pair;
            memcpy(&pair, pooled + i, 4);
            const int16_t *row = weights + (place * LANES + i) * HIDDEN;
            EACH(j, HIDDEN)
            sums[j] = _mm256_add_epi32(sums[j], _mm256_madd_epi16(_mm256_set1_epi32(pair), LOAD(row + 16 * j)));
        }
    }
    EACH(j, HIDDEN) _mm256_storeu_si256((__m256i *)hidden + j, sums[j]);
}
#endif

/* Add to `hidden` the product of each place's sum of rows with that place's weights. In 16 bits, all the
   weights stay in the fastest cache. */
static inline void hidden_layer(const uint8_t *table, const uint32_t *rows, const int *bounds, int places,
                                const int16_t *weights, int32_t *hidden, int portable) {
#ifdef AVX2
    if (!portable && __builtin_cpu_supports("avx2")) {
        hidden_layer_avx2(table, rows, bounds, places, weights, hidden);
        return;
    }
#endif
    for (int place = 0; place < places; place++) {
        int16_t pooled[LANES];
        if (bounds[place + 1] == bounds[place]) continue;
        sum_packed_rows(table, rows + bounds[place], bounds[place + 1] - bounds[place], pooled);
        add_product(pooled, weights + place * LANES * HIDDEN, hidden);
    }
}

/* out = softmax(relu(hidden) @ weights + bias), with the classes padded to a multiple of LABEL_BLOCK.
   The bias of the padding is minus infinity. */
KERNEL void softmax_layer(const int32_t *hidden, const float *weights, const float *bias, int classes,
                          float *out) {
    int padded = (classes + LABEL_BLOCK - 1) / LABEL_BLOCK * LABEL_BLOCK;
    float active[HIDDEN];
    for (int i = 0; i < HIDDEN; i++) active[i] = (float)(hidden[i] & ~(hidden[i] >> 31));
    for (int start = 0; start < padded; start += LABEL_BLOCK) {
        score_block(active, weights + start, padded, out + start);
        EACH(j, LABEL_BLOCK) AT(out + start, j) += AT(bias + start, j);
    }
    Floats tops = AT(out, 0);
    for (int j = 1; j < padded / WIDTH; j++) tops = larger(tops, AT(out, j));
    float lanes[WIDTH], total = 0;
    AT(lanes, 0) = tops;
    for (int half = WIDTH / 2; half; half /= 2)
        for (int j = 0; j < half; j++) lanes[j] = lanes[j + half] > lanes[j] ? lanes[j + half] : lanes[j];
    float top = lanes[0];
    for (int start = 0; start < padded; start += LABEL_BLOCK)
        for (int j = 0; j < LABEL_BLOCK; j++) out[start + j] = exp_negative(out[start + j] - top);
    for (int j = 0; j < classes; j++) total += out[j];
    float share = 1 / total;
    for (int j = 0; j < padded / WIDTH; j++) AT(out, j) *= share;
}
