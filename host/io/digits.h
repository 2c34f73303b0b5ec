/// Numbers into text, several times faster than printf and with the same bytes.
#ifndef BK_IO_DIGITS_H
#define BK_IO_DIGITS_H

#include <stddef.h>
#include <stdint.h>

/// Room for what the functions below write. They add no NUL, and return the length.
enum { BK_MOST_DIGITS = 40 };

size_t bk_spell_index(uint32_t value, char *text);

/// As "%.17g" in the C locale, which reads back as the same double. It writes nothing, and returns
/// 0, for a value that is not finite or is 1e17 or more in size.
size_t bk_spell_real(double value, char *text);

#endif
