// Every call of the core against every kind of bad argument that they have in common: it is named,
// nothing is written, and the scene then gives what it gave before. A scene's first call, which
// finds none of its buffers made, is no exception.
#include "tests/support/steps.h"

#include <buckram/dent.h>
#include <buckram/query.h>
#include <buckram/repair.h>
#include <buckram/rigid.h>
#include <string.h>

LIBRARY_SUITE(query_arguments);

enum { VERTICES = 8 };

/// A call takes what it needs of these. All options begin with a size, and one number follows it
/// in most.
typedef struct {
    bk_context *context;
    bk_scene *scene;
    bk_view positions, points;
    size_t size, count; ///< Of the options, and of the pairs or moves.
    double setting;
    uint32_t flags;
    double *out;
    bk_error *error;
    const test_mesh *mesh;
    bk_context *tightest; ///< Its budget is the least that admits a scene of the mesh.
} call_inputs;

#define OPTIONS(type, ...) (&(const type){.size = a.size ? a.size : sizeof(type), __VA_ARGS__})

static bk_output output_of(call_inputs a) {
    return bk_doubles_out(a.out, a.positions.count, 0);
}

static bk_status call_detect(call_inputs a) {
    return bk_detect(a.scene, a.positions, a.positions,
                     OPTIONS(bk_detect_options, .thickness = a.setting, .flags = a.flags), a.error);
}

static bk_status call_resolve(call_inputs a) {
    return bk_resolve(a.scene, a.positions, a.positions,
                      OPTIONS(bk_resolve_options, .thickness = a.setting, .flags = a.flags),
                      output_of(a), a.error);
}

static bk_status call_intersect(call_inputs a) {
    bk_tangles *tangles = NULL;
    const bk_status status = bk_intersect(
        a.scene, a.positions, OPTIONS(bk_intersect_options, .flags = a.flags), &tangles, a.error);
    cr_expect_eq(tangles != NULL, status == BK_OK);
    bk_tangles_destroy(tangles);
    return status;
}

static bk_status call_untangle(call_inputs a) {
    return bk_untangle(a.scene, a.positions,
                       OPTIONS(bk_untangle_options, .thickness = a.setting, .flags = a.flags),
                       output_of(a), NULL, a.error);
}

static bk_status call_proximity(call_inputs a) {
    return bk_proximity(a.scene, a.positions,
                        OPTIONS(bk_proximity_options, .distance = a.setting, .flags = a.flags),
                        a.error);
}

static bk_status call_closest(call_inputs a) {
    return bk_closest_points(
        a.scene, a.positions, a.points,
        OPTIONS(bk_closest_options, .max_distance = a.setting, .flags = a.flags), a.out, a.error);
}

static bk_status call_rays(call_inputs a) {
    return bk_cast_rays(a.scene, a.positions, a.points, a.points,
                        OPTIONS(bk_ray_options, .min_distance = a.setting, .flags = a.flags), a.out,
                        a.error);
}

static const uint32_t pairs[] = {0, 1, 1, 0};

static bk_status call_objects(call_inputs a) {
    return bk_object_distances(a.scene, a.positions, pairs, a.count,
                               OPTIONS(bk_object_distance_options, .max_distance = a.setting),
                               a.out, a.error);
}

static bk_status call_field(call_inputs a) {
    bk_field *field = NULL;
    bk_status status = bk_field_create(
        a.scene, a.positions,
        OPTIONS(bk_field_options, .tolerance = 1, .band = a.setting, .flags = a.flags), &field,
        a.error);
    cr_expect_eq(field != NULL, status == BK_OK);
    if (field) status = bk_field_sample(field, a.points, a.out, NULL, a.error);
    bk_field_destroy(field);
    return status;
}

static bk_status call_dent(call_inputs a) {
    return bk_dent(a.scene, a.positions, OPTIONS(bk_dent_options, .gap = a.setting), output_of(a),
                   a.error);
}

