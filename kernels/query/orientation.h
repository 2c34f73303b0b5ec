// Exact signs of volumes and areas: a floating-point filter, then integers that are long enough for
// any coordinates, from denormals to BK_LARGEST_COORDINATE.
#ifndef BK_KERNELS_QUERY_ORIENTATION_H
#define BK_KERNELS_QUERY_ORIENTATION_H

#include "../scene/points.h"

#ifdef __OPENCL_VERSION__
typedef long bk_digit_sum;
#else
typedef int64_t bk_digit_sum;
#endif

/// For functions with many callers, which would take a device's compiler minutes if inlined.
#define BK_OUTLINED BK_FUNCTION __attribute__((noinline))

/// Shewchuk (1997) bounds a volume's rounding by 7.0001 * 2^-53 of its permanent. Underflow in an
/// inner product loses 2^-1075, which a last factor below 2^334 magnifies.
#define BK_VOLUME_ROUNDING 0x1p-50
#define BK_VOLUME_UNDERFLOW 0x1p-730

typedef struct {
    double value, error;
} bk_estimate;

/// (b - a) x (c - a), with the sizes of its terms.
typedef struct {
    bk_vec normal, sizes;
} bk_plane_estimate;

BK_INLINE bk_plane_estimate bk_plane_through(bk_vec a, bk_vec b, bk_vec c) {
    const bk_vec u = bk_vec_sub(b, a), v = bk_vec_sub(c, a);
    const bk_plane_estimate plane = {bk_vec_cross(u, v),
                                     {fabs(u.y * v.z) + fabs(u.z * v.y),
                                      fabs(u.z * v.x) + fabs(u.x * v.z),
                                      fabs(u.x * v.y) + fabs(u.y * v.x)}};
    return plane;
}

BK_INLINE bk_estimate bk_estimate_volume(bk_plane_estimate plane, bk_vec w) {
    const double permanent = bk_vec_dot(plane.sizes, bk_vec_of(fabs(w.x), fabs(w.y), fabs(w.z)));
    const bk_estimate volume = {bk_vec_dot(plane.normal, w),
                                permanent * BK_VOLUME_ROUNDING + BK_VOLUME_UNDERFLOW};
    return volume;
}

/// 0 where rounding could hide the sign.
BK_INLINE int bk_sign_if_sure(bk_estimate estimate) {
    return (estimate.value > estimate.error) - (estimate.value < -estimate.error);
}

// A column takes 24 terms of 12 products of three digits, which is below 2^63. The largest
// coordinate's digits begin at place 75.
#define BK_DIGIT_BITS 18
#define BK_DIGIT_BASE 262144
#define BK_TERM_COLUMNS 13
#define BK_COLUMNS (3 * 75 + BK_TERM_COLUMNS)

/// A double, as four signed digits from `place` on.
typedef struct {
    int32_t digit[4], place;
} bk_digits;

/// value * BK_DIGIT_BASE^place, in a unit that all exact volumes share. The sign is exact.
typedef struct {
    double value;
    int32_t place;
} bk_magnitude;

BK_INLINE bk_digits bk_digits_of(double x) {
    const uint64_t bits = bk_double_bits(x), biased = bits >> 52 & 0x7ff;
    const uint64_t mantissa = (bits & 0xfffffffffffffUL) | (uint64_t)(biased != 0) << 52;
    const uint32_t exponent = (uint32_t)BK_MAX(biased, 1), shift = exponent % BK_DIGIT_BITS;
    bk_digits number;
    number.place = mantissa ? (int32_t)(exponent / BK_DIGIT_BITS) : -1;
    for (uint32_t k = 0; k < 4; k++) {
        const uint64_t part = k ? mantissa >> (k * BK_DIGIT_BITS - shift) : mantissa << shift;
        number.digit[k] = (int32_t)(part % BK_DIGIT_BASE) * (bits >> 63 ? -1 : 1);
    }
    return number;
}

BK_INLINE void bk_add_product(bk_digit_sum *columns, const bk_digits *x, const bk_digits *y,
                              const bk_digits *z, bk_digit_sum sign) {
    if (x->place < 0 || y->place < 0 || z->place < 0) return;
    columns += x->place + y->place + z->place;
    bk_digit_sum inner[7] = {0, 0, 0, 0, 0, 0, 0};
    for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++) inner[i + j] += sign * x->digit[i] * y->digit[j];
    for (int i = 0; i < 7; i++)
        for (int k = 0; k < 4; k++) columns[i + k] += inner[i] * z->digit[k];
}

/// Carries into digits of either sign, so that the highest one that is not zero has the sum's.
BK_INLINE bk_magnitude bk_sum_of_columns(const bk_digit_sum *columns, int32_t begin, int32_t end) {
    bk_magnitude sum = {0, 0};
    bk_digit_sum carry = 0;
    double value = 0;
    for (int32_t place = begin; place < end; place++) {
        const bk_digit_sum total = columns[place] + carry;
        carry = (total + BK_DIGIT_BASE / 2) >> BK_DIGIT_BITS;
        const bk_digit_sum digit = total - carry * BK_DIGIT_BASE;
        value = value * (1.0 / BK_DIGIT_BASE) + (double)digit;
        if (digit == 0) continue;
        sum.value = value;
        sum.place = place;
    }
    return sum;
}

