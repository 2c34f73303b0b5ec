/// The 32-bit words of formats that are little-endian on every machine.
#ifndef BK_IO_LITTLE_ENDIAN_H
#define BK_IO_LITTLE_ENDIAN_H

#include "output_file.h"

#include <string.h>

static inline uint32_t bk_little_word(const char *bytes) {
    uint32_t word = 0;
    for (int i = 3; i >= 0; i--) word = word << 8 | (unsigned char)bytes[i];
    return word;
}

static inline float bk_little_float(const char *bytes) {
    const uint32_t word = bk_little_word(bytes);
    float value;
    memcpy(&value, &word, sizeof value);
    return value;
}

static inline void bk_write_little_word(bk_output_file *file, uint32_t word) {
    const unsigned char bytes[] = {word & 0xff, word >> 8 & 0xff, word >> 16 & 0xff, word >> 24};
    bk_output_file_write(file, bytes, sizeof bytes);
}

/// Rounds each value to a float.
static inline void bk_write_little_floats(bk_output_file *file, const double *values,
                                          size_t count) {
    for (size_t i = 0; i < count; i++) {
        const float value = (float)values[i];
        uint32_t word;
        memcpy(&word, &value, sizeof word);
        bk_write_little_word(file, word);
    }
}

#endif
