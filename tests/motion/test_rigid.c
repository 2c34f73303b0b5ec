#include "bodies.h"

#include <string.h>

LIBRARY_SUITE(rigid);

static const vector zero = {0, 0, 0};

static const bk_result *sweep(bk_scene *scene, const bk_move *moves, size_t count, double thickness,
                              uint64_t flags) {
    const bk_rigid_options options = {sizeof options, thickness, flags};
    bk_error error;
    cr_assert_eq(bk_detect_rigid(scene, moves, count, &options, &error), BK_OK, "%s",
                 error.message);
    cr_expect_eq(bk_result_count(bk_scene_result(scene), BK_COUNT_CAPPED), 0);
    return bk_scene_result(scene);
}

static bk_move spin(vector at, double degrees) {
    return (bk_move){pose_of(at, zero), pose_of(at, xyz(0, 0, degrees)), {0, 0, degrees}, 0};
}

/// A flat blade along x, and a post on the y axis whose near side is at `from`.
static test_mesh *blade_and_post(double from, double bottom) {
    test_mesh *mesh = mesh_create(16);
    add_object(mesh, mesh_add_triangle(mesh, zero, xyz(1, 0, 0), xyz(0.2, -0.05, 0), zero));
    add_object(mesh, mesh_add_box(mesh, xyz(-0.01, from, bottom), xyz(0.01, from + 0.02, 1)));
    return mesh;
}

static double blade_time(bk_context *context, test_mesh *mesh, vector at, double degrees) {
    const bk_move moves[2] = {spin(at, degrees), spin(at, 0)};
    return bk_result_earliest(sweep(open_scene(context, mesh), moves, 2, 0, 0));
}

static void expect_time(double found, double truth, double slack) {
    cr_expect(found <= truth && found >= truth - slack, "%.17g for %.17g", found, truth);
}

BACKEND_TEST(rigid, a_blade_meets_a_post_that_straight_paths_miss) {
    const double angle = atan2(0.8, 0.01) * 180 / PI;
    test_mesh *mesh = blade_and_post(0.8, -1);
    expect_time(blade_time(context, mesh, zero, 180), angle / 180, 1e-12);
    expect_time(blade_time(context, mesh, zero, 720), angle / 720, 1e-12);
    expect_time(blade_time(context, mesh, xyz(1e6, -1e6, 1e6), 180), angle / 180, 1e-7);
    cr_expect(isinf(blade_time(context, mesh, zero, -180)));
    for (int power = -20; power <= 20; power += 40) {
        test_mesh *scaled = blade_and_post(0.8, -1);
        mesh_transform(scaled, ldexp(1, power), zero);
        cr_expect_eq(blade_time(context, scaled, zero, 180), blade_time(context, mesh, zero, 180));
    }

    for (int v = 0; v < 3; v++) mesh->end[v] = turned(mesh->start[v], xyz(0, 0, 180));
    bk_scene *scene = open_scene(context, mesh);
    cr_assert_eq(
        bk_detect(scene, mesh_view(mesh, mesh->start), mesh_view(mesh, mesh->end), NULL, NULL),
        BK_OK);
    cr_expect(isinf(bk_result_earliest(bk_scene_result(scene))));
}

BACKEND_TEST(rigid, a_near_miss_is_no_collision) {
    cr_expect(isinf(blade_time(context, blade_and_post(1 + 1e-9, -1), zero, 180)));
    cr_expect(isfinite(blade_time(context, blade_and_post(1 - 1e-9, -1), zero, 180)));
    cr_expect(isinf(blade_time(context, blade_and_post(0.8, 1e-9), zero, 180)));

    test_mesh *mesh = mesh_create(16);
    add_object(mesh, mesh_add_box(mesh, xyz(-1, -0.1, 1e-9), xyz(1, 0.1, 1)));
    add_object(mesh, mesh_add_square(mesh, 1, xyz(-2, -2, 0), 4, zero));
    cr_expect(isinf(blade_time(context, mesh, zero, 1000)));
}

Test(rigid, heeds_masks_joints_and_prescribed_vertices) {
    bk_context *context = open_backend(BK_BACKEND_CPU);
    test_mesh *mesh = blade_and_post(0.8, -1);
    bk_move moves[2] = {spin(zero, 0), spin(zero, -180)};
    moves[1].parent = 1;
    bk_scene *scene = open_scene(context, mesh);
    cr_expect_lt(bk_result_earliest(sweep(scene, moves, 2, 0, 0)), 0.5);
    cr_expect(isinf(bk_result_earliest(sweep(scene, moves, 2, 0, BK_RIGID_SKIP_JOINTS))));
    mesh->options.masks = (const uint32_t[]){0, 1};
    cr_expect(isinf(blade_time(context, mesh, zero, 180)));
    mesh->options.masks = NULL;
    mesh_prescribe(mesh, (vertex_range){0, 11});
    cr_expect(isinf(blade_time(context, mesh, zero, 180)));
}

// ---- Random scenes of triangles, against dense sampling ----

enum { OBJECTS = 6, VERTICES = 3 * OBJECTS, SAMPLES = 2000 };