static const bk_move moves[2] = {{.end.position = {0, 0, 1}}};

static bk_status call_rigid(call_inputs a) {
    return bk_detect_rigid(a.scene, moves, a.count,
                           OPTIONS(bk_rigid_options, .thickness = a.setting, .flags = a.flags),
                           a.error);
}

static bk_status call_poses(call_inputs a) {
    return bk_poses_at(a.context, moves, a.count, a.setting, (bk_pose *)a.out, a.error);
}

static bk_status call_convex(call_inputs a) {
    const bk_convex shapes[2] = {{.count = 4}, {.first = 4, .count = 4, .radius = a.setting}};
    return bk_convex_distances(a.context, a.points, shapes, a.points.count ? 2 : 0, pairs, a.count,
                               OPTIONS(bk_convex_options, .errors = NULL), a.out, a.error);
}

static bk_status call_ccd(call_inputs a) {
    return bk_ccd(a.context, BK_EDGE_EDGE, a.points, a.points,
                  OPTIONS(bk_ccd_options, .thickness = a.setting), a.out, a.error);
}

enum { POSITIONS = 1, POINTS = 2, SIZE = 4, COUNT = 8, SETTING = 16, FLAGS = 32, OUT = 64 };

static const struct {
    const char *name;
    bk_status (*run)(call_inputs);
    unsigned takes;
} calls[] = {
    {"detect", call_detect, POSITIONS | SIZE | SETTING | FLAGS},
    {"resolve", call_resolve, POSITIONS | SIZE | SETTING | FLAGS | OUT},
    {"intersect", call_intersect, POSITIONS | SIZE | FLAGS},
    {"untangle", call_untangle, POSITIONS | SIZE | SETTING | FLAGS | OUT},
    {"proximity", call_proximity, POSITIONS | SIZE | SETTING | FLAGS},
    {"closest", call_closest, POSITIONS | POINTS | SIZE | SETTING | FLAGS | OUT},
    {"rays", call_rays, POSITIONS | POINTS | SIZE | SETTING | FLAGS | OUT},
    {"objects", call_objects, POSITIONS | SIZE | COUNT | SETTING | OUT},
    {"field", call_field, POSITIONS | POINTS | SIZE | SETTING | FLAGS | OUT},
    {"dent", call_dent, POSITIONS | SIZE | SETTING | OUT},
    {"rigid", call_rigid, SIZE | COUNT | SETTING | FLAGS},
    {"poses", call_poses, COUNT | SETTING | OUT},
    {"convex", call_convex, POINTS | SIZE | COUNT | SETTING | OUT},
    {"ccd", call_ccd, POINTS | SIZE | SETTING | OUT},
};

/// Two tetrahedra, each an object, that overlap.
static test_mesh *two_solids(void) {
    static const uint32_t objects[VERTICES] = {0, 0, 0, 0, 1, 1, 1, 1};
    test_mesh *mesh = mesh_create(VERTICES);
    for (uint32_t v = 0; v < VERTICES; v++) {
        const double shift = v < 4 ? 1 : 1.25;
        mesh_add_vertex(mesh, xyz(shift + (v % 4 == 1), shift + (v % 4 == 2), shift + (v % 4 == 3)),
                        xyz(0, 0, 0));
        const uint32_t first = v / 4 * 4, odd = v % 2;
        mesh_add_face(mesh, first + (v + 1) % 4, first + (v + 2 + odd) % 4,
                      first + (v + 3 - odd) % 4);
    }
    mesh->options = (bk_scene_options){.objects = objects, .object_count = 2};
    return mesh;
}

static bk_context *open_with_budget(size_t bytes) {
    return open_context(
        (bk_context_options){.backend = BK_BACKEND_CPU, .threads = 1, .max_memory = bytes});
}

