// Crowded steps, in which the pairs grow with the square of the mesh: their limits, and the causes
// that a refusal names. A limit depends on the scene alone, never on a budget or a backend.
#include "scene.h"

#include <stdio.h>

/// A line's width as a share of its length, and a point's as a share of the mesh's size at the
/// other end of the step: enough for rounding to floats.
#define COLLAPSED_WIDTH 0x1p-20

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
};

uint64_t bk_limit_on(const bk_scene *scene, bk_crowd crowd) {
    const uint64_t limit = (UINT64_C(1) << limits[crowd].bits) +
                           (uint64_t)limits[crowd].per_primitive * scene->starts[BK_KINDS];
    return BK_MIN(limit, UINT64_C(1) << limits[crowd].largest_bits);
}

/// The free vertices at one end of the step.
typedef struct {
    const bk_scene *scene;
    const bk_path *paths;
    const uint32_t *states;
    double time;
} pose;

static bool find_place(const pose *p, uint32_t vertex, bk_vec *place) {
    *place = bk_place_at(p->paths + vertex, p->time);
    return p->states[vertex] & BK_IS_FREE && bk_leader_of(p->scene->leaders, vertex) == vertex;
}

static double size_of(pose p) {
    bk_summary all = bk_empty_summary();
    bk_vec x;
    for (uint32_t v = 0; v < p.scene->vertex_count; v++)
        if (find_place(&p, v, &x))
            all = bk_join_summaries(all, bk_summary_of((bk_path){x, x, 0, 0}));
    return bk_vec_largest(bk_vec_sub(all.bounds.high, all.bounds.low));
}

/// By Boyer and Moore's vote. Without a majority, `point` is some vertex.
static bool is_mostly_at_point(const pose *p, bk_vec *point) {
    const double other_size = size_of((pose){p->scene, p->paths, p->states, 1 - p->time});
    // A size that both ends have, as from a stray vertex far away, is no collapse.
    const double width =
        size_of(*p) < other_size * COLLAPSED_WIDTH ? other_size * COLLAPSED_WIDTH : 0;
    uint32_t lead = 0, all = 0, there = 0;
    bk_vec x;
    for (uint32_t v = 0; v < p->scene->vertex_count; v++) {
        if (!find_place(p, v, &x)) continue;
        if (lead == 0) *point = x;
        lead = bk_vec_largest(bk_vec_sub(*point, x)) > width ? lead - 1 : lead + 1;
        all++;
    }
    for (uint32_t v = 0; v < p->scene->vertex_count; v++)
        there += find_place(p, v, &x) && bk_vec_largest(bk_vec_sub(*point, x)) <= width;
    return there > BK_MAX(all / 2, 1);
}

static bool is_on_line(const pose *p, bk_vec origin) {
    bk_vec x, along = {0, 0, 0};
    for (uint32_t v = 0; v < p->scene->vertex_count; v++)
        if (find_place(p, v, &x) && bk_vec_largest(bk_vec_sub(x, origin)) > bk_vec_largest(along))
            along = bk_vec_sub(x, origin);
    const double width = bk_vec_largest(along) * COLLAPSED_WIDTH;
    along = bk_unit_or_zero(along);
    for (uint32_t v = 0; v < p->scene->vertex_count; v++)
        if (find_place(p, v, &x) &&
            bk_vec_largest(bk_vec_cross(bk_vec_sub(x, origin), along)) > width)
            return false;
    return width > 0;
}

static bool name_collapse(bk_scene *scene, char *text, size_t size) {
    const uint32_t count = scene->vertex_count;
    pose p = {scene, bk_download(scene->engine, &scene->paths, count * sizeof(bk_path)),
              bk_download(scene->engine, &scene->states, count * sizeof(uint32_t)), 0};
    for (int end = 0; p.paths && p.states && end < 2; p.time = ++end) {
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

bool bk_is_collapsed(bk_scene *scene) {
    char unused[1];
    return name_collapse(scene, unused, sizeof unused);
}

double bk_mean_spacing(bk_scene *scene) {
    const double *spacings =
        bk_download(scene->engine, &scene->spacings, scene->vertex_count * sizeof *spacings);
    double sum = 0, count = 0;
    for (uint32_t v = 0; spacings && v < scene->vertex_count; v++) {
        sum += spacings[v];
        count += spacings[v] > 0;
    }
    return count > 0 ? sum / count : INFINITY;
}

static double largest_thickness(bk_scene *scene) {
    const bk_path *paths =
        bk_download(scene->engine, &scene->paths, scene->vertex_count * sizeof *paths);
    double largest = 0;
    for (uint32_t v = 0; paths && v < scene->vertex_count; v++)
        largest = bk_max(largest, paths[v].thickness);
    return largest;
}

static void name_cause(bk_scene *scene, char *text, size_t size) {
    if (name_collapse(scene, text, size)) return;
    const double thickness = scene->window.reach > 0 ? largest_thickness(scene) : 0,
                 spacing = bk_mean_spacing(scene);
    if (thickness > spacing)
        (void)snprintf(text, size,
                       "the thickness or distance of %g is %.3g times the mean edge; lower it",
                       thickness, thickness / spacing);
    else
        (void)snprintf(text, size, "%s; %scheck the positions, weld copies, or take a shorter step",
                       scene->trees.has_fans
                           ? "very many triangles share one vertex or edge"
                           : "the mesh is crushed, or many of its pieces meet in one place",
                       thickness > 0 ? "lower the thickness or distance, " : "");
}

bool bk_check_crowd(bk_scene *scene, bk_crowd crowd, uint64_t count) {
    const uint64_t limit = bk_limit_on(scene, crowd);
    if (count <= limit || !bk_is_ok(scene->engine)) return bk_is_ok(scene->engine);
    char cause[sizeof(bk_error) / 2];
    name_cause(scene, cause, sizeof cause);
    bk_fail(&scene->engine->error, BK_ERROR_INPUT, "over %llu %s, the limit at this size: %s",
            (unsigned long long)limit, limits[crowd].what, cause);
    return false;
}

void bk_check_machine(bk_scene *scene, uint64_t count, size_t size, const char *what) {
    const uint64_t memory = scene->context->cpu.info.memory;
    if (memory && count * size > memory)
        bk_fail(&scene->engine->error, BK_ERROR_MEMORY,
                "the step has too many %s for this machine's memory, at %zu bytes each", what,
                size);
}
