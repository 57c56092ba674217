from libc.stdint cimport int16_t, int32_t, uint8_t, uint32_t, uint64_t


cdef extern from "vectors.h" nogil:
    void prefetch(const void* address)


cdef extern from "hash_tables.h" nogil:
    uint32_t find_code(const uint32_t* table, uint32_t size, uint32_t key)
    void find_codes(const uint32_t* table, uint32_t size, const uint32_t* keys, Py_ssize_t count, uint32_t* codes)
    uint32_t find_row(const uint32_t* slots, uint32_t size, uint64_t key)
    void find_rows(const uint32_t* slots, uint32_t size, const uint64_t* keys, int count, uint32_t* rows)


cdef extern from "weight_vectors.h" nogil:
    int padded(int width)
    void add_rows(
        const int32_t* outcomes, const float* values, size_t size, int width, const uint32_t* rows, float** targets,
        int count,
    )
    void sum_scores(float** scores, int count, int width, float* out)


cdef extern from "name_vectors.h" nogil:
    enum:
        LANES
        ROW_BYTES
        HIDDEN
        LABEL_BLOCK
    void sum_rows(const float* table, const uint32_t* rows, int count, int readable, float* out)
    void update_rows(
        float* table, const uint32_t* rows, int count, int readable, const float* gradient,
        float norm, float rate, float damping,
    )
    void hidden_layer(
        const uint8_t* table, const uint32_t* rows, const int* bounds, int places, const int16_t* weights,
        int32_t* hidden, bint portable,
    )
    void softmax_layer(const int32_t* hidden, const float* weights, const float* bias, int classes, float* out)


cdef extern from "chain_vectors.h" nogil:
    enum:
        STRIP
        B_PART
        S_PART
        E_PART
        I_PART
    ctypedef struct Shape:
        int part, count
        const int32_t* openers
        const int32_t* closers
    void viterbi_step(
        const Shape* shape, const float* transitions, const float* before, const float* scores, float* after,
    )
    float exponentiate(const float* scores, int size, double* factors)
    double weigh(double* row, const double* factors, int size)
    void forward_step(const Shape* shape, const double* passes, const double* before, double* after)
    void backward_step(
        const Shape* shape, const double* passes, const double* next, const double* factors, double scale,
        double* ahead, double* beta,
    )
    void count_transitions(
        const Shape* shape, const double* passes, const double* alpha, const double* beta, const double* ahead,
        double* totals,
    )