static size_t least_budget(const test_mesh *mesh) {
    size_t refused = 0, admitted = 1 << 24;
    while (admitted - refused > 1) {
        const size_t middle = (refused + admitted) / 2;
        bk_scene *scene = NULL;
        if (try_scene(open_with_budget(middle), mesh, &scene, NULL) == BK_OK) admitted = middle;
        else refused = middle;
    }
    return admitted;
}

static call_inputs good_arguments(const test_mesh *mesh) {
    bk_context *context = open_backend(BK_BACKEND_CPU);
    return (call_inputs){.context = context,
                         .scene = open_scene(context, mesh),
                         .positions = mesh_view(mesh, mesh->start),
                         .points = mesh_view(mesh, mesh->start),
                         .count = 2,
                         .mesh = mesh};
}

static call_inputs arguments_to_spoil(const test_mesh *mesh) {
    call_inputs good = good_arguments(mesh);
    good.tightest = open_with_budget(least_budget(mesh));
    return good;
}

/// Makes call `k` the first on a new scene.
static bk_status call_first(size_t k, call_inputs a, bk_context *context) {
    a.context = context;
    a.scene = open_scene(context, a.mesh);
    const bk_status status = calls[k].run(a);
    close_scene(a.scene);
    return status;
}

/// Runs the calls that take `what` with the bad arguments, between two runs with the good ones.
static void expect_refused(call_inputs good, call_inputs bad, unsigned what, const char *part) {
    for (size_t k = 0; k < LENGTH(calls); k++) {
        if ((calls[k].takes & what) != what) continue;
        double before[3 * VERTICES] = {0}, after[3 * VERTICES] = {0};
        const double untouched[3 * VERTICES] = {0};
        bk_error error = {0};
        good.out = before;
        const bk_status status = calls[k].run(good);
        cr_assert_leq(status, BK_PINCHED, "%s", calls[k].name);
        bad.out = what == OUT ? NULL : after;
        bad.error = NULL;
        cr_expect_eq(calls[k].run(bad), BK_ERROR_INPUT, "%s takes \"%s\"", calls[k].name, part);
        bad.error = &error;
        calls[k].run(bad);
        cr_expect_not_null(strstr(error.message, part), "%s: %s", calls[k].name, error.message);
        if (bad.scene) {
            cr_expect_eq(call_first(k, bad, bad.context), BK_ERROR_INPUT, "%s", calls[k].name);
            cr_expect_not_null(strstr(error.message, part), "%s: %s", calls[k].name, error.message);
            const bk_status tight = call_first(k, bad, bad.tightest);
            cr_expect(tight == BK_ERROR_INPUT || tight == BK_ERROR_MEMORY, "%s", calls[k].name);
        }
        cr_expect_arr_eq(after, untouched, sizeof after, "%s wrote", calls[k].name);
        good.out = after;
        cr_expect_eq(calls[k].run(good), status);
        cr_expect_arr_eq(after, before, sizeof after, "%s after \"%s\"", calls[k].name, part);
    }
}

Test(query_arguments, bad_views_are_named) {
    const test_mesh *mesh = two_solids();
    const call_inputs good = arguments_to_spoil(mesh);
    vector *damaged[3];
    const double values[3] = {NAN, -INFINITY, 1.1e100};
    for (int k = 0; k < 3; k++) {
        damaged[k] = test_copy(mesh->start, VERTICES, sizeof(vector));
        damaged[k][7].y = values[k];
    }
    const struct {
        bk_view view;
        const char *part;
    } cases[] = {
        {{NULL, VERTICES, 0, BK_DOUBLE}, ".data is NULL"},
        {{mesh->start, VERTICES, 23, BK_DOUBLE}, ".stride is 23"},
        {{mesh->start, VERTICES, SIZE_MAX / 8, BK_DOUBLE}, "would not fit in memory"},
        {{mesh->start, VERTICES, 0, (bk_scalar)3}, ".scalar is 3"},
        {{mesh->start, SIZE_MAX - 3, 0, BK_DOUBLE}, "18446744073709551612"},
        {{damaged[0], VERTICES, 0, BK_DOUBLE}, "y of vertex 7"},
        {{damaged[1], VERTICES, 0, BK_DOUBLE}, "y of vertex 7 is -inf"},
        {{damaged[2], VERTICES, 0, BK_DOUBLE}, "y of vertex 7 is 1.1e+100"},
    };
    for (size_t k = 0; k < LENGTH(cases); k++) {
        call_inputs bad = good;
        bad.positions = cases[k].view;
        expect_refused(good, bad, POSITIONS, cases[k].part);
        bad = good;
        bad.points = cases[k].view;
        expect_refused(good, bad, POINTS, cases[k].part);
    }
}

