// Steps of real simulations, against their published collisions. They lie outside the repository.
#include "tests/support/real_scenes.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

LIBRARY_SUITE(real_scenes);

enum { MOST_FALSE_ALARMS = 5 };

/// A pair, in a form that forgets the order of corners, ends and edges.
typedef struct pair_key {
    uint32_t is_edges, vertices[4];
} pair_key;

static void put_in_order(uint32_t *a, uint32_t *b, bool should_swap) {
    const uint32_t held = *a;
    *a = should_swap ? *b : *a;
    *b = should_swap ? held : *b;
}

static pair_key key_of(bool is_edges, const uint32_t vertices[4]) {
    pair_key key = {is_edges, {vertices[0], vertices[1], vertices[2], vertices[3]}};
    uint32_t *v = key.vertices;
    put_in_order(v + 2, v + 3, v[2] > v[3]);
    if (is_edges) {
        put_in_order(v, v + 1, v[0] > v[1]);
        put_in_order(v + 1, v + 3, v[0] > v[2]);
        put_in_order(v, v + 2, v[0] > v[2]);
    } else {
        put_in_order(v + 1, v + 2, v[1] > v[2]);
        put_in_order(v + 2, v + 3, v[2] > v[3]);
    }
    return key;
}

static int compare_keys(const void *a, const void *b) {
    return memcmp(a, b, sizeof(pair_key));
}

static void expect_true_pairs(bk_context *context, const char *name) {
    FILE *truth = fopen(real_scene_path(name, "truth.csv"), "r");
    cr_assert(truth);
    const test_mesh *mesh = read_real_scene(name);
    bk_scene *scene = open_scene(context, mesh);
    const outcome found = detect_in(scene, mesh, 0);
    const outcome earliest = detect_in(scene, mesh, BK_DETECT_EARLIEST);
    cr_expect_eq(found.counts[BK_COUNT_CAPPED], 0, "%s", name);
    expect_earliest_of(&earliest, &found);
    expect_described(&found);

    pair_key *keys = test_allocate(found.pair_count, sizeof *keys);
    for (size_t row = 0; row < found.pair_count; row++)
        keys[row] = key_of(found.faces[row] == UINT32_MAX, found.vertices + 4 * row);
    qsort(keys, found.pair_count, sizeof *keys, compare_keys);
    size_t repeated = 0, true_pairs = 0, missed = 0;
    for (size_t row = 1; row < found.pair_count; row++)
        repeated += compare_keys(keys + row - 1, keys + row) == 0;

    char line[128];
    cr_assert(fgets(line, sizeof line, truth), "the header is missing");
    for (; fgets(line, sizeof line, truth); true_pairs++) {
        uint32_t vertices[4];
        char *comma = line + strlen("ee");
        for (int c = 0; c < 4; c++) vertices[c] = (uint32_t)strtoul(comma + 1, &comma, 10);
        const pair_key key = key_of(line[0] == 'e', vertices);
        missed += !bsearch(&key, keys, found.pair_count, sizeof key, compare_keys);
    }
    (void)fclose(truth);
    cr_expect_eq(missed, 0, "%s: %zu of %zu pairs are missed", name, missed, true_pairs);
    cr_expect_eq(repeated, 0, "%s: %zu pairs come twice", name, repeated);
    cr_expect_leq(found.pair_count, true_pairs + MOST_FALSE_ALARMS,
                  "%s: %zu pairs for %zu true ones", name, found.pair_count, true_pairs);
}

BACKEND_TEST(real_scenes, every_true_pair_is_found_once) {
    expect_true_pairs(context, "cloth-funnel");
    expect_true_pairs(context, "armadillo-rollers");
    expect_true_pairs(context, "cloth-ball");
}

/// Later rounds add contacts that a caller never sees, so this asks it of the vertices whose whole
/// neighbourhood is calm: those in a cell of a coarse grid that no pair's vertex is in or next to.
static void expect_calm_parts_unchanged(bk_context *context, const test_mesh *mesh,
                                        const outcome *resolved) {
    enum { CELLS = 24, SIDE = CELLS + 3 };
    vector low = mesh->end[0], high = low;
    for (const vector *p = mesh->end; p < mesh->end + mesh->vertex_count; p++) {
        low = xyz(fmin(low.x, p->x), fmin(low.y, p->y), fmin(low.z, p->z));
        high = xyz(fmax(high.x, p->x), fmax(high.y, p->y), fmax(high.z, p->z));
    }
    const double width = fmax(fmax(high.x - low.x, high.y - low.y), high.z - low.z) / CELLS;
    int *cells = test_allocate(mesh->vertex_count, sizeof *cells);
    for (size_t v = 0; v < mesh->vertex_count; v++) {
        const vector p = vector_step(xyz(1, 1, 1), 1 / width, vector_subtract(mesh->end[v], low));
        cells[v] = ((int)p.x * SIDE + (int)p.y) * SIDE + (int)p.z;
    }
    const outcome found = detect(context, mesh);
    bool *is_busy = test_allocate((size_t)SIDE * SIDE * SIDE, sizeof *is_busy);
    for (size_t k = 0; k < 4 * found.pair_count; k++)
        for (int n = 0; n < 27; n++)
            is_busy[cells[found.vertices[k]] + ((n / 9 - 1) * SIDE + n / 3 % 3 - 1) * SIDE + n % 3 -
                    1] = true;
    size_t calm = 0, changed = 0;
    for (size_t v = 0; v < mesh->vertex_count; v++) {
        calm += !is_busy[cells[v]];
        changed += !is_busy[cells[v]] && !same_point(resolved->positions[v], mesh->end[v]);
    }
    cr_expect(calm > 0 && changed == 0, "%zu of %zu vertices far from any contact moved", changed,
              calm);
}