/// Each object turns about a line through its pivot, and slides along it.
typedef struct {
    test_mesh *mesh;
    bk_move moves[OBJECTS];
    vector pivots[OBJECTS], slides[OBJECTS];
} machine;

static machine random_machine(uint64_t seed) {
    random_stream random = random_open(seed, 0);
    machine m = {.mesh = mesh_create(VERTICES)};
    for (int k = 0; k < OBJECTS; k++) {
        vector drawn[7];
        for (int c = 0; c < 7; c++) drawn[c] = random_vector(&random, 30);
        add_object(m.mesh, mesh_add_triangle(m.mesh, drawn[0], drawn[1], drawn[2], zero));
        const vector turn = vector_scale(k % 3 ? 100 : 350, drawn[3]), place = drawn[4];
        m.pivots[k] = drawn[5];
        m.slides[k] = vector_scale(random_fraction(&random, 30), drawn[3]);
        bk_move *move = m.moves + k;
        move->start = pose_of(place, vector_scale(180, drawn[6]));
        move->end = pose_turned(move->start, turn);
        const vector arm = turned(vector_subtract(place, m.pivots[k]), turn);
        vector_store(move->end.position, vector_add(vector_add(m.pivots[k], arm), m.slides[k]));
        vector_store(move->turn, turn);
        move->parent = (size_t)random_integer(&random, 0, k);
    }
    return m;
}

static vector place_at(const machine *m, uint32_t vertex, double time) {
    vector x = m->mesh->start[vertex];
    for (size_t k = vertex / 3 + 1; k-- > 0; k = m->moves[k].parent) {
        x = vector_subtract(posed(m->moves[k].start, x), m->pivots[k]);
        x = turned(x, vector_scale(time, vector_load(m->moves[k].turn)));
        x = vector_step(vector_add(x, m->pivots[k]), time, m->slides[k]);
    }
    return x;
}

static bool has_positive_volume(const vector *x) {
    return vector_dot(vector_cross(vector_subtract(x[1], x[0]), vector_subtract(x[2], x[0])),
                      vector_subtract(x[3], x[0])) > 0;
}

/// The first sample within the thickness, or the first root of the volume at which the pair meets.
static double sampled_time(const machine *m, vector (*samples)[VERTICES], const uint32_t *quad,
                           bool edges, double thickness) {
    bool side = false;
    for (int s = 0; s <= SAMPLES; s++) {
        double high = (double)s / SAMPLES, low = high - 1.0 / SAMPLES;
        vector x[4];
        for (int c = 0; c < 4; c++) x[c] = samples[s][quad[c]];
        if (thickness > 0 && s % 4 == 0 && distance_of_pair(x, edges) <= thickness) return high;
        const bool has_flipped = s > 0 && side != has_positive_volume(x);
        side = has_positive_volume(x);
        if (!has_flipped || distance_of_pair(x, edges) > 0.2) continue;
        for (int halving = 0; halving < 45; halving++) {
            const double middle = (low + high) / 2;
            for (int c = 0; c < 4; c++) x[c] = place_at(m, quad[c], middle);
            *(side == has_positive_volume(x) ? &high : &low) = middle;
        }
        if (distance_of_pair(x, edges) < 1e-11) return high;
    }
    return INFINITY;
}

static double reported_time(const bk_result *result, const uint32_t *quad, bool edges) {
    for (size_t row = 0; row < bk_result_count(result, BK_COUNT_PAIRS); row++)
        if (memcmp(bk_result_vertices(result) + 4 * row, quad, 4 * sizeof *quad) == 0 &&
            edges == (bk_result_faces(result)[row] == UINT32_MAX))
            return bk_result_times(result)[row];
    return INFINITY;
}

static void expect_true_rows(const machine *m, const bk_result *result, double thickness) {
    for (size_t row = 0; row < bk_result_count(result, BK_COUNT_PAIRS); row++) {
        const uint32_t *quad = bk_result_vertices(result) + 4 * row;
        const double *weights = bk_result_weights(result) + 4 * row;
        vector gap = zero, middle = zero;
        for (int c = 0; c < 4; c++) {
            const vector x = place_at(m, quad[c], bk_result_times(result)[row]);
            gap = vector_step(gap, weights[c], x);
            middle = vector_step(middle, fabs(weights[c]) / 2, x);
        }
        const vector normal = vector_load(bk_result_normals(result) + 3 * row);
        cr_expect_leq(vector_length(gap), 1.002 * thickness + 1e-10);
        cr_expect_lt(distance_between(gap, vector_scale(vector_length(gap), normal)),
                     1e-3 * thickness + 1e-10);
        cr_expect_lt(distance_between(middle, vector_load(bk_result_points(result) + 3 * row)),
                     1e-11);
    }
}

