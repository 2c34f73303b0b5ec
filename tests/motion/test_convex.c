#include "bodies.h"

#ifdef BK_HAS_LIBCCD
#include <ccd/ccd.h>
#endif

LIBRARY_SUITE(convex);

/// Shapes 2 k and 2 k + 1 are pair k.
typedef struct {
    size_t count;
    uint32_t point_count, *pairs;
    vector *points, *world, *normals, (*witnesses)[2];
    bk_convex *shapes;
    double *distances, *errors;
} convex_trial;

static convex_trial trial_create(size_t count, size_t most_points) {
    convex_trial t = {.count = count,
                      .pairs = test_allocate(2 * count, sizeof(uint32_t)),
                      .points = test_allocate(2 * count * most_points, sizeof(vector)),
                      .world = test_allocate(2 * count * most_points, sizeof(vector)),
                      .normals = test_allocate(count, sizeof(vector)),
                      .witnesses = test_allocate(count, sizeof(vector[2])),
                      .shapes = test_allocate(2 * count, sizeof(bk_convex)),
                      .distances = test_allocate(count, sizeof(double)),
                      .errors = test_allocate(count, sizeof(double))};
    for (uint32_t k = 0; k < 2 * count; k++) t.pairs[k] = k;
    return t;
}

static void add_point(convex_trial *t, size_t shape, vector x) {
    if (t->shapes[shape].count++ == 0) t->shapes[shape].first = t->point_count;
    t->world[t->point_count] = posed(t->shapes[shape].pose, x);
    t->points[t->point_count++] = x;
}

static void solve(bk_context *context, convex_trial *t) {
    const bk_convex_options options = {sizeof options, (double *)t->normals, (double *)t->witnesses,
                                       t->errors};
    bk_error error;
    const bk_status status =
        bk_convex_distances(context, bk_doubles(t->points, t->point_count, 0), t->shapes,
                            2 * t->count, t->pairs, t->count, &options, t->distances, &error);
    cr_assert_eq(status, BK_OK, "%s", error.message);
}

/// On a lattice, shapes are often flat, touch, and share faces; a common pose then blurs that.
static convex_trial random_trial(uint64_t seed, size_t count, int least, int most,
                                 bool is_on_lattice) {
    random_stream random = random_open(seed, 0);
    convex_trial t = trial_create(count, (size_t)most);
    for (size_t k = 0; k < 2 * count; k++) {
        const vector place = vector_scale(0.8, random_vector(&random, 40));
        const vector turn = vector_scale(180, random_vector(&random, 40));
        t.shapes[k].pose = pose_of(place, turn);
        if (is_on_lattice && k % 4 == 0) t.shapes[k].pose = pose_of(xyz(0, 0, 0), xyz(0, 0, 0));
        if (is_on_lattice && k % 2) t.shapes[k].pose = t.shapes[k - 1].pose;
        const double depth = is_on_lattice && k % 10 < 4 ? random_power(&random, -60, 0) : 1;
        for (int n = random_integer(&random, least, most); n > 0; n--) {
            const vector x = random_vector(&random, is_on_lattice ? 0 : 40);
            add_point(&t, k, xyz(x.x, x.y, x.z * depth));
        }
        t.shapes[k].radius = least == 1 && random_one_in(&random, 3) ? 0.25 : 0;
    }
    return t;
}

static vector farthest(const convex_trial *t, size_t shape, vector direction) {
    const vector *points = t->world + t->shapes[shape].first;
    vector best = points[0];
    for (uint32_t k = 1; k < t->shapes[shape].count; k++)
        if (vector_dot(points[k], direction) > vector_dot(best, direction)) best = points[k];
    return best;
}

static double gap_along(const convex_trial *t, size_t pair, vector direction) {
    const double length = vector_length(direction);
    if (length == 0) return -INFINITY;
    const vector gap = vector_subtract(farthest(t, 2 * pair + 1, vector_scale(-1, direction)),
                                       farthest(t, 2 * pair, direction));
    return vector_dot(gap, direction) / length - t->shapes[2 * pair].radius -
           t->shapes[2 * pair + 1].radius;
}

/// The signed distance is the largest gap along any direction. The best one joins two points, or
/// is at right angles to a segment and towards a point, or to two segments.
static double brute_force(const convex_trial *t, size_t pair) {
    const bk_convex *a = t->shapes + 2 * pair, *b = a + 1;
    vector sides[400] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    size_t count = 3;
    for (const bk_convex *shape = a; shape <= b; shape++)
        for (uint32_t i = shape->first; i < shape->first + shape->count; i++)
            for (uint32_t j = shape->first; j < i; j++)
                sides[count++] = vector_subtract(t->world[i], t->world[j]);
    double best = -INFINITY;
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < count; j++)
            best = fmax(best, gap_along(t, pair, vector_cross(sides[i], sides[j])));
    for (uint32_t k = 0; k < a->count * b->count; k++) {
        const vector join =
            vector_subtract(t->world[b->first + k / a->count], t->world[a->first + k % a->count]);
        best = fmax(best, gap_along(t, pair, join));
        for (size_t i = 0; i < count; i++)
            best = fmax(best,
                        gap_along(t, pair, vector_cross(sides[i], vector_cross(join, sides[i]))));
    }
    return best;
}

