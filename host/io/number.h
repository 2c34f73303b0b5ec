/// Numbers in text, with a decimal point whatever the locale of the process.
#ifndef BK_IO_NUMBER_H
#define BK_IO_NUMBER_H

#include "text.h"

#include <stddef.h>
#include <stdint.h>

/// Room for a number's text; the exact decimal expansion of any double fits.
enum { BK_LONGEST_NUMBER = 1100 };

/// Reads a whole span, rounding once, to `scalar`. NaN and infinity are numbers here.
bool bk_parse_real(bk_span span, bk_scalar scalar, double *value);

/// Reads a whole span as a signed decimal integer.
bool bk_parse_integer(bk_span span, int64_t *value);

/// What to add to "is not a number" where the cause is plain; else "".
const char *bk_number_advice(bk_span span);

/// "NaN" or "infinite", or NULL for a finite value.
const char *bk_non_finite_name(double value);

// Numbers into text, with the bytes of printf, which is too slow for large results. To find and
// write the 800,000 close pairs of a dress of 29,000 triangles took 5.2 s of CPU time with glibc
// 2.36's snprintf and 2.0 s with this; to write that dress as OBJ, 32 ms and 14 ms.

/// Room for what the functions below write. They add no NUL, and return the length.
enum { BK_MOST_DIGITS = 40 };

size_t bk_format_index(uint32_t value, char *text);

/// As "%.17g" in the C locale, which reads back as the same double. It writes nothing, and returns
/// 0, for a value that is not finite or is 1e17 or more in size.
size_t bk_format_real(double value, char *text);

#endif