static outcome expect_near(bk_context *context, const char *name, const test_mesh *mesh,
                           double most_deviation, size_t most_moved) {
    const outcome resolved = resolve_certified(context, mesh, 0);
    cr_expect_eq(resolved.counts[BK_COUNT_TOUCHING], 0, "%s", name);
    cr_expect_leq(deviation(mesh, resolved.positions), most_deviation, "%s deviates by %g", name,
                  deviation(mesh, resolved.positions));
    const size_t *counts = resolved.counts;
    cr_expect_leq(counts[BK_COUNT_MOVED], most_moved, "%s: %zu moved", name,
                  counts[BK_COUNT_MOVED]);
    cr_expect_eq(counts[BK_COUNT_RIGID_VERTICES], 0, "%s", name);
    expect_calm_parts_unchanged(context, mesh, &resolved);
    return resolved;
}

/// Holds the result to the bounds both with legs and in one leg. Returns the one with legs.
static outcome expect_resolution(bk_context *context, const char *name, double most_deviation,
                                 size_t most_moved) {
    test_mesh *mesh = read_real_scene(name);
    const outcome resolved = expect_near(context, name, mesh, most_deviation, most_moved);
    cr_expect_eq(resolve_certified(context, mesh, 1).counts[BK_COUNT_TOUCHING], 0, "%s", name);
    mesh->response.flags |= BK_RESOLVE_STRAIGHT;
    const size_t rounds =
        expect_near(context, name, mesh, most_deviation, most_moved).counts[BK_COUNT_ROUNDS];
    cr_expect_leq(rounds, 30, "%s: %zu rounds", name, rounds);
    return resolved;
}

BACKEND_TEST(real_scenes, thick_cloth_is_resolved) {
    expect_resolution(context, "thick-cloth", 0.05, 40);
}

BACKEND_TEST(real_scenes, cloth_funnel_is_resolved) {
    expect_resolution(context, "cloth-funnel", 0.001, 150);
}

BACKEND_TEST(real_scenes, armadillo_rollers_is_resolved) {
    const outcome resolved = expect_resolution(context, "armadillo-rollers", 0.17, 5500);
    cr_expect_leq(deviation(read_real_scene("armadillo-rollers"), resolved.positions), 0.002);
    cr_expect_leq(resolved.qualities[BK_QUALITY_LARGEST_STRETCH], 1.2);
}

Test(real_scenes, friction_does_not_hold_a_snag_in_the_armadillo_on_cpu) {
    if (UNDER_SANITIZER) cr_skip_test("it takes too long under a sanitizer");
    bk_context *context = open_backend(BK_BACKEND_CPU);
    unsigned snags = 0;
    for (int k = 0; k < 6; k++) {
        test_mesh *mesh = read_real_scene("armadillo-rollers");
        mesh->response =
            (bk_resolve_options){.thickness = (k - k % 2) * 1e-4, .friction = k % 2 ? 0.6 : 0.3};
        snags += resolve_certified(context, mesh, 0).qualities[BK_QUALITY_LARGEST_STRETCH] > 1.2;
    }
    // A fold can also hook on without any friction, though seldom.
    cr_expect_leq(snags, 1, "%u of 6 steps end overstretched", snags);
}

/// Prescribes every connected piece but the largest, and returns their number.
static size_t prescribe_small_pieces(test_mesh *mesh) {
    uint32_t *piece = test_allocate(mesh->vertex_count, sizeof *piece);
    for (uint32_t v = 0; v < mesh->vertex_count; v++) piece[v] = v;
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (size_t k = 0; k < 3 * mesh->triangle_count; k++) {
            const uint32_t own = mesh->triangles[k],
                           next = mesh->triangles[k - k % 3 + (k + 1) % 3];
            if (piece[own] <= piece[next]) continue;
            piece[own] = piece[next];
            has_changed = true;
        }
    }
    size_t *sizes = test_allocate(mesh->vertex_count, sizeof *sizes), largest = 0, count = 0;
    for (size_t v = 0; v < mesh->vertex_count; v++)
        if (++sizes[piece[v]] > sizes[largest]) largest = piece[v];
    for (size_t v = 0; v < mesh->vertex_count; v++) {
        mesh->is_prescribed[v] = piece[v] != largest;
        count += piece[v] == v && v != largest;
    }
    return count;
}

Test(real_scenes, pinned_rollers_do_not_pinch_the_armadillo_on_cpu) {
    test_mesh *mesh = read_real_scene("armadillo-rollers");
    cr_assert_eq(prescribe_small_pieces(mesh), 6);
    const outcome resolved = resolve_certified(open_backend(BK_BACKEND_CPU), mesh, 0);
    cr_expect_eq(resolved.status, BK_OK, "%zu are pinched", resolved.counts[BK_COUNT_PINCHED]);
    cr_expect_leq(deviation(mesh, resolved.positions), 0.35, "it deviates by %g",
                  deviation(mesh, resolved.positions));
}

Test(real_scenes, cloth_ball_is_resolved_on_cpu) {
    if (UNDER_SANITIZER) cr_skip_test("it takes too long under a sanitizer");
    expect_resolution(open_context((bk_context_options){.backend = BK_BACKEND_CPU}), "cloth-ball",
                      0.15, 15000);
}

Test(real_scenes, are_resolved_with_thickness_and_friction_on_cpu) {
    bk_context *context = open_backend(BK_BACKEND_CPU);
    expect_resolved_with_thickness(context, "thick-cloth");
    expect_resolved_with_thickness(context, "cloth-funnel");
    expect_resolved_with_thickness(context, "armadillo-rollers");
}