/// How far `x` is from the nearest triangle of the shape's points.
static double distance_from_shape(const convex_trial *t, size_t shape, vector x) {
    const vector *points = t->world + t->shapes[shape].first;
    double least = INFINITY;
    for (uint32_t i = 0; i < t->shapes[shape].count; i++)
        for (uint32_t j = 0; j <= i; j++)
            for (uint32_t k = 0; k <= j; k++)
                least = fmin(
                    least, distance_of_pair((vector[]){x, points[i], points[j], points[k]}, false));
    return least;
}

static void expect_brute_force(const convex_trial *t) {
    size_t overlaps = 0;
    for (size_t k = 0; k < t->count; k++) {
        const double distance = t->distances[k], truth = brute_force(t, k);
        const vector normal = t->normals[k], *ends = t->witnesses[k];
        overlaps += distance < 0;
        const bool is_right = fabs(distance - truth) <= t->errors[k] + 1e-13 && t->errors[k] < 4e-9;
        const bool has_normal = fabs(gap_along(t, k, normal) - distance) < 1e-13 &&
                                fabs(vector_length(normal) - 1) < 1e-14;
        const double stray = distance_between(vector_step(ends[0], distance, normal), ends[1]);
        bool is_on_shapes = true;
        for (size_t s = 2 * k; s < 2 * k + 2; s++)
            is_on_shapes &= distance_from_shape(t, s, ends[s % 2]) < t->shapes[s].radius + 1e-7;
        cr_assert(is_right && has_normal && is_on_shapes && stray < 4e-6,
                  "pair %zu: %.17g for %.17g, error %g, normal %d, witnesses %d, stray %g", k,
                  distance, truth, t->errors[k], has_normal, is_on_shapes, stray);
    }
    cr_expect(overlaps > t->count / 8 && overlaps < t->count * 7 / 8);
}

Test(convex, agrees_with_brute_force) {
    bk_context *context = open_backend(BK_BACKEND_CPU);
    for (int is_on_lattice = 0; is_on_lattice < 2; is_on_lattice++) {
        convex_trial t = random_trial(1, 3000, 1, 7, is_on_lattice);
        solve(context, &t);
        expect_brute_force(&t);
    }
}

BACKEND_TEST(convex, gives_the_same_bytes_under_any_budget) {
    bk_context *small =
        open_context((bk_context_options){.backend = BK_BACKEND_CPU, .max_memory = 1 << 21});
    for (int is_on_lattice = 0; is_on_lattice < 2; is_on_lattice++) {
        convex_trial a = random_trial(2, 300, 1, 60, is_on_lattice);
        convex_trial b = random_trial(2, 300, 1, 60, is_on_lattice);
        solve(context, &a);
        solve(small, &b);
        cr_expect_arr_eq(a.distances, b.distances, a.count * sizeof *a.distances);
        cr_expect_arr_eq(a.normals, b.normals, a.count * sizeof *a.normals);
        cr_expect_arr_eq(a.witnesses, b.witnesses, a.count * sizeof *a.witnesses);
    }
}

BACKEND_TEST(convex, measures_cubes_at_any_size_and_place) {
    const double gaps[] = {2, 0x1p-20, 0, -0x1p-20, -0.25, -1}, scales[] = {1, 0x1p-20, 0x1p20};
    convex_trial t = trial_create(36, 8);
    for (size_t k = 0; k < 72; k++) {
        const double scale = scales[k / 12 % 3], far = k < 36 ? 0 : 0x1p30;
        const double x = far + (k % 2 ? 1 + gaps[k / 2 % 6] : 0);
        t.shapes[k].pose.rotation[3] = 1;
        for (int c = 0; c < 8; c++)
            add_point(&t, k, vector_scale(scale, xyz(x + (c & 1), c >> 1 & 1, c >> 2)));
    }
    solve(context, &t);
    for (size_t k = 0; k < 36; k++)
        cr_expect_float_eq(t.distances[k] / scales[k / 6 % 3], gaps[k % 6], 1e-15);
}

