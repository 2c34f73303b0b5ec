#include "unicode.h"

enum { HIGH_SURROGATES = 0xd800, LOW_SURROGATES = 0xdc00, PAST_SURROGATES = 0xe000 };
enum { FIRST_PAIRED = 0x10000, LAST_CHARACTER = 0x10ffff };

static bool is_surrogate(uint32_t unit) {
    return unit >= HIGH_SURROGATES && unit < PAST_SURROGATES;
}

static size_t utf8_length(uint32_t character) {
    return 1 + (character >= 0x80) + (character >= 0x800) + (character >= FIRST_PAIRED);
}

bool bk_utf8_take(bk_span *text, uint32_t *character) {
    if (bk_span_is_empty(*text)) return false;
    const unsigned char *bytes = (const unsigned char *)text->begin;
    size_t ones = 0;
    while (*bytes & 0x80 >> ones) ones++;
    const size_t length = ones ? ones : 1;
    if (ones == 1 || length > bk_span_length(*text)) return false;
    *character = *bytes & 0x7fu >> ones;
    for (size_t i = 1; i < length; i++) {
        if (bytes[i] >> 6 != 2) return false;
        *character = *character << 6 | (bytes[i] & 0x3f);
    }
    if (utf8_length(*character) != length || is_surrogate(*character) ||
        *character > LAST_CHARACTER)
        return false;
    text->begin += length;
    return true;
}

static uint32_t unit_at(const char *bytes, bool is_big_endian) {
    return (uint32_t)(unsigned char)bytes[!is_big_endian] << 8 |
           (unsigned char)bytes[is_big_endian];
}

bool bk_utf16_take(bk_span *text, bool is_big_endian, uint32_t *character) {
    if (bk_span_length(*text) < 2) return false;
    *character = unit_at(text->begin, is_big_endian);
    if (is_surrogate(*character)) {
        if (*character >= LOW_SURROGATES || bk_span_length(*text) < 4) return false;
        const uint32_t low = unit_at(text->begin + 2, is_big_endian);
        if (low < LOW_SURROGATES || low >= PAST_SURROGATES) return false;
        *character = FIRST_PAIRED + ((*character - HIGH_SURROGATES) << 10 | (low - LOW_SURROGATES));
        text->begin += 2;
    }
    text->begin += 2;
    return true;
}

size_t bk_utf8_put(uint32_t character, char *bytes) {
    static const unsigned char leads[] = {0, 0, 0xc0, 0xe0, 0xf0};
    const size_t length = utf8_length(character);
    for (size_t i = length - 1; i > 0; i--, character >>= 6)
        bytes[i] = (char)(0x80 | (character & 0x3f));
    bytes[0] = (char)(leads[length] | character);
    return length;
}
