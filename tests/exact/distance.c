#include "distance.h"

#include <stdbool.h>

static void visit_integers(integer_polygon *polygon, void (*visit)(mpz_ptr)) {
    for (int axis = 0; axis < 3; axis++) {
        for (int i = 0; i < 4; i++) {
            visit(polygon->corners[i].axes[axis]);
            visit(polygon->crosses[i].axes[axis]);
        }
        visit(polygon->normal.axes[axis]);
        visit(polygon->side.axes[axis]);
    }
    visit(polygon->numerator);
    visit(polygon->denominator);
}

void integer_polygon_init(integer_polygon *polygon) {
    visit_integers(polygon, mpz_init);
}

void integer_polygon_clear(integer_polygon *polygon) {
    visit_integers(polygon, mpz_clear);
}

/// Returns the product's sign.
static int dot(mpz_t product, const integer_vector *a, const integer_vector *b) {
    mpz_set_ui(product, 0);
    for (int axis = 0; axis < 3; axis++) mpz_addmul(product, a->axes[axis], b->axes[axis]);
    return mpz_sgn(product);
}

static void cross(integer_vector *product, const integer_vector *a, const integer_vector *b) {
    for (int axis = 0; axis < 3; axis++) {
        const int next = (axis + 1) % 3;
        const int last = (axis + 2) % 3;
        mpz_mul(product->axes[axis], a->axes[next], b->axes[last]);
        mpz_submul(product->axes[axis], a->axes[last], b->axes[next]);
    }
}

static const integer_vector *corner_after(const integer_polygon *polygon, int corner) {
    return &polygon->corners[(corner + 1) % polygon->count];
}

// The two measures below leave a squared distance in `numerator` and `denominator`.

/// False unless the polygon has an area and the origin lies over it.
static bool measure_interior(integer_polygon *polygon) {
    for (int axis = 0; axis < 3; axis++) {
        mpz_ptr sum = polygon->normal.axes[axis];
        mpz_set_ui(sum, 0);
        for (int i = 0; i < polygon->count; i++) mpz_add(sum, sum, polygon->crosses[i].axes[axis]);
    }
    if (dot(polygon->denominator, &polygon->normal, &polygon->normal) == 0) return false;
    for (int i = 0; i < polygon->count; i++)
        if (dot(polygon->numerator, &polygon->crosses[i], &polygon->normal) < 0) return false;
    dot(polygon->numerator, &polygon->corners[0], &polygon->normal);
    mpz_mul(polygon->numerator, polygon->numerator, polygon->numerator);
    return true;
}

static void measure_side(integer_polygon *polygon, int side) {
    const integer_vector *from = &polygon->corners[side];
    const integer_vector *to = corner_after(polygon, side);
    for (int axis = 0; axis < 3; axis++)
        mpz_sub(polygon->side.axes[axis], to->axes[axis], from->axes[axis]);

    mpz_set_ui(polygon->denominator, 1);
    if (dot(polygon->numerator, from, &polygon->side) >= 0) {
        dot(polygon->numerator, from, from);
    } else if (dot(polygon->numerator, to, &polygon->side) <= 0) {
        dot(polygon->numerator, to, to);
    } else {
        dot(polygon->numerator, &polygon->crosses[side], &polygon->crosses[side]);
        dot(polygon->denominator, &polygon->side, &polygon->side);
    }
}

static int compare_measure(integer_polygon *polygon, const mpq_t squared_bound) {
    mpz_mul(polygon->numerator, polygon->numerator, mpq_denref(squared_bound));
    mpz_submul(polygon->numerator, polygon->denominator, mpq_numref(squared_bound));
    return mpz_sgn(polygon->numerator);
}

int integer_polygon_compare_distance(integer_polygon *polygon, const mpq_t squared_bound) {
    for (int i = 0; i < polygon->count; i++)
        cross(&polygon->crosses[i], &polygon->corners[i], corner_after(polygon, i));
    if (measure_interior(polygon)) return compare_measure(polygon, squared_bound);

    int least = 1;
    for (int side = 0; side < polygon->count && least >= 0; side++) {
        measure_side(polygon, side);
        const int order = compare_measure(polygon, squared_bound);
        if (order < least) least = order;
    }
    return least;
}