Test(query_arguments, bad_values_are_named) {
    const call_inputs good = arguments_to_spoil(two_solids());
#define EXPECT_REFUSED(field, value, what, part) \
    do { \
        call_inputs bad = good; \
        bad.field = value; \
        expect_refused(good, bad, what, part); \
    } while (0)
    EXPECT_REFUSED(positions.count, 7, POSITIONS, "has 7 vertices, but 8");
    EXPECT_REFUSED(size, 1, SIZE, "options.size is 1");
    EXPECT_REFUSED(size, SIZE_MAX, SIZE, "options.size");
    EXPECT_REFUSED(count, SIZE_MAX, COUNT, "18446744073709551615");
    EXPECT_REFUSED(setting, -1, SETTING, "is -1");
    EXPECT_REFUSED(setting, NAN, SETTING, "nan");
    EXPECT_REFUSED(flags, 0x80, FLAGS, "unknown bits: 0x80");
    EXPECT_REFUSED(out, NULL, OUT, "is NULL");
    expect_refused(good, (call_inputs){.positions = good.positions, .points = good.points}, 0,
                   "is NULL");
}

Test(query_arguments, a_first_call_under_any_budget_works_or_asks_for_more) {
    call_inputs a = good_arguments(two_solids());
    const size_t least = least_budget(a.mesh);
    size_t refusals = 0, refusals_of_last = 0;
    for (size_t spare = 0; spare < 1 << 26; spare = 2 * spare + 64) {
        bk_context *context = open_with_budget(least + spare);
        refusals_of_last = 0;
        for (size_t k = 0; k < LENGTH(calls); k++) {
            double got[3 * VERTICES] = {0}, wanted[3 * VERTICES] = {0};
            bk_error error = {0};
            a.out = got;
            a.error = &error;
            const bk_status status = call_first(k, a, context);
            if (status == BK_ERROR_MEMORY) {
                expect_contains(error.message, "is needed");
                refusals_of_last++;
                continue;
            }
            a.out = wanted;
            cr_expect_eq(status, call_first(k, a, a.context), "%s", calls[k].name);
            cr_expect_arr_eq(got, wanted, sizeof got, "%s with %zu spare", calls[k].name, spare);
        }
        refusals += refusals_of_last;
    }
    cr_expect(refusals > 0 && refusals_of_last == 0, "%zu, %zu", refusals, refusals_of_last);
}

