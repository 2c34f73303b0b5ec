/// UTF-8 and UTF-16. Not every system has iconv.
#ifndef BK_IO_UNICODE_H
#define BK_IO_UNICODE_H

#include "text.h"

// These cut one character from the text. At its end, or where it is damaged, they return false and
// cut nothing.

bool bk_utf8_take(bk_span *text, uint32_t *character);
bool bk_utf16_take(bk_span *text, bool is_big_endian, uint32_t *character);

/// Writes up to four bytes, and returns their number.
size_t bk_utf8_put(uint32_t character, char *bytes);

#endif
