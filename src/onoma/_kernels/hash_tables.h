/* Searching the hash tables that hash_tables.py lays out. Where SSE2 is there, several slots are compared at
   once, since the length of a probe is hard to foresee. */
#pragma once

#include "vectors.h"

#define PROBE_LIMIT 1024 /* LONGEST_PROBE in text.pxd */
#define WINDOW 8

static inline uint32_t home(uint32_t hash, uint32_t size) { return (uint32_t)((uint64_t)hash * size >> 32); }

#if defined(__SSE2__) && defined(__GNUC__)
#include <emmintrin.h>
#define HAS_WINDOWS 1

static inline __m128i load(const uint32_t *numbers) { return _mm_loadu_si128((const __m128i *)numbers); }

static inline __m128i fingerprints(const uint32_t *slots) {
    return _mm_castps_si128(_mm_shuffle_ps(_mm_castsi128_ps(load(slots)), _mm_castsi128_ps(load(slots + 4)), 0x88));
}

/* A bit for each of four entries that is empty or, shifted right, is what is wanted. */
static inline int stops(__m128i entries, int shift, uint32_t wanted) {
    __m128i found = _mm_cmpeq_epi32(_mm_srli_epi32(entries, shift), _mm_set1_epi32((int)wanted));
    return _mm_movemask_ps(_mm_castsi128_ps(_mm_or_si128(found, _mm_cmpeq_epi32(entries, _mm_setzero_si128()))));
}
#endif

/* An entry is the low half of its key above a code of 16 bits. 0 if there is none. */
static inline uint32_t find_code(const uint32_t *table, uint32_t size, uint32_t key) {
    size_t slot = home(key, size), probes = 0;
#ifdef HAS_WINDOWS
    for (; slot + WINDOW < size && probes < PROBE_LIMIT; slot += WINDOW, probes += WINDOW) {
        int at = stops(load(table + slot), 16, key & 0xFFFF) | stops(load(table + slot + 4), 16, key & 0xFFFF) << 4;
        if (at) return table[slot + __builtin_ctz(at)] & 0xFFFF;
    }
#endif
    for (; probes < PROBE_LIMIT; slot = slot + 1 < size ? slot + 1 : 0, probes++)
        if (table[slot] >> 16 == (key & 0xFFFF) || !table[slot]) return table[slot] & 0xFFFF;
    return 0;
}

/* `codes` may be `keys`. */
static inline void find_codes(const uint32_t *table, uint32_t size, const uint32_t *keys, ptrdiff_t count,
                              uint32_t *codes) {
    enum { LEAD = 24 };
    for (ptrdiff_t i = -LEAD; i < count; i++) {
        if (i + LEAD < count) {
            prefetch(table + home(keys[i + LEAD], size));
            prefetch(table + home(keys[i + LEAD], size) + WINDOW - 1);
        }
        if (i >= 0) codes[i] = find_code(table, size, keys[i]);
    }
}

/* A slot is a feature's fingerprint and its row. 0 if there is none. */
INLINE uint32_t find_row(const uint32_t *slots, uint32_t size, uint64_t key) {
    uint32_t fingerprint = (uint32_t)(key ^ key >> 32) | 1;
    size_t slot = home((uint32_t)(key >> 32), size), probes = 0;
#ifdef HAS_WINDOWS
    for (; slot + WINDOW < size && probes < PROBE_LIMIT; slot += WINDOW, probes += WINDOW) {
        const uint32_t *own = slots + 2 * slot;
        int at = stops(fingerprints(own), 0, fingerprint) | stops(fingerprints(own + 8), 0, fingerprint) << 4;
        if (at) return own[2 * __builtin_ctz(at) + 1];
    }
#endif
    for (; probes < PROBE_LIMIT; slot = slot + 1 < size ? slot + 1 : 0, probes++)
        if (slots[2 * slot] == fingerprint || !slots[2 * slot]) return slots[2 * slot + 1];
    return 0;
}

INLINE void request_slots(const uint32_t *slots, uint32_t size, uint64_t key) {
    const uint32_t *own = slots + 2 * (size_t)home((uint32_t)(key >> 32), size);
    prefetch(own);
    prefetch(own + 2 * WINDOW - 1);
}

KERNEL void find_rows(const uint32_t *slots, uint32_t size, const uint64_t *keys, int count, uint32_t *rows) {
    enum { LEAD = 48 };
    int i = 0;
    for (int j = 0; j < LEAD && j < count; j++) request_slots(slots, size, keys[j]);
    for (; i + LEAD < count; i++) {
        request_slots(slots, size, keys[i + LEAD]);
        rows[i] = find_row(slots, size, keys[i]);
    }
    for (; i < count; i++) rows[i] = find_row(slots, size, keys[i]);
}
