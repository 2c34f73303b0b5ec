// A double is m * 2^e, so its first 17 digits are m * 5^k * 2^(e + k), rounded. That product is
// taken exactly, in integers; most numbers need only a few words for it.
#include "number.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

enum { DIGITS = 17, MANTISSA_BITS = 52, FIVES_IN_A_WORD = 13 };
enum { MOST_WORDS = 32 }; // m * 5^340, for the least double, has 843 bits.

#define LOG10_OF_2 0.30102999566398120
#define LEAST_OF_18_DIGITS UINT64_C(100000000000000000)

typedef struct big_number {
    uint32_t words[MOST_WORDS]; ///< The lowest first. Those from `count` on are 0.
    int count;
} big_number;

static void multiply_by_fives(big_number *number, int fives) {
    static const uint32_t powers[FIVES_IN_A_WORD + 1] = {
        1,     5,      25,      125,     625,      3125,      15625,
        78125, 390625, 1953125, 9765625, 48828125, 244140625, 1220703125};
    for (; fives > 0; fives -= FIVES_IN_A_WORD) {
        const uint64_t factor = powers[fives < FIVES_IN_A_WORD ? fives : FIVES_IN_A_WORD];
        uint64_t carry = 0;
        for (int i = 0; i < number->count; i++) {
            carry += number->words[i] * factor;
            number->words[i] = (uint32_t)carry;
            carry >>= 32;
        }
        number->words[number->count++] = (uint32_t)carry;
    }
}

/// The number over 2^shift, which must fit, rounded down.
static uint64_t quotient(const big_number *number, int shift, bool *is_inexact) {
    const int word = shift > 0 ? shift / 32 : 0;
    const uint32_t *words = number->words + word;
    const uint64_t low = (uint64_t)words[1] << 32 | words[0];
    if (shift <= 0) return low << -shift;
    const int bit = shift % 32;
    *is_inexact = words[0] & ((UINT32_C(1) << bit) - 1);
    for (int i = 0; i < word; i++) *is_inexact |= number->words[i] != 0;
    return low >> bit | (uint64_t)words[2] << 32 << (32 - bit);
}

/// For a size above 0 and below 1e17: it is about the result times 10^(`*exponent` - 16).
static uint64_t leading_digits(double size, int *exponent) {
    uint64_t bits;
    memcpy(&bits, &size, sizeof bits);
    const int biased = (int)(bits >> MANTISSA_BITS);
    const uint64_t one = UINT64_C(1) << MANTISSA_BITS;
    const uint64_t mantissa = (bits & (one - 1)) | (biased ? one : 0);
    const int twos = (biased ? biased : 1) - 1023 - MANTISSA_BITS;
    // From the highest bit: this is the decimal exponent, or one less.
    const int highest = twos + 63 - __builtin_clzll(mantissa);
    *exponent = (int)floor(highest * LOG10_OF_2);
    const int tens = DIGITS - 1 - *exponent;
    big_number number = {{(uint32_t)mantissa, (uint32_t)(mantissa >> 32)}, 2};
    multiply_by_fives(&number, tens);
    bool is_inexact = false;
    uint64_t halves = quotient(&number, -(twos + tens + 1), &is_inexact);
    if (halves >= 2 * LEAST_OF_18_DIGITS) {
        is_inexact |= halves % 10 != 0;
        halves /= 10;
        ++*exponent;
    }
    // To the nearest, and at a tie to the even.
    const uint64_t digits = (halves >> 1) + (halves & (is_inexact | halves >> 1) & 1);
    if (digits < LEAST_OF_18_DIGITS) return digits;
    ++*exponent;
    return digits / 10;
}

/// Writes the last `count` digits of the value.
static char *put_digits(char *out, uint32_t value, int count) {
    for (int i = count; i--; value /= 10) out[i] = (char)('0' + value % 10);
    return out + count;
}

size_t bk_format_index(uint32_t value, char *text) {
    int count = 1;
    for (uint32_t rest = value; rest >= 10; rest /= 10) count++;
    return (size_t)(put_digits(text, value, count) - text);
}

size_t bk_format_real(double value, char *text) {
    if (!(fabs(value) < (double)LEAST_OF_18_DIGITS)) return 0;
    char *out = text, digits[2 * DIGITS] = {0};
    if (signbit(value)) *out++ = '-';
    int exponent = 0, count = DIGITS;
    const uint64_t leading = value == 0 ? 0 : leading_digits(fabs(value), &exponent);
    // In parts, whose divisions do not wait for each other.
    const uint32_t high = (uint32_t)(leading / 100000000), low = (uint32_t)(leading % 100000000);
    put_digits(digits, high / 10000, 5);
    put_digits(digits + 5, high, 4);
    put_digits(digits + 9, low / 10000, 4);
    put_digits(digits + 13, low, 4);

    const bool is_scientific = exponent < -4;
    const int whole = is_scientific ? 1 : exponent < 0 ? 0 : exponent + 1;
    while (count > whole && digits[count - 1] == '0') count--;
    memcpy(out, digits, DIGITS); // A fixed size is far quicker, and the excess is overwritten.
    out += whole;
    if (whole == 0) *out++ = '0';
    if (count > whole) *out++ = '.';
    if (whole == 0) out = put_digits(out, 0, -exponent - 1);
    memcpy(out, digits + whole, DIGITS);
    out += count - whole;
    if (is_scientific) {
        *out++ = 'e';
        *out++ = '-';
        out = put_digits(out, (uint32_t)-exponent, exponent <= -100 ? 3 : 2);
    }
    return (size_t)(out - text);
}