/// (b - a) x (c - a) . w, where w is d itself if it `is_direction`, else d - a. It is expanded into
/// products of coordinates, since differences would round.
BK_OUTLINED bk_magnitude bk_exact_volume(const bk_vec *a, const bk_vec *b, const bk_vec *c,
                                         const bk_vec *d, bool is_direction) {
    const double x[3][4] = {
        {a->x, b->x, c->x, d->x}, {a->y, b->y, c->y, d->y}, {a->z, b->z, c->z, d->z}};
    bk_digits digits[3][4];
    int32_t begin = 0, end = BK_TERM_COLUMNS;
    for (int axis = 0; axis < 3; axis++) {
        int32_t least = BK_COLUMNS, most = 0;
        for (int p = 0; p < 4; p++) {
            digits[axis][p] = bk_digits_of(x[axis][p]);
            const int32_t place = digits[axis][p].place;
            least = place < 0 ? least : BK_MIN(least, place);
            most = BK_MAX(most, place);
        }
        begin += BK_MIN(least, most);
        end += most;
    }
    bk_digit_sum columns[BK_COLUMNS];
    for (int32_t place = begin; place < end; place++) columns[place] = 0;
    for (int left_out = 0; left_out < (is_direction ? 3 : 4); left_out++)
        for (int term = 0; term < 6; term++) {
            const int is_odd = term / 3, i = term % 3, j = (i + 1 + is_odd) % 3, k = 3 - i - j;
            bk_add_product(columns, &digits[0][i + (i >= left_out)],
                           &digits[1][j + (j >= left_out)], &digits[2][k + (k >= left_out)],
                           (left_out + is_odd) % 2 ? -1 : 1);
        }
    return bk_sum_of_columns(columns, begin, end);
}

BK_INLINE int bk_sign_of(double x) {
    return (x > 0) - (x < 0);
}

/// The side of the plane through a, b and c on which d lies; from 1 they turn counterclockwise.
BK_OUTLINED int bk_side_of_plane(const bk_vec *a, const bk_vec *b, const bk_vec *c,
                                 const bk_vec *d) {
    const int sign =
        bk_sign_if_sure(bk_estimate_volume(bk_plane_through(*a, *b, *c), bk_vec_sub(*d, *a)));
    if (sign) return sign;
    // Shared corners and planes across an axis are by far the commonest zeros.
    if (!bk_differ(*a, *c) || !bk_differ(*a, *d) || !bk_differ(*b, *c) || !bk_differ(*b, *d) ||
        !bk_differ(*c, *d) || (a->x == b->x && a->x == c->x && a->x == d->x) ||
        (a->y == b->y && a->y == c->y && a->y == d->y) ||
        (a->z == b->z && a->z == c->z && a->z == d->z))
        return 0;
    return bk_sign_of(bk_exact_volume(a, b, c, d, false).value);
}

/// The way that a, b and c turn, seen from the direction `view`.
BK_OUTLINED int bk_sense_of_turn(const bk_vec *a, const bk_vec *b, const bk_vec *c,
                                 const bk_vec *view) {
    const int sign = bk_sign_if_sure(bk_estimate_volume(bk_plane_through(*a, *b, *c), *view));
    if (sign || !bk_differ(*a, *b) || !bk_differ(*b, *c) || !bk_differ(*c, *a)) return sign;
    return bk_sign_of(bk_exact_volume(a, b, c, view, true).value);
}

BK_INLINE bk_vec bk_unit_axis(int axis) {
    return bk_vec_of(axis == 0, axis == 1, axis == 2);
}

BK_INLINE int bk_longest_axis(bk_vec v) {
    const double largest = bk_vec_largest(v);
    return fabs(v.x) == largest ? 0 : fabs(v.y) == largest ? 1 : 2;
}

/// Finds a direction from which the points turn counterclockwise; false if they are collinear.
BK_OUTLINED bool bk_find_view(const bk_vec *a, const bk_vec *b, const bk_vec *c, bk_vec *view) {
    const int likely = bk_longest_axis(bk_plane_through(*a, *b, *c).normal);
    for (int k = 0; k < 3; k++) {
        const bk_vec axis = bk_unit_axis((likely + k) % 3);
        const int turn = bk_sense_of_turn(a, b, c, &axis);
        *view = bk_vec_scale(axis, turn);
        if (turn) return true;
    }
    return false;
}

/// Where from p to q a volume changes its sign, to 2^-40: that over the plane through a, b and c,
/// or, if c `is_direction`, that of the turn from a and b.
BK_OUTLINED bk_vec bk_crossing_between(const bk_vec *p, const bk_vec *q, const bk_vec *a,
                                       const bk_vec *b, const bk_vec *c, bool is_direction) {
    double sizes[2], error = 0;
    for (int k = 0; k < 2; k++) {
        const bk_vec end = k ? *q : *p;
        const bk_estimate volume =
            is_direction ? bk_estimate_volume(bk_plane_through(*a, *b, end), *c)
                         : bk_estimate_volume(bk_plane_through(*a, *b, *c), bk_vec_sub(end, *a));
        sizes[k] = fabs(volume.value);
        error += volume.error;
    }
    if (error >= (sizes[0] + sizes[1]) * 0x1p-40) {
        bk_magnitude exact[2];
        for (int k = 0; k < 2; k++)
            exact[k] = is_direction ? bk_exact_volume(a, b, k ? q : p, c, true)
                                    : bk_exact_volume(a, b, c, k ? q : p, false);
        for (int k = 0; k < 2; k++) {
            sizes[k] = fabs(exact[k].value);
            for (int32_t place = exact[k].place; place < exact[1 - k].place; place++)
                sizes[k] *= 1.0 / BK_DIGIT_BASE;
        }
    }
    return bk_vec_step(*p, bk_vec_sub(*q, *p), sizes[0] / (sizes[0] + sizes[1]));
}

#endif
