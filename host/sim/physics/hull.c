// Quickhull, on a lattice that is coarse enough for exact tests in 64 bits. So coplanar and
// repeated points need no tolerance, and the faces that a point sees always form a disc.
#include "proxies.h"

#include <stdlib.h>
#include <string.h>

#define HALF_LATTICE 0x1p18

typedef struct {
    uint32_t corners[3];
    uint32_t neighbours[3]; ///< Across the side that begins at each corner.
    uint32_t outside;       ///< The first of the points that wait above it.
    bool is_buried;
} facet;

typedef struct {
    int64_t (*lattice)[3];
    uint32_t *next_outside;
    uint32_t *rim_facets; ///< For each point on the horizon, the new facet that begins there.
    BK_LIST(facet) facets;
    BK_LIST(uint32_t) buried;
} quickhull;

void bk_find_spread(const bk_vec *points, uint32_t count, uint32_t *spread) {
    spread[0] = spread[1] = spread[2] = 0;
    for (int k = 1; k < 3; k++) {
        const bk_vec line = bk_vec_unit(bk_vec_sub(points[spread[1]], points[0]));
        double most = 0;
        for (uint32_t p = 0; p < count; p++) {
            const double square =
                bk_vec_square(bk_vec_across(bk_vec_sub(points[p], points[0]), line));
            if (square > most) spread[k] = p;
            most = bk_max(most, square);
        }
    }
}

/// In proportion to a point's height above a facet.
static int64_t height_of(const quickhull *b, const uint32_t *corners, uint32_t point) {
    const int64_t *o = b->lattice[corners[0]], *u = b->lattice[corners[1]],
                  *v = b->lattice[corners[2]];
    int64_t volume = 0;
    for (int x = 0; x < 3; x++) {
        const int y = (x + 1) % 3, z = (x + 2) % 3;
        volume += ((u[y] - o[y]) * (v[z] - o[z]) - (u[z] - o[z]) * (v[y] - o[y])) *
                  (b->lattice[point][x] - o[x]);
    }
    return volume;
}

/// Lets a point wait above one of the facets from `first` on, unless it is inside.
static void assign(quickhull *b, uint32_t point, size_t first) {
    for (facet *f = b->facets.items + first; f < b->facets.items + b->facets.count; f++) {
        if (height_of(b, f->corners, point) <= 0) continue;
        b->next_outside[point] = f->outside;
        f->outside = point;
        return;
    }
}

static bool bury(quickhull *b, uint32_t index) {
    b->facets.items[index].is_buried = true;
    return BK_PUSH(&b->buried, index);
}

/// Joins a side of the horizon to the apex.
static bool add_facet(quickhull *b, uint32_t from, uint32_t to, uint32_t apex, uint32_t beyond) {
    const uint32_t index = (uint32_t)b->facets.count;
    const facet fresh = {{from, to, apex}, {beyond}, BK_NONE, false};
    if (!BK_PUSH(&b->facets, fresh)) return false;
    b->rim_facets[from] = index;
    facet *kept = &b->facets.items[beyond];
    for (int c = 0; c < 3; c++)
        if (kept->corners[c] == to) kept->neighbours[c] = index;
    return true;
}

/// Replaces the facets that `apex` sees, of which `seen` is one, by a cone.
static bool add_point(quickhull *b, uint32_t apex, uint32_t seen) {
    const size_t first = b->facets.count;
    b->buried.count = 0;
    bool has_room = bury(b, seen);
    for (size_t k = 0; has_room && k < b->buried.count; k++) {
        const facet old = b->facets.items[b->buried.items[k]];
        for (int c = 0; has_room && c < 3; c++) {
            const facet *beyond = &b->facets.items[old.neighbours[c]];
            if (beyond->is_buried) continue;
            has_room = height_of(b, beyond->corners, apex) > 0
                           ? bury(b, old.neighbours[c])
                           : add_facet(b, old.corners[c], old.corners[(c + 1) % 3], apex,
                                       old.neighbours[c]);
        }
    }
    if (!has_room) return false;
    for (size_t f = first; f < b->facets.count; f++) {
        const uint32_t next = b->rim_facets[b->facets.items[f].corners[1]];
        b->facets.items[f].neighbours[1] = next;
        b->facets.items[next].neighbours[2] = (uint32_t)f;
    }
    for (size_t k = 0; k < b->buried.count; k++)
        for (uint32_t p = b->facets.items[b->buried.items[k]].outside, next; p != BK_NONE;
             p = next) {
            next = b->next_outside[p];
            assign(b, p, first);
        }
    return true;
}

