// The legs of `resolve`: --straight, and the folder of --path.
#include "program.h"

#include "host/io/mesh.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

static void enter(void) {
    program_enter();
    write_roof();
}

TestSuite(path, .init = enter, .fini = program_leave);

#define RESOLVE "resolve " OVER_ROOF "-o out.ply "

typedef struct leg_name {
    char text[40];
} leg_name;

static leg_name name_of_leg(size_t leg) {
    leg_name name;
    snprintf(name.text, sizeof name.text, "legs/leg_%04zu.ply", leg);
    return name;
}

/// Whether the mesh `part` has exactly the positions of the vertices of `whole` from `first` on.
static bool holds(const char *whole, size_t first, const char *part) {
    const bk_view all = bk_mesh_positions(good_mesh(whole)),
                  some = bk_mesh_positions(good_mesh(part));
    return all.scalar == some.scalar && all.count >= first + some.count &&
           !memcmp(bk_view_address(all, first), some.data, some.count * some.stride);
}

/// Checks the folder of a run, and returns its legs.
static size_t expect_path(const json_t *report, const char *start, const char *obstacle) {
    const size_t legs = (size_t)number_at(report, "legs");
    cr_expect(holds(name_of_leg(0).text, 0, start));
    cr_expect(holds(name_of_leg(legs).text, 0, "out.ply"));
    cr_expect_not(exists(name_of_leg(legs + 1).text));
    for (size_t leg = 0; leg < legs; leg++) {
        const leg_name from = name_of_leg(leg), to = name_of_leg(leg + 1);
        cr_expect(holds(to.text, 1, obstacle));
        cr_expect_eq(bk_mesh_triangles(good_mesh(to.text)).count, 2);
        char line[LONGEST_LINE];
        snprintf(line, sizeof line, "detect %s %s", from.text, to.text);
        expect_json(buckram_json(0, line), "earliest_toi", "null");
    }
    return legs;
}

Test(path, clean_legs_arrive_where_a_straight_move_does_not) {
    const json_t *report = buckram_json(0, RESOLVE "--path legs");
    cr_expect_gt(expect_path(report, "before.obj", "roof.obj"), 1);
    cr_expect(holds("out.ply", 0, "behind.obj"));
    cr_expect_eq(number_at(report, "largest_correction"), 0);
    cr_expect_str_eq(text_at(report, "digest"), text_at(buckram_json(0, RESOLVE), "digest"));

    const json_t *straight = buckram_json(0, RESOLVE "--path legs --straight");
    cr_expect_eq(expect_path(straight, "before.obj", "roof.obj"), 1);
    cr_expect_gt(number_at(straight, "largest_correction"), 0.1);
}

Test(path, bench_takes_one_leg_too) {
    cr_expect_str_neq(
        text_at(buckram_json(0, "bench " OVER_ROOF "--resolve"), "digest"),
        text_at(buckram_json(0, "bench " OVER_ROOF "--resolve --straight"), "digest"));
    expect_contains(buckram(2, "bench " OVER_ROOF "--straight").err, "--resolve");
}

static void write_in_floats(const char *from, const char *to) {
    const bk_mesh *mesh = good_mesh(from);
    const bk_view positions = bk_mesh_positions(mesh);
    float floats[12];
    cr_assert_leq(3 * positions.count, LENGTH(floats));
    for (size_t k = 0; k < 3 * positions.count; k++)
        floats[k] = (float)((const double *)positions.data)[k];
    cr_assert_eq(bk_mesh_write(to, bk_floats(floats, positions.count, 0), bk_mesh_triangles(mesh),
                               NULL, 0, NULL),
                 BK_OK);
}

Test(path, a_step_in_floats_has_legs_in_floats) {
    write_in_floats("before.obj", "before.ply");
    write_in_floats("behind.obj", "behind.ply");
    write_in_floats("roof.obj", "roof.ply");
    const json_t *report =
        buckram_json(0, "resolve before.ply behind.ply --obstacle roof.ply -o out.ply --path legs");
    cr_expect_gt(expect_path(report, "before.ply", "roof.ply"), 1);
}

Test(path, only_the_legs_of_an_earlier_path_are_removed) {
    static const char *const others[] = {"legs/leg_0009.obj", "legs/leg_9.ply", "legs/notes",
                                         "legs/frame_0009.ply", "legs/leg_0009.ply.old"};
    cr_assert_eq(mkdir("legs", 0700), 0);
    for (size_t i = 0; i < LENGTH(others); i++) write_text(others[i], "mine");
    write_text("legs/leg_0009.ply", "stale");
    buckram(0, RESOLVE "--path legs");
    cr_expect_not(exists("legs/leg_0009.ply"));
    for (size_t i = 0; i < LENGTH(others); i++) cr_expect_str_eq(read_text(others[i]), "mine");
}

Test(path, a_failure_changes_no_leg) {
    cr_assert_eq(mkdir("legs", 0700), 0);
    write_text("legs/leg_0000.ply", "earlier");
    write_text("legs/leg_0009.ply", "earlier");
    buckram(4, "resolve " OVER_ROOF "-o /dev/full --path legs");
    buckram(4, RESOLVE "--zones /dev/full --path legs");
    cr_assert_eq(mkdir("legs/leg_0010.ply", 0700), 0);
    expect_contains(buckram(2, RESOLVE "--path legs").err, "legs/leg_0010.ply");
    expect_contains(buckram(2, RESOLVE "--path t0.obj").err, "t0.obj");
    cr_expect_not(exists("out.ply") || exists("legs/leg_0001.ply"));
    cr_expect_str_eq(read_text("legs/leg_0000.ply"), "earlier");
    cr_expect_str_eq(read_text("legs/leg_0009.ply"), "earlier");
}
