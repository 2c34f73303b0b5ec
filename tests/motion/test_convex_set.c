#include "bodies.h"

LIBRARY_SUITE(convex_set);

enum { MOST_SHAPES = 300, MOST_HULL_POINTS = 40, CUBE_CORNERS = 8 };

/// The first points are a cube's, from -1/2 to 1/2.
typedef struct {
    uint32_t count, point_count;
    vector points[CUBE_CORNERS + MOST_SHAPES * MOST_HULL_POINTS];
    bk_convex shapes[MOST_SHAPES];
} convex_crowd;

typedef struct {
    const uint32_t *pairs;
    size_t count;
} meeting_pairs;

static convex_crowd *crowd_create(uint32_t count) {
    convex_crowd *c = test_allocate(1, sizeof *c);
    for (uint32_t k = 0; k < CUBE_CORNERS; k++)
        c->points[c->point_count++] = xyz((k & 1) - 0.5, (k >> 1 & 1) - 0.5, (k >> 2) - 0.5);
    for (c->count = 0; c->count < count; c->count++) c->shapes[c->count].count = CUBE_CORNERS;
    return c;
}

/// Spheres, capsules, flat and solid hulls of many sizes, off their origins, and last a slab.
static convex_crowd *random_crowd(uint64_t seed, uint32_t count, double width, double scale) {
    random_stream random = random_open(seed, 0);
    convex_crowd *c = crowd_create(count);
    for (uint32_t k = 0; k < count; k++) {
        const double size = scale * random_power(&random, -3, 0), depth = k % 7 ? 1 : 0;
        const vector shift = vector_scale(scale, random_vector(&random, 40));
        const int points = random_integer(&random, 1, k % 3 ? MOST_HULL_POINTS : 3);
        const vector place = vector_scale(scale * width, random_vector(&random, 40));
        c->shapes[k] = (bk_convex){c->point_count, (uint32_t)points, k % 3 ? 0 : size / 2,
                                   pose_of(place, vector_scale(180, random_vector(&random, 40)))};
        for (int n = 0; n < points; n++) {
            const vector x = vector_scale(size, random_vector(&random, 40));
            c->points[c->point_count++] = vector_add(shift, xyz(x.x, x.y, depth * x.z));
        }
    }
    for (int k = 0; k < CUBE_CORNERS; k++)
        c->points[k] =
            vector_scale(scale, xyz(1e3 * c->points[k].x, 1e3 * c->points[k].y, c->points[k].z));
    c->shapes[count - 1] = (bk_convex){.count = CUBE_CORNERS};
    return c;
}

static bk_view points_of(const convex_crowd *c) {
    return bk_doubles(c->points, c->point_count, 0);
}

/// The set is made at other poses, and asked twice.
static meeting_pairs find_pairs(bk_context *context, const convex_crowd *c, double distance) {
    bk_convex *unposed = test_allocate(c->count, sizeof *unposed);
    bk_pose *poses = test_allocate(c->count, sizeof *poses);
    for (uint32_t k = 0; k < c->count; k++) {
        unposed[k] = (bk_convex){c->shapes[k].first, c->shapes[k].count, c->shapes[k].radius,
                                 .pose.position[0] = 1e97 * k};
        poses[k] = c->shapes[k].pose;
    }
    bk_convex_set *set = NULL;
    bk_error error;
    meeting_pairs found;
    cr_assert_eq(bk_convex_set_create(context, points_of(c), unposed, c->count, &set, &error),
                 BK_OK, "%s", error.message);
    cr_assert_eq(bk_convex_set_pairs(set, NULL, 0, 0, &found.pairs, &found.count, &error), BK_OK);
    cr_assert_eq(found.count, 0);
    cr_assert_eq(
        bk_convex_set_pairs(set, poses, c->count, distance, &found.pairs, &found.count, &error),
        BK_OK, "%s", error.message);
    uint32_t *kept = test_allocate(2 * found.count + 1, sizeof *kept);
    for (size_t k = 0; k < 2 * found.count; k++) kept[k] = found.pairs[k];
    bk_convex_set_destroy(set);
    return (meeting_pairs){kept, found.count};
}