/// Makes a tetrahedron, as a cone on one of the two faces of a triangle.
static bool begin_hull(quickhull *b, uint32_t count, const uint32_t *spread) {
    uint32_t apex = 0;
    for (uint32_t p = 0; p < count; p++)
        if (llabs(height_of(b, spread, p)) > llabs(height_of(b, spread, apex))) apex = p;
    const bool is_above = height_of(b, spread, apex) > 0;
    const uint32_t base[3] = {spread[0], spread[is_above ? 1 : 2], spread[is_above ? 2 : 1]};
    if (!BK_MAKE_ROOM(&b->facets, 2)) return false;
    b->facets.items[0] = (facet){{base[0], base[1], base[2]}, {1, 1, 1}, BK_NONE, false};
    b->facets.items[1] = (facet){{base[0], base[2], base[1]}, {0, 0, 0}, BK_NONE, false};
    b->facets.count = 2;
    return add_point(b, apex, 0);
}

/// Adds each facet's highest point.
static bool wrap(quickhull *b, uint32_t count, const uint32_t *spread) {
    if (!begin_hull(b, count, spread)) return false;
    for (uint32_t p = 0; p < count; p++) assign(b, p, 1);
    for (uint32_t index = 0; index < b->facets.count; index++) {
        const facet *f = &b->facets.items[index];
        if (f->is_buried || f->outside == BK_NONE) continue;
        uint32_t apex = f->outside;
        for (uint32_t p = apex; p != BK_NONE; p = b->next_outside[p])
            if (height_of(b, f->corners, p) > height_of(b, f->corners, apex)) apex = p;
        if (!add_point(b, apex, index)) return false;
    }
    return true;
}

static bool is_flat(const bk_vec *points, uint32_t count, const uint32_t *base, double flatness) {
    const bk_vec normal = bk_vec_unit(bk_vec_cross(bk_vec_sub(points[base[1]], points[0]),
                                                   bk_vec_sub(points[base[2]], points[0])));
    for (uint32_t p = 0; p < count; p++)
        if (fabs(bk_vec_dot(bk_vec_sub(points[p], points[0]), normal)) > flatness) return false;
    return true;
}

bool bk_hull_of(const bk_vec *points, uint32_t count, double flatness, bk_arena *arena,
                bk_hull_mesh *hull) {
    *hull = (bk_hull_mesh){NULL, 0};
    uint32_t base[3];
    bk_find_spread(points, count, base);
    const double spacing = bk_vec_distance(points[base[1]], points[0]) / HALF_LATTICE;
    if (is_flat(points, count, base, bk_max(flatness, 16 * spacing))) return true;
    quickhull b = {.lattice = NULL};
    BK_TAKE(arena, b.lattice, count);
    BK_TAKE(arena, b.next_outside, count);
    BK_TAKE(arena, b.rim_facets, count);
    if (arena->has_failed) return false;
    for (uint32_t p = 0; p < count; p++) {
        const bk_vec place = bk_vec_scale(bk_vec_sub(points[p], points[0]), 1 / spacing);
        memcpy(b.lattice[p],
               (const int64_t[]){llround(place.x), llround(place.y), llround(place.z)},
               sizeof *b.lattice);
    }
    const bool is_done = wrap(&b, count, base) && BK_TAKE(arena, hull->triangles, b.facets.count);
    for (size_t f = 0; is_done && f < b.facets.count; f++)
        if (!b.facets.items[f].is_buried)
            memcpy(hull->triangles[hull->count++], b.facets.items[f].corners,
                   sizeof *hull->triangles);
    free(b.facets.items);
    free(b.buried.items);
    return is_done;
}