Test(query_arguments, a_first_call_cannot_build_on_an_earlier_one_or_name_an_absent_object) {
    const call_inputs a = arguments_to_spoil(two_solids());
    double out[3 * VERTICES];
    const uint32_t absent[] = {0, 2};
#define EXPECT_FIRST_REFUSED(call, part) \
    for (int is_tight = 0; is_tight < 2; is_tight++) { \
        bk_scene *scene = open_scene(is_tight ? a.tightest : a.context, a.mesh); \
        bk_error error = {0}; \
        const bk_status status = call; \
        if (!is_tight || status != BK_ERROR_MEMORY) expect_refusal(status, &error, part); \
        close_scene(scene); \
    }
    EXPECT_FIRST_REFUSED(bk_result_safe_times(bk_scene_result(scene), out, VERTICES, &error),
                         "need a detection")
    EXPECT_FIRST_REFUSED(
        bk_closest_points(scene, (bk_view){0}, a.points,
                          OPTIONS(bk_closest_options, .flags = BK_QUERY_SAME_POSITIONS), out,
                          &error),
        "no positions to keep")
    EXPECT_FIRST_REFUSED(bk_cast_rays(scene, (bk_view){0}, a.points, a.points,
                                      OPTIONS(bk_ray_options, .flags = BK_QUERY_SAME_POSITIONS),
                                      out, &error),
                         "no positions to keep")
    EXPECT_FIRST_REFUSED(bk_closest_points(scene, a.positions, a.points,
                                           OPTIONS(bk_closest_options, .object = 3), out, &error),
                         "object")
    EXPECT_FIRST_REFUSED(bk_object_distances(scene, a.positions, absent, 1, NULL, out, &error),
                         "object")
    EXPECT_FIRST_REFUSED(bk_detect_rigid(scene, moves, 1, NULL, &error), "object")
    EXPECT_FIRST_REFUSED(
        bk_dent(scene, a.positions,
                OPTIONS(bk_dent_options, .objects = &(bk_dent_object){0}, .object_count = 1),
                bk_doubles_out(out, VERTICES, 0), &error),
        "object")
    EXPECT_FIRST_REFUSED(bk_scene_remesh(&scene, a.positions,
                                         bk_indices((const uint32_t[]){0, 1, VERTICES}, 1), NULL,
                                         &error),
                         "triangle")
}

Test(query_arguments, an_empty_mesh_and_empty_batches_are_no_error) {
    call_inputs empty = good_arguments(mesh_create(0));
    empty.positions.data = empty.points.data = NULL;
    for (size_t k = 0; k < LENGTH(calls); k++) {
        empty.count = calls[k].run == call_rigid;
        cr_expect_eq(calls[k].run(empty), calls[k].run == call_field ? BK_ERROR_INPUT : BK_OK, "%s",
                     calls[k].name);
    }
}

Test(query_arguments, a_bad_pair_in_a_later_batch_leaves_all_times_alone) {
    enum { PAIRS = 1000 };
    vector *points = test_allocate(4 * PAIRS, sizeof *points);
    double *times = test_allocate(PAIRS, sizeof *times);
    points[4 * PAIRS - 1].x = NAN;
    times[0] = -1;
    const bk_view x = bk_doubles(points, 4 * PAIRS, 0);
    bk_context *frugal =
        open_context((bk_context_options){.backend = BK_BACKEND_CPU, .max_memory = 200000});
    bk_error error;
    expect_refusal(bk_ccd(frugal, BK_EDGE_EDGE, x, x, NULL, times, &error), &error, "vertex 3999");
    cr_expect_eq(times[0], -1);
}

Test(query_arguments, every_call_works_over_the_whole_range_of_coordinates) {
    const int powers[] = {-1070, -1000, -600, -300, 300, 330};
    for (size_t p = 0; p < LENGTH(powers); p++) {
        test_mesh *mesh = two_solids();
        mesh_transform(mesh, ldexp(1, powers[p]), xyz(0, 0, 0));
        call_inputs a = good_arguments(mesh);
        for (size_t k = 0; k < LENGTH(calls); k++) {
            double out[3 * VERTICES] = {0};
            bk_error error = {0};
            a.out = out;
            a.error = &error;
            if (calls[k].run == call_field) continue;
            cr_expect_leq(calls[k].run(a), BK_PINCHED, "%s at 2^%d: %s", calls[k].name, powers[p],
                          error.message);
            for (size_t c = 0; c < LENGTH(out); c++)
                cr_expect_not(isnan(out[c]), "%s at 2^%d", calls[k].name, powers[p]);
        }
    }
}
