// Filling and copying buffers. Oclgrind cannot follow OpenCL's own calls for these, and would call
// what they write uninitialised.
#ifndef BK_KERNELS_BASE_WORDS_H
#define BK_KERNELS_BASE_WORDS_H

#include "portable.h"

#define BK_ARGS_fill_words(ARRAY, VALUE) \
    ARRAY(uint32_t, to) \
    ARRAY(const uint32_t, from) \
    VALUE(uint64_t, offset) \
    VALUE(uint32_t, is_copy) \
    VALUE(uint32_t, word)
BK_KERNEL(fill_words) {
    a->to[a->offset + i] = a->is_copy ? a->from[a->offset + i] : a->word;
}

#endif