static size_t expect_sampled_times(const machine *m, const bk_result *result, double thickness) {
    static const uint32_t sides[3][2] = {{0, 1}, {0, 2}, {1, 2}};
    vector(*samples)[VERTICES] = test_allocate(SAMPLES + 1, sizeof *samples);
    for (int s = 0; s <= SAMPLES; s++)
        for (uint32_t v = 0; v < VERTICES; v++) samples[s][v] = place_at(m, v, (double)s / SAMPLES);
    size_t hits = 0;
    for (uint32_t k = 0; k < 2 * VERTICES * VERTICES; k++) {
        const uint32_t v = k / 2 / VERTICES, w = k / 2 % VERTICES, a = v - v % 3, b = w - w % 3;
        const bool edges = k % 2;
        if (edges ? a >= b : a == b || w != b) continue;
        const uint32_t face[4] = {v, b, b + 1, b + 2};
        const uint32_t ends[4] = {a + sides[v % 3][0], a + sides[v % 3][1], b + sides[w % 3][0],
                                  b + sides[w % 3][1]};
        const double truth = sampled_time(m, samples, edges ? ends : face, edges, thickness);
        const double found = reported_time(result, edges ? ends : face, edges);
        cr_expect(found <= truth && (thickness > 0 || found >= truth - 1e-9), "%.17g for %.17g",
                  found, truth);
        hits += isfinite(truth);
    }
    return hits;
}

Test(rigid, agrees_with_dense_sampling) {
    bk_context *context = open_backend(BK_BACKEND_CPU);
    size_t hits = 0;
    for (uint64_t seed = 0; seed < 24; seed++) {
        const machine m = random_machine(seed);
        const double thickness = seed % 4 ? 0 : 0.05;
        bk_scene *scene = open_scene(context, m.mesh);
        const bk_result *result = sweep(scene, m.moves, OBJECTS, thickness, 0);
        expect_true_rows(&m, result, thickness);
        hits += expect_sampled_times(&m, result, thickness);
        const double earliest = bk_result_earliest(result);
        result = sweep(scene, m.moves, OBJECTS, thickness, BK_RIGID_EARLIEST);
        cr_expect_eq(bk_result_earliest(result), earliest);
        cr_expect_eq(bk_result_count(result, BK_COUNT_PAIRS), isfinite(earliest) ? 1 : 0);
        close_scene(scene);

        bk_pose poses[OBJECTS];
        cr_assert_eq(bk_poses_at(context, m.moves, OBJECTS, 0.7, poses, NULL), BK_OK);
        for (uint32_t v = 0; v < VERTICES; v++)
            cr_expect_lt(
                distance_between(posed(poses[v / 3], m.mesh->start[v]), place_at(&m, v, 0.7)),
                1e-11);
    }
    cr_expect_gt(hits, 300);
}

Test(rigid, gives_the_same_bytes_on_both_backends) {
    bk_context *device = open_backend(BK_BACKEND_OPENCL), *cpu = open_backend(BK_BACKEND_CPU);
    for (uint64_t seed = 0; seed < 4; seed++) {
        const machine m = random_machine(seed);
        const double thickness = seed % 2 ? 0 : 0.05;
        const bk_result *a = sweep(open_scene(device, m.mesh), m.moves, OBJECTS, thickness, 0);
        const bk_result *b = sweep(open_scene(cpu, m.mesh), m.moves, OBJECTS, thickness, 0);
        const size_t rows = bk_result_count(a, BK_COUNT_PAIRS), size = rows * sizeof(double);
        cr_assert(rows > 0 && rows == bk_result_count(b, BK_COUNT_PAIRS));
        cr_expect_arr_eq(bk_result_times(a), bk_result_times(b), size);
        cr_expect_arr_eq(bk_result_normals(a), bk_result_normals(b), 3 * size);
        cr_expect_arr_eq(bk_result_points(a), bk_result_points(b), 3 * size);
        cr_expect_arr_eq(bk_result_weights(a), bk_result_weights(b), 4 * size);
    }
}

Test(rigid, names_what_is_wrong_with_a_move) {
    bk_scene *scene = open_scene(open_backend(BK_BACKEND_CPU), blade_and_post(0.8, -1));
    const struct {
        bk_move move;
        const char *cause;
    } cases[] = {{{.end.rotation = {0, 0, 1, 0}}, "move 1 is half a turn"},
                 {{.end.rotation = {0, 0, 1, 0}, .turn = {180, 0, 0}}, "degrees from any"},
                 {{.end.position = {1, 0, 0}, .turn = {0, 0, 360}}, "whole turns"},
                 {{.start.position = {NAN, 0, 0}}, "the start of move 1"},
                 {{.turn = {INFINITY, 0, 0}}, "the turn of move 1"},
                 {{.parent = 2}, "must come earlier"}};
    bk_error error;
    bk_move moves[2] = {0};
    for (size_t k = 0; k < sizeof cases / sizeof *cases; k++) {
        moves[1] = cases[k].move;
        cr_expect_eq(bk_detect_rigid(scene, moves, 2, NULL, &error), BK_ERROR_INPUT);
        expect_contains(error.message, cases[k].cause);
    }
    cr_expect_eq(bk_detect_rigid(scene, moves, 1, NULL, &error), BK_ERROR_INPUT);
    expect_contains(error.message, "the scene has 2 objects");
}