/// Compares with the distances of all pairs, and returns the count of those that meet.
static size_t expect_all_pairs(bk_context *context, bk_context *cpu, const convex_crowd *c,
                               double distance) {
    const meeting_pairs found = find_pairs(context, c, distance);
    uint32_t(*all)[2] = test_allocate((size_t)c->count * c->count, sizeof *all);
    size_t count = 0, next = 0;
    for (uint32_t a = 0; a < c->count; a++)
        for (uint32_t b = a + 1; b < c->count; b++, count++) all[count][0] = a, all[count][1] = b;
    double *gaps = test_allocate(count + 1, sizeof *gaps);
    cr_assert_eq(
        bk_convex_distances(cpu, points_of(c), c->shapes, c->count, *all, count, NULL, gaps, NULL),
        BK_OK);
    for (size_t k = 0; k < count; k++) {
        const bool is_listed =
            next < found.count && !memcmp(found.pairs + 2 * next, all[k], sizeof *all);
        if (is_listed != (gaps[k] <= distance))
            cr_assert_fail("shapes %u and %u are %g apart", all[k][0], all[k][1], gaps[k]);
        next += is_listed;
    }
    cr_assert_eq(next, found.count);
    return found.count;
}

BACKEND_TEST(convex_set, agrees_with_all_pairs) {
    bk_context *cpu = open_backend(BK_BACKEND_CPU);
    static const uint32_t counts[] = {1, 2, 8, 9, 64, 65};
    for (size_t k = 0; k < LENGTH(counts); k++)
        expect_all_pairs(context, cpu, random_crowd(k, counts[k], 1, 1), 0);
    const convex_crowd *c = random_crowd(7, 150, 2, 1);
    const size_t meeting = expect_all_pairs(context, cpu, c, 0);
    cr_expect(meeting > 100 && expect_all_pairs(context, cpu, c, 0.3) > meeting + 100);
}

Test(convex_set, agrees_at_any_size_and_place) {
    bk_context *cpu = open_backend(BK_BACKEND_CPU);
    const size_t meeting = expect_all_pairs(cpu, cpu, random_crowd(1, 70, 1, 1), 0);
    cr_expect_gt(meeting, 50);
    for (int power = -600; power <= 300; power += 900)
        cr_expect_eq(expect_all_pairs(cpu, cpu, random_crowd(1, 70, 1, ldexp(1, power)), 0),
                     meeting);

    // Doubles are an eighth apart around the far half, and one shape has flown off.
    convex_crowd *c = random_crowd(2, 140, 1, 1);
    for (uint32_t k = 0; k < c->count; k += 2) c->shapes[k].pose.position[k % 3 == 0] += 1e15;
    c->shapes[1].pose.position[2] = -1e100;
    cr_expect_gt(expect_all_pairs(cpu, cpu, c, 0), 50);
}

/// A cube in a block of n touches those around it: ((3 n - 2)^3 - n^3) / 2 pairs in all.
BACKEND_TEST(convex_set, finds_cubes_that_only_touch) {
    convex_crowd *c = crowd_create(6 * 6 * 6);
    for (int trial = 0; trial < 8; trial++) {
        const double gap = trial & 1 ? 1e-10 : 0, radius = trial & 2 ? 0.25 : 0;
        const vector turn = trial & 4 ? xyz(10, 50, -30) : xyz(0, 0, 0);
        for (uint32_t k = 0; k < c->count; k++) {
            const uint32_t column = k / 6 % 6, layer = k / 36;
            const vector place = vector_scale(1 + 2 * radius + gap, xyz(k % 6, column, layer));
            c->shapes[k].pose = pose_of(turned(place, turn), turn);
            c->shapes[k].radius = radius;
        }
        // Rounded cubes touch only at their faces.
        const size_t touching = radius ? 3 * 5 * 6 * 6 : (16 * 16 * 16 - 6 * 6 * 6) / 2;
        cr_expect_eq(find_pairs(context, c, 0).count, gap ? 0 : touching, "trial %d", trial);
        cr_expect_eq(find_pairs(context, c, 2 * gap).count, touching, "trial %d", trial);
    }
}

