// Crowded steps, in which the pairs grow with the square of the mesh: their limits, and the causes
// that a refusal names. A limit depends on the scene alone, never on a budget or a backend.
#include "detector.h"

#include <stdio.h>

/// A line's width as a share of its length, and a point's as a share of the mesh's size at the
/// other end of the step: enough for rounding to floats.
#define COLLAPSED_WIDTH 0x1p-20

/// A thin face's width as a share of its length.
#define THIN_WIDTH 0x1p-8

/// Each limit is 2^bits, and so many more for each primitive, up to what indices can count.
static const struct {
    uint32_t bits, per_primitive, largest_bits;
    const char *what;
} limits[] = {
    [BK_NEAR_PAIRS] = {31, 1024, 63, "pairs have boxes that overlap"},
    [BK_COLLISIONS] = {24, 64, 27, "pairs meet"},
    [BK_SOLVED_PAIRS] = {25, 128, 63, "pairs meet or nearly do"},
    [BK_COLLAPSED_PAIRS] = {18, 8, 63, "pairs meet or nearly do"},
    [BK_COLLAPSED_PAIRS_FOR_FIRST] = {23, 8, 63, "pairs meet or nearly do"},
    [BK_CONTACTS] = {22, 16, 27, "pairs are in contact"},
    [BK_INTERSECTIONS] = {22, 16, 30, "pairs of triangles intersect"},
    [BK_TANGLES] = {20, 4, 27, "pairs are to be untangled"},
    [BK_VISITS] = {25, 64, 63, "extra steps went to primitives that are equally near"},
    [BK_VISITS_BETWEEN_SOLIDS] = {29, 1024, 63,
                                  "extra steps went to primitives that are equally near"},
};

uint64_t bk_limit_on(const bk_topology *topology, bk_crowd crowd) {
    const uint64_t limit = (UINT64_C(1) << limits[crowd].bits) +
                           (uint64_t)limits[crowd].per_primitive * topology->starts[BK_KINDS];
    return BK_MIN(limit, UINT64_C(1) << limits[crowd].largest_bits);
}

/// The corners of the faces at one end of the step. Rods and loose points don't count: a straight
/// rod and particles at their source are not collapsed.
typedef struct {
    bk_elements mesh;
    const bk_path *paths;
    const uint32_t *states;
    double time;
} pose;

static pose start_of(bk_detector *d) {
    const uint32_t count = d->topology->vertex_count;
    pose p = {bk_elements_of(d->topology),
              bk_download(d->engine, &d->step->paths, count * sizeof(bk_path)),
              bk_download(d->engine, &d->step->states, count * sizeof(uint32_t)), 0};
    if (!p.paths || !p.states) p.mesh.face_count = 0;
    return p;
}

static uint32_t corner_count(const pose *p) {
    return 3 * p->mesh.face_count;
}

/// False unless the corner is free, and its face has three.
static bool find_place(const pose *p, uint32_t corner, bk_vec *place) {
    const bk_primitive *face = p->mesh.faces + corner / 3;
    const uint32_t vertex = face->corner[corner % 3];
    *place = bk_place_at(p->paths + vertex, p->time);
    return p->states[vertex] & BK_IS_FREE && bk_has_three_corners(face);
}

static bool has_thin_faces(const pose *p) {
    uint32_t all = 0, thin = 0;
    for (uint32_t k = 0; k < corner_count(p); k += 3) {
        bk_vec x[3];
        bool is_free = false;
        for (uint32_t c = 0; c < 3; c++) is_free |= find_place(p, k + c, x + c);
        const bk_vec u = bk_vec_sub(x[1], x[0]), v = bk_vec_sub(x[2], x[0]);
        const double length = bk_max(bk_vec_largest(u), bk_vec_largest(v));
        all += is_free;
        thin += is_free && bk_vec_largest(bk_vec_cross(u, v)) <= THIN_WIDTH * length * length;
    }
    return thin > all / 2;
}

static double size_of(pose p) {
    bk_summary all = bk_empty_summary();
    bk_vec x;
    for (uint32_t k = 0; k < corner_count(&p); k++)
        if (find_place(&p, k, &x))
            all = bk_join_summaries(all, bk_summary_of((bk_path){x, x, 0, 0}));
    return bk_vec_largest(bk_vec_sub(all.bounds.high, all.bounds.low));
}

