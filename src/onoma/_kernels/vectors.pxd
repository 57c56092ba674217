from libc.stdint cimport int16_t, int32_t, uint8_t, uint32_t


cdef extern from "vectors.h" nogil:
    enum:
        LANES
        ROW_BYTES
        HIDDEN
        CLASS_BLOCK
    void prefetch(const void* address)
    void sum_rows(const float* table, const uint32_t* rows, int count, int readable, float* out)
    void update_rows(
        float* table, const uint32_t* rows, int count, int readable, const float* gradient,
        float norm, float rate, float damping,
    )
    void sum_packed_rows(const uint8_t* table, const uint32_t* rows, int count, int16_t* out)
    void add_product(const int16_t* input, const int16_t* weights, int32_t* hidden, bint portable)
    void softmax_layer(const int32_t* hidden, const float* weights, const float* bias, int classes, float* out)