BACKEND_TEST(convex_set, lists_a_crowd_in_which_all_meet) {
    const meeting_pairs found = find_pairs(context, crowd_create(MOST_SHAPES), 0);
    cr_assert_eq(found.count, MOST_SHAPES * (MOST_SHAPES - 1) / 2);
    const uint32_t *pair = found.pairs;
    for (uint32_t a = 0; a < MOST_SHAPES; a++)
        for (uint32_t b = a + 1; b < MOST_SHAPES; b++, pair += 2)
            if (pair[0] != a || pair[1] != b) cr_assert_fail("shapes %u and %u", a, b);
}

Test(convex_set, keeps_to_a_budget_that_its_pairs_exceed) {
    bk_context *small =
        open_context((bk_context_options){.backend = BK_BACKEND_CPU, .max_memory = 200000});
    const convex_crowd *c = crowd_create(MOST_SHAPES);
    cr_expect_eq(find_pairs(small, c, 0).count, MOST_SHAPES * (MOST_SHAPES - 1) / 2);
    c = random_crowd(1, MOST_SHAPES, 1, 1);
    bk_convex_set *set = NULL;
    bk_error error;
    cr_expect_eq(bk_convex_set_create(small, points_of(c), c->shapes, c->count, &set, &error),
                 BK_ERROR_MEMORY);
    cr_expect_null(set);
}

Test(convex_set, names_what_is_wrong_and_goes_on) {
    bk_context *context = open_backend(BK_BACKEND_CPU);
    convex_crowd *c = crowd_create(2);
    bk_convex_set *set = NULL;
    bk_error error;
    meeting_pairs found;
    cr_assert_eq(bk_convex_set_create(context, points_of(c), c->shapes, 2, &set, NULL), BK_OK);
    const bk_pose good[2] = {0}, bad[2] = {[1].position = {0, INFINITY}};
    const struct {
        const bk_pose *poses;
        size_t count;
        double distance;
        const char *cause;
    } cases[] = {{bad, 2, 0, "the pose of shape 1"},
                 {good, 1, 0, "1 poses for 2 shapes"},
                 {NULL, 2, 0, "poses"},
                 {good, 2, -1, "distance"},
                 {good, 2, NAN, "distance"}};
    for (size_t k = 0; k < LENGTH(cases); k++) {
        cr_expect_eq(bk_convex_set_pairs(set, cases[k].poses, cases[k].count, cases[k].distance,
                                         &found.pairs, &found.count, &error),
                     BK_ERROR_INPUT);
        expect_contains(error.message, cases[k].cause);
        cr_expect(!found.pairs && found.count == 0);
        cr_expect_eq(bk_convex_set_pairs(set, NULL, 0, 0, &found.pairs, &found.count, NULL), BK_OK);
        cr_expect_eq(found.count, 1);
    }
    bk_convex_set_destroy(set);

    c->shapes[1].first = 1;
    cr_expect_eq(bk_convex_set_create(context, points_of(c), c->shapes, 2, &set, &error),
                 BK_ERROR_INPUT);
    expect_contains(error.message, "shape 1 has 8 points from 1 on");
    cr_assert_eq(bk_convex_set_create(context, points_of(c), NULL, 0, &set, NULL), BK_OK);
    cr_expect_eq(bk_convex_set_pairs(set, NULL, 0, 0, &found.pairs, &found.count, NULL), BK_OK);
    cr_expect_eq(found.count, 0);
    bk_convex_set_destroy(set);
}
