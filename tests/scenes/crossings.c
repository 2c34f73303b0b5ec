#include "crossings.h"

#include <criterion/criterion.h>
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>

typedef struct triangle {
    const double *corners[3];
    double low[3], high[3];
} triangle;

double orientation(const double *a, const double *b, const double *c, const double *d) {
    double volume = 0;
    for (int i = 0; i < 3; i++) {
        const int j = (i + 1) % 3, k = (i + 2) % 3;
        volume += (d[i] - a[i]) * ((b[j] - a[j]) * (c[k] - a[k]) - (b[k] - a[k]) * (c[j] - a[j]));
    }
    return volume;
}

double distance_between(const double *a, const double *b) {
    return hypot(hypot(a[0] - b[0], a[1] - b[1]), a[2] - b[2]);
}

static bool pierces(const double *p, const double *q, const triangle *face) {
    const double *a = face->corners[0], *b = face->corners[1], *c = face->corners[2];
    if (p == a || p == b || p == c || q == a || q == b || q == c) return false;
    const double from = orientation(a, b, c, p), to = orientation(a, b, c, q);
    if (from * to > 0 || (from == 0 && to == 0)) return false;
    const double side = orientation(p, q, a, b);
    return side * orientation(p, q, b, c) >= 0 && side * orientation(p, q, c, a) >= 0;
}

static bool cross(const triangle *a, const triangle *b) {
    for (int axis = 0; axis < 3; axis++)
        if (a->low[axis] > b->high[axis] || b->low[axis] > a->high[axis]) return false;
    for (int i = 0; i < 3; i++)
        if (pierces(a->corners[i], a->corners[(i + 1) % 3], b) ||
            pierces(b->corners[i], b->corners[(i + 1) % 3], a))
            return true;
    return false;
}

static int by_low_x(const void *left, const void *right) {
    const triangle *a = left, *b = right;
    return (a->low[0] > b->low[0]) - (a->low[0] < b->low[0]);
}

size_t count_crossings(const bk_generated_step *step, const double *positions) {
    const size_t count = step->triangle_count;
    triangle *faces = malloc(count * sizeof *faces);
    cr_assert_not_null(faces);
    for (size_t i = 0; i < count; i++) {
        const double **corners = faces[i].corners;
        for (int k = 0; k < 3; k++) corners[k] = positions + 3 * step->triangles[3 * i + k];
        for (int axis = 0; axis < 3; axis++) {
            faces[i].low[axis] = fmin(corners[0][axis], fmin(corners[1][axis], corners[2][axis]));
            faces[i].high[axis] = fmax(corners[0][axis], fmax(corners[1][axis], corners[2][axis]));
        }
    }
    qsort(faces, count, sizeof *faces, by_low_x);

    size_t crossings = 0;
    for (size_t i = 0; i < count; i++)
        for (size_t j = i + 1; j < count && faces[j].low[0] <= faces[i].high[0]; j++)
            crossings += cross(&faces[i], &faces[j]);
    free(faces);
    return crossings;
}