/// Every direction is nearly the best, which is the most work that a depth can take.
Test(convex, bounds_the_depth_of_the_centre_of_a_ball) {
    const uint32_t rings[] = {10, 40};
    convex_trial t = trial_create(2, 2000);
    for (size_t k = 0; k < 2; k++) {
        test_mesh *ball = mesh_create(4000);
        const vertex_range range = mesh_add_ball(ball, rings[k], xyz(0, 0, 0), 1);
        for (uint32_t v = 0; v < range.end; v++) add_point(&t, 2 * k, ball->start[v]);
        add_point(&t, 2 * k + 1, xyz(0, 0, 0));
    }
    solve(open_backend(BK_BACKEND_CPU), &t);
    for (size_t k = 0; k < 2; k++) {
        // The nearest faces are those beside the equator.
        const double half = PI / 2 / rings[k];
        const double truth = -cos(half) / hypot(1, sin(half));
        cr_expect_lt(t.errors[k], k ? 4e-3 : 1e-9);
        cr_expect_leq(t.distances[k], truth + 1e-12, "%.17g for %.17g", t.distances[k], truth);
        cr_expect_geq(t.distances[k] + t.errors[k], truth - 1e-12);
    }
}

#ifdef BK_HAS_LIBCCD
typedef struct {
    const convex_trial *of;
    size_t shape;
    double radius;
} peer_shape;

static void peer_support(const void *object, const ccd_vec3_t *towards, ccd_vec3_t *out) {
    const peer_shape *shape = object;
    const vector way = {ccdVec3X(towards), ccdVec3Y(towards), ccdVec3Z(towards)};
    const vector x = vector_step(farthest(shape->of, shape->shape, way),
                                 shape->radius / vector_length(way), way);
    ccdVec3Set(out, x.x, x.y, x.z);
}

/// libccd has no distances, so it is asked whether a radius a little off the distance touches.
/// Some of its depths are too small to part the shapes; brute force decides those.
Test(convex, agrees_with_libccd) {
    if (sizeof(ccd_real_t) < sizeof(double)) cr_skip_test("libccd is built for floats");
    convex_trial t = random_trial(3, 2000, 4, 20, false);
    solve(open_backend(BK_BACKEND_CPU), &t);
    ccd_t peer;
    CCD_INIT(&peer);
    peer.support1 = peer.support2 = peer_support;
    peer.epa_tolerance = 1e-12;
    peer.max_iterations = 1000;
    size_t depths = 0, disputes = 0;
    for (size_t k = 0; k < t.count; k++) {
        peer_shape a = {.of = &t, .shape = 2 * k}, b = {.of = &t, .shape = 2 * k + 1};
        ccd_real_t depth = 0;
        ccd_vec3_t direction = {{0, 0, 0}}, point;
        const bool overlaps = ccdGJKPenetration(&a, &b, &peer, &depth, &direction, &point) == 0;
        cr_assert_eq(overlaps, t.distances[k] < 0);
        depths += overlaps;
        const vector way = {ccdVec3X(&direction), ccdVec3Y(&direction), ccdVec3Z(&direction)};
        if (overlaps && fabs(depth + t.distances[k]) > 1e-9) {
            cr_expect_lt(gap_along(&t, k, way) + depth, -1e-9, "pair %zu", k);
            cr_expect_float_eq(t.distances[k], brute_force(&t, k), 1e-9, "pair %zu", k);
            disputes++;
        }
        for (int side = -1; side <= 1 && t.distances[k] > 1e-4; side += 2) {
            a.radius = t.distances[k] + side * 1e-4;
            cr_assert_eq(ccdGJKIntersect(&a, &b, &peer), side > 0, "pair %zu", k);
        }
    }
    cr_expect(depths > 200 && depths < 1800 && disputes < depths / 10);
    cr_log_info("%zu depths, of which libccd has %zu wrong", depths, disputes);
}
#endif

Test(convex, names_what_is_wrong_with_a_shape) {
    bk_context *context = open_backend(BK_BACKEND_CPU);
    const bk_view point = bk_floats((const float[]){0, 0, 0}, 1, 0);
    const struct {
        bk_convex shape;
        uint32_t other;
        const char *cause;
    } cases[] = {{{.count = 0}, 0, "shape 0 has no points"},
                 {{.first = UINT32_MAX, .count = 2}, 0, "but there are 1"},
                 {{.count = 1, .radius = -1}, 0, "the radius of shape 0"},
                 {{.count = 1, .pose.rotation = {NAN}}, 0, "the pose of shape 0"},
                 {{.count = 1}, 1, "pair 0 names shape 1"}};
    bk_error error;
    double distance = 7;
    for (size_t k = 0; k < sizeof cases / sizeof *cases; k++) {
        const uint32_t pair[2] = {0, cases[k].other};
        cr_expect_eq(bk_convex_distances(context, point, &cases[k].shape, 1, pair, 1, NULL,
                                         &distance, &error),
                     BK_ERROR_INPUT);
        expect_contains(error.message, cases[k].cause);
    }
    cr_expect_eq(distance, 7);
    cr_expect_eq(bk_convex_distances(context, point, NULL, 0, NULL, 0, NULL, NULL, NULL), BK_OK);
}