/// By Boyer and Moore's vote. Without a majority, `point` is some corner.
static bool is_mostly_at_point(const pose *p, bk_vec *point) {
    const double other_size = size_of((pose){p->mesh, p->paths, p->states, 1 - p->time});
    // A size that both ends have, as from a stray vertex far away, is no collapse.
    const double width =
        size_of(*p) < other_size * COLLAPSED_WIDTH ? other_size * COLLAPSED_WIDTH : 0;
    uint32_t lead = 0, all = 0, there = 0;
    bk_vec x;
    for (uint32_t k = 0; k < corner_count(p); k++) {
        if (!find_place(p, k, &x)) continue;
        if (lead == 0) *point = x;
        lead = bk_vec_largest(bk_vec_sub(*point, x)) > width ? lead - 1 : lead + 1;
        all++;
    }
    for (uint32_t k = 0; k < corner_count(p); k++)
        there += find_place(p, k, &x) && bk_vec_largest(bk_vec_sub(*point, x)) <= width;
    return there > BK_MAX(all / 2, 1);
}

static bool is_on_line(const pose *p, bk_vec origin) {
    bk_vec x, along = {0, 0, 0};
    for (uint32_t k = 0; k < corner_count(p); k++)
        if (find_place(p, k, &x) && bk_vec_largest(bk_vec_sub(x, origin)) > bk_vec_largest(along))
            along = bk_vec_sub(x, origin);
    const double width = bk_vec_largest(along) * COLLAPSED_WIDTH;
    along = bk_unit_or_zero(along);
    for (uint32_t k = 0; k < corner_count(p); k++)
        if (find_place(p, k, &x) &&
            bk_vec_largest(bk_vec_cross(bk_vec_sub(x, origin), along)) > width)
            return false;
    // Beside a stray vertex far away, any mesh is narrow.
    return width > 0 && has_thin_faces(p);
}

static bool name_collapse(bk_detector *d, char *text, size_t size) {
    pose p = start_of(d);
    for (int end = 0; end < 2; p.time = ++end) {
        bk_vec point = {0, 0, 0};
        const bool is_point = is_mostly_at_point(&p, &point);
        if (!is_point && !is_on_line(&p, point)) continue;
        (void)snprintf(text, size,
                       "the mesh is collapsed to %s (%g, %g, %g)%s; check the positions",
                       is_point ? "the point" : "a line through", point.x, point.y, point.z,
                       end ? " at the end of the step" : "");
        return true;
    }
    return false;
}

bool bk_is_collapsed(bk_detector *d) {
    char unused[1];
    return name_collapse(d, unused, sizeof unused);
}

bool bk_has_thin_faces(bk_detector *d) {
    const pose p = start_of(d);
    return has_thin_faces(&p);
}

static double largest_thickness(bk_detector *d) {
    const bk_path *paths =
        bk_download(d->engine, &d->step->paths, d->topology->vertex_count * sizeof *paths);
    double largest = 0;
    for (uint32_t v = 0; paths && v < d->topology->vertex_count; v++)
        largest = bk_max(largest, paths[v].thickness);
    return largest;
}

static void name_cause(bk_detector *d, bk_crowd crowd, char *text, size_t size) {
    if (name_collapse(d, text, size)) return;
    if (crowd == BK_VISITS || crowd == BK_VISITS_BETWEEN_SOLIDS) {
        (void)snprintf(text, size,
                       "the shapes are concentric, or have very thin triangles; use a coarser mesh "
                       "or tolerance, or a largest distance");
        return;
    }
    const double thickness = d->window.reach > 0 ? largest_thickness(d) : 0,
                 spacing = bk_mean_spacing(d->topology);
    if (thickness > spacing)
        (void)snprintf(text, size,
                       "the thickness or distance of %g is %.3g times the mean edge; lower it",
                       thickness, thickness / spacing);
    else
        (void)snprintf(text, size, "%s; %scheck the positions, weld copies, or take a shorter step",
                       d->trees.has_fans
                           ? "very many triangles share one vertex or edge"
                           : "the mesh is crushed, or many of its pieces meet in one place",
                       thickness > 0 ? "lower the thickness or distance, " : "");
}

bool bk_check_crowd(bk_detector *d, bk_crowd crowd, uint64_t count) {
    const uint64_t limit = bk_limit_on(d->topology, crowd);
    if (count <= limit || !bk_is_ok(d->engine)) return bk_is_ok(d->engine);
    char cause[sizeof(bk_error) / 2];
    name_cause(d, crowd, cause, sizeof cause);
    bk_fail(&d->engine->error, BK_ERROR_INPUT, "over %llu %s, the limit at this size: %s",
            (unsigned long long)limit, limits[crowd].what, cause);
    return false;
}
