// Safe moves.
#include "exact_check.h"
#include "pieces.h"
#include "tests/exact/oracle.h"
#include "tests/support/real_scenes.h"
#include "tests/support/samples.h"

#include <buckram/contact.h>
#include <buckram/query.h>

#include <stdlib.h>
#include <string.h>

LIBRARY_SUITE(truncate);

static bk_context *one_thread(void) {
    return open_context((bk_context_options){.backend = BK_BACKEND_CPU, .threads = 1});
}

static outcome truncate_step(bk_context *context, const test_mesh *mesh) {
    bk_scene *scene = open_scene(context, mesh);
    const outcome truncated = truncate_in(scene, mesh);
    close_scene(scene);
    return truncated;
}

/// Of a vertex that moves. It also checks that the vertex has kept to its own move.
static double share_of(const test_mesh *mesh, const outcome *truncated, size_t v) {
    const vector move = vector_subtract(mesh->end[v], mesh->start[v]),
                 made = vector_subtract(truncated->positions[v], mesh->start[v]);
    const double share = measured(made, move), size = vector_length(move);
    const double rounding =
        (mesh->scalar == BK_FLOAT ? 2e-7 : 1e-15) * (vector_length(mesh->start[v]) + size);
    cr_expect(distance(made, vector_scale(fmin(fmax(share, 0), 1), move)) <= rounding,
              "vertex %zu has left its move", v);
    return share;
}

/// The mean share of the vertices that move, and the same weighted by the moves' lengths.
typedef struct motion_kept {
    double mean, by_length;
} motion_kept;

static motion_kept kept_by(const test_mesh *mesh, const outcome *truncated) {
    double shares = 0, count = 0, kept = 0, wanted = 0;
    for (size_t v = 0; v < mesh->vertex_count; v++) {
        const double length = distance(mesh->end[v], mesh->start[v]);
        if (length == 0) {
            cr_expect(same_point(truncated->positions[v], mesh->start[v]));
            continue;
        }
        const double share = share_of(mesh, truncated, v);
        shares += share;
        count++;
        kept += share * length;
        wanted += length;
    }
    return (motion_kept){shares / count, kept / wanted};
}

static size_t count_short(const test_mesh *mesh, const outcome *truncated, vertex_range range) {
    size_t count = 0;
    for (uint32_t v = range.first; v < range.end; v++)
        count += !same_point(truncated->positions[v], mesh->end[v]);
    return count;
}

/// In exact arithmetic. Only pairs that touch at the start are excused.
static size_t count_collisions(const test_mesh *mesh, outcome truncated) {
    const size_t count = mesh->vertex_count;
    vector *path = test_allocate(2 * count, sizeof *path);
    memcpy(path, mesh->start, count * sizeof *path);
    memcpy(path + count, truncated.positions, count * sizeof *path);
    truncated.path = path;
    truncated.counts[BK_COUNT_LEGS] = 1;
    truncated.counts[BK_COUNT_PINCHED] = 0;
    return count_unreported_collisions(mesh, all_candidates(mesh), &truncated);
}

static test_mesh *violent_step(unsigned seed) {
    random_stream random = random_open(41, seed);
    // Few bits give exact coincidences, and pairs that touch at the start.
    const int bits = random_one_in(&random, 4) ? 3 : 20;
    test_mesh *mesh = seed % 3 == 0   ? sample_pieces(&random, 12, bits)
                      : seed % 3 == 1 ? sample_soup(&random, 10, bits)
                                      : sample_stack(&random, 3, 2, 0.5);
    const bool has_pins = random_one_in(&random, 3);
    for (size_t v = 0; has_pins && v < mesh->vertex_count; v++)
        mesh->is_prescribed[v] = random_one_in(&random, 4);
    if (random_one_in(&random, 3)) mesh->thickness = random_power(&random, -9, -3);
    if (random_one_in(&random, 3)) mesh_transform(mesh, 1, xyz(900, -40, 3));
    if (random_one_in(&random, 2)) mesh_round_to_float(mesh);
    return mesh;
}

Test(truncate, violent_steps_pass_the_exact_oracle) {
    const unsigned steps = getenv("BUCKRAM_LONG_CAMPAIGN") ? 10000 : 150;
    unsigned cut = 0, held = 0, touching = 0, unsafe = 0;
    double kept = 0;
    for (unsigned seed = 0; seed < steps; seed++) {
        const test_mesh *mesh = violent_step(seed);
        outcome truncated = truncate_step(one_thread(), mesh);
        cr_expect_eq(count_collisions(mesh, truncated), 0, "seed %u collides", seed);
        cr_expect_eq(
            truncated.counts[BK_COUNT_MOVED],
            count_short(mesh, &truncated, (vertex_range){0, (uint32_t)mesh->vertex_count}));
        kept += kept_by(mesh, &truncated).mean / steps;
        cut += truncated.counts[BK_COUNT_MOVED] > 0;
        held += truncated.status == BK_PINCHED;
        touching += truncated.counts[BK_COUNT_TOUCHING] > 0;
        truncated.positions = mesh->end;
        unsafe += seed < 15 && count_collisions(mesh, truncated) > 0;
        release_all();
    }
    cr_expect(cut > steps * 9 / 10 && held > steps / 10 && touching > 0 && unsafe > 10,
              "the steps are too tame: %u, %u, %u, %u", cut, held, touching, unsafe);
    cr_expect_gt(kept, 0.25, "they keep %g", kept);
}

Test(truncate, no_pair_ends_closer_than_the_thickness_or_its_vertices_started) {
    size_t close = 0;
    for (unsigned seed = 0; seed < 20; seed++) {
        random_stream random = random_open(42, seed);
        test_mesh *mesh = sample_pieces(&random, 10, 20);
        mesh->thickness = 0.1;
        bk_scene *scene = open_scene(one_thread(), mesh);
        const bk_proximity_options options = {sizeof options, 1.01 * mesh->thickness, 0};
        cr_assert_eq(bk_proximity(scene, mesh_view(mesh, mesh->start), &options, NULL), BK_OK);
        const outcome near = outcome_of(scene);
        double *lacks = test_allocate(mesh->vertex_count, sizeof *lacks);
        for (size_t k = 0; k < 4 * near.pair_count; k++)
            lacks[near.vertices[k]] =
                fmax(lacks[near.vertices[k]],
                     options.distance - bk_result_distances(bk_scene_result(scene))[k / 4]);
        close += near.pair_count;

        const test_mesh *move = mesh_ending_at(mesh, truncate_in(scene, mesh).positions);
        const candidate_list pairs = all_candidates(move);
        exact_oracle *oracle = oracle_create();
        for (const candidate *pair = pairs.items; pair < pairs.items + pairs.count; pair++) {
            double lack = 0;
            for (int c = 0; c < 4; c++) lack = fmax(lack, lacks[pair->vertices[c]]);
            const double due = fmin(options.distance - lack, mesh->thickness) * (1 - 1e-9);
            const ccd_query query = candidate_query(move, pair);
            oracle_load(oracle, &query);
            cr_expect_geq(oracle_compare_distance(oracle, 1, due), 0, "seed %u", seed);
            if (lack == 0) cr_expect_geq(oracle_compare_distance(oracle, 0.5, due), 0);
        }
        oracle_destroy(oracle);
        release_all();
    }
    cr_expect_gt(close, 20);
}

Test(truncate, backends_threads_and_budgets_give_the_same_bytes) {
    bk_context *others[2] = {open_backend(BK_BACKEND_OPENCL),
                             open_context((bk_context_options){.backend = BK_BACKEND_CPU,
                                                               .threads = 3,
                                                               .instruction_set = BK_ISA_PORTABLE,
                                                               .max_memory = 4 << 20})};
    bk_context *first = one_thread();
    for (unsigned seed = 0; seed < 14; seed++) {
        test_mesh *mesh = seed < 12 ? violent_step(seed) : sample_generated("pile", 1000);
        if (seed == 13) mesh->thickness = 0.02;
        const outcome wanted = truncate_step(first, mesh);
        for (size_t k = 0; k < 2; k++) {
            const outcome got = truncate_step(others[k], mesh);
            cr_expect_arr_eq(got.positions, wanted.positions, mesh->vertex_count * sizeof(vector),
                             "seed %u", seed);
            cr_expect_arr_eq(got.counts, wanted.counts, sizeof got.counts);
        }
    }
}

Test(truncate, one_bad_spot_stops_only_its_surroundings) {
    test_mesh *mesh = mesh_create(1000);
    const vertex_range sheet = add_turned_sheet(mesh, 21, xyz(0, 0, 0.1), 2, 17, xyz(0, 0, -0.3));
    mesh_prescribe(mesh, mesh_add_triangle(mesh, xyz(0, 0, 0), xyz(0.05, 0, -0.01),
                                           xyz(0, 0.05, -0.01), still));
    const outcome truncated = truncate_step(one_thread(), mesh);
    cr_expect_eq(detect(one_thread(), mesh_ending_at(mesh, truncated.positions)).pair_count, 0);
    cr_expect_gt(count_short(mesh, &truncated, sheet), 0);
    for (uint32_t v = sheet.first; v < sheet.end; v++) {
        cr_expect_gt(share_of(mesh, &truncated, v), 0.25);
        if (hypot(mesh->start[v].x, mesh->start[v].y) > 0.25)
            cr_expect(same_point(truncated.positions[v], mesh->end[v]));
    }
}

Test(truncate, a_piece_gets_the_bytes_that_it_gets_alone) {
    bk_context *context = one_thread();
    for (unsigned seed = 0; seed < 12; seed++) {
        random_stream random = random_open(43, seed);
        test_mesh *both = mesh_create(400), *alone = NULL;
        both->thickness = seed % 2 ? 0.12 : 0;
        // One piece needs few rounds and the other many, in either order.
        for (int piece = 0; piece < 2; piece++) {
            const test_mesh *part = sample_stack(&random, 3, 4, (seed / 2 + piece) % 2 ? 0.7 : 0.1);
            const uint32_t first = (uint32_t)both->vertex_count;
            for (size_t v = 0; v < part->vertex_count; v++)
                mesh_add_vertex(both, vector_add(part->start[v], xyz(100.0 * piece, 0, 0)),
                                vector_subtract(part->end[v], part->start[v]));
            for (const uint32_t *c = part->triangles;
                 c < part->triangles + 3 * part->triangle_count; c += 3)
                mesh_add_face(both, first + c[0], first + c[1], first + c[2]);
            if (piece == 0) alone = mesh_copy(both);
        }
        cr_expect_arr_eq(truncate_step(context, both).positions,
                         truncate_step(context, alone).positions,
                         alone->vertex_count * sizeof(vector), "seed %u", seed);
    }
}

/// A wrinkled sheet that lies `height` thicknesses above a floor of many triangles, turned and
/// shifted by `variant`.
static test_mesh *low_sheet(double height, vector motion, unsigned variant) {
    random_stream random = random_open(44, variant);
    test_mesh *mesh = mesh_create(2000);
    mesh->thickness = 0.002;
    const vertex_range sheet =
        add_turned_sheet(mesh, 8, xyz(0, 0, height * mesh->thickness), 0.5, 17 * variant, motion);
    if (variant % 3 == 1) wrinkle(mesh, sheet, &random, 0.003);
    add_floor(mesh, 16);
    const rotation turn = random_rotation(&random);
    for (size_t v = 0; variant > 1 && v < mesh->vertex_count; v++) {
        mesh->start[v] = rotated(turn, mesh->start[v]);
        mesh->end[v] = rotated(turn, mesh->end[v]);
    }
    if (variant > 4) mesh_round_to_float(mesh);
    return mesh;
}

Test(truncate, a_sheet_within_its_thickness_slides_and_parts_but_does_not_sink) {
    bk_context *context = one_thread();
    const double heights[] = {0.3, 1, 1.0005};
    for (unsigned variant = 0; variant < 8; variant++)
        for (size_t k = 0; k < LENGTH(heights); k++) {
            const vector allowed[] = {{0.4, 0.13, 0}, {0.4, 0.13, 1e-4}, {0, 0, 0.5}};
            for (size_t m = 0; m < LENGTH(allowed); m++) {
                const outcome slid =
                    truncate_step(context, low_sheet(heights[k], allowed[m], variant));
                cr_expect_eq(slid.counts[BK_COUNT_MOVED], 0, "variant %u, %g high, move %zu: %zu",
                             variant, heights[k], m, slid.counts[BK_COUNT_MOVED]);
            }
            if (variant % 3 == 1) continue;
            const test_mesh *mesh = low_sheet(heights[k], xyz(0, 0, -1e-4), variant);
            const outcome pressed = truncate_step(context, mesh);
            cr_expect_lt(kept_by(mesh, &pressed).mean, 0.02, "variant %u", variant);
        }
}

Test(truncate, a_sliding_sheet_keeps_its_thickness_from_a_wall) {
    test_mesh *mesh = low_sheet(0.1, xyz(0.1, 0, 0), 0);
    mesh_prescribe(
        mesh, mesh_add_triangle(mesh, xyz(0.3, -2, -1), xyz(0.3, 2, -1), xyz(0.3, 0, 2), still));
    bk_scene *scene = open_scene(one_thread(), mesh);
    double front = 0;
    for (int step = 0; step < 8; step++)
        advance(mesh, truncate_in(scene, mesh).positions, xyz(0.1, 0, 0));
    for (uint32_t v = 0; v < 64; v++) front = fmax(front, mesh->start[v].x);
    cr_expect(front > 0.3 - 1.1 * mesh->thickness && front < 0.3 - mesh->thickness, "%g", front);
}

Test(truncate, what_is_pressed_for_long_stays_apart_and_can_leave) {
    bk_context *context = one_thread();
    for (int variant = 0; variant < 4; variant++) {
        test_mesh *mesh = mesh_create(200);
        const vertex_range sheet = add_turned_sheet(mesh, 3, xyz(0, 0, 0.1), 0.5, 17, still);
        add_floor(mesh, 8);
        mesh_transform(mesh, 1, xyz(0, 0, 3));
        mesh->thickness = variant % 2 ? 0.002 : 0;
        if (variant / 2) mesh->scalar = BK_FLOAT;
        bk_scene *scene = open_scene(context, mesh);
        outcome last = {.positions = mesh->start};
        for (int step = 0; step <= 60; step++) {
            for (uint32_t v = sheet.first; v < sheet.end; v++) {
                mesh->start[v] = last.positions[v];
                mesh->end[v] =
                    vector_add(mesh->start[v], step < 60 ? xyz(0, 0, -0.2) : xyz(0.7, 0.1, 0));
                cr_assert_gt(mesh->start[v].z, 3 + mesh->thickness);
            }
            if (mesh->scalar == BK_FLOAT) mesh_round_to_float(mesh);
            last = truncate_in(scene, mesh);
            cr_expect_eq(last.counts[BK_COUNT_TOUCHING], 0);
        }
        cr_expect_lt(mesh->start[0].z, 3 + 1.01 * mesh->thickness + 1e-5);
        cr_expect_eq(last.counts[BK_COUNT_MOVED], 0, "variant %d", variant);
    }
}

Test(truncate, a_thick_stack_lands_and_closes_up) {
    test_mesh *mesh = mesh_create(1000);
    mesh->thickness = 0.001;
    for (int k = 0; k < 20; k++)
        mesh_add_square(mesh, 3, xyz(0.003 * k, 0.001 * k, 0.01 + 0.002 * k), 1,
                        xyz(0.01, 0, -0.1));
    mesh_add_floor(mesh, 1, still);
    const outcome truncated = truncate_step(one_thread(), mesh);
    // One common step size would keep 0.09, and closing every gap 0.185.
    const double kept = kept_by(mesh, &truncated).mean;
    cr_expect_gt(kept, 0.12, "it keeps %g", kept);
    cr_expect_eq(detect(one_thread(), mesh_ending_at(mesh, truncated.positions)).pair_count, 0);
}

Test(truncate, close_layers_turn_together) {
    test_mesh *mesh = mesh_create(100);
    mesh->thickness = 0.002;
    mesh_add_triangle(mesh, xyz(-1, -1, 0), xyz(1, -1, 0), xyz(0, 1, 0), still);
    mesh_add_triangle(mesh, xyz(1, 0.5, 0.001), xyz(-1, 0.5, 0.001), xyz(0, 0, 0.001), still);
    for (size_t v = 0; v < mesh->vertex_count; v++) {
        const vector x = mesh->start[v];
        mesh->end[v] = xyz(0.8 * x.x - 0.6 * x.z + 5, x.y, 0.6 * x.x + 0.8 * x.z);
    }
    cr_expect_eq(truncate_step(one_thread(), mesh).counts[BK_COUNT_MOVED], 0);
}

Test(truncate, prescribed_vertices_are_held_back_only_by_what_stands_still) {
    bk_context *context = one_thread();
    // The sheet's move, and the floor's. The last floor ends within the thickness.
    const struct {
        double sheet, floor;
        bk_status status;
    } cases[] = {{-0.2, 0.05, BK_OK},
                 {0.3, 0.25, BK_OK},
                 {0, 0.25, BK_PINCHED},
                 {-0.2, 0.25, BK_PINCHED},
                 {0, 0.095, BK_OK}};
    for (size_t k = 0; k < 2 * LENGTH(cases); k++) {
        test_mesh *mesh = mesh_create(100);
        mesh->thickness = k % 2 ? 0.01 : 0;
        add_turned_sheet(mesh, 3, xyz(0, 0, 0.1), 0.5, 17, xyz(0, 0, cases[k / 2].sheet));
        const vertex_range floor = mesh_add_floor(mesh, 3, xyz(0, 0, cases[k / 2].floor));
        const outcome truncated = truncate_step(context, mesh);
        cr_expect_eq(truncated.status, cases[k / 2].status, "case %zu", k);
        cr_expect_eq(count_short(mesh, &truncated, floor), truncated.counts[BK_COUNT_PINCHED]);
        cr_expect_eq(count_collisions(mesh, truncated), 0);
        if (truncated.status == BK_PINCHED) cr_expect_geq(truncated.pinched[0], floor.first);
    }
}

Test(truncate, rods_and_points_stop_just_short) {
    test_mesh *mesh = mesh_create(100);
    mesh->thickness = 0.01;
    const uint32_t point = mesh_add_vertex(mesh, xyz(2, 2, 0.11), xyz(0, 0, -1));
    const vertex_range rod =
        mesh_add_rod(mesh, 1, xyz(-1, 0, 1.11), xyz(1, 0, 1.11), xyz(0, 0, -1));
    mesh_add_rod(mesh, 3, xyz(0, -1, 1), xyz(0, 1, 1), still);
    mesh_add_floor(mesh, 1, still);
    const outcome truncated = truncate_step(one_thread(), mesh);
    cr_expect_float_eq(share_of(mesh, &truncated, point), 0.09, 1e-3);
    cr_expect_float_eq(share_of(mesh, &truncated, rod.first), 0.09, 1e-3);

    // A rod that lies within the thickness slides along the other, over its joints.
    for (uint32_t v = rod.first; v < rod.end; v++) {
        mesh->start[v].z = 1.004;
        mesh->end[v] = vector_add(mesh->start[v], xyz(0.1, 0.8, 0));
    }
    const outcome slid = truncate_step(one_thread(), mesh);
    cr_expect_eq(count_short(mesh, &slid, rod), 0);
}

Test(truncate, what_touches_a_floor_is_listed_and_can_leave_by_its_front) {
    test_mesh *mesh = mesh_create(100);
    const uint32_t point = mesh_add_vertex(mesh, xyz(1, 0.3, 0), xyz(0, 0, 1));
    mesh_add_floor(mesh, 1, still);
    bk_scene *scene = open_scene(one_thread(), mesh);
    for (int thick = 0; thick < 2; thick++) {
        mesh->thickness = 0.01 * thick;
        const outcome truncated = truncate_in(scene, mesh);
        cr_expect_eq(truncated.counts[BK_COUNT_MOVED], 0);
        cr_expect(is_listed(truncated.touching, truncated.counts[BK_COUNT_TOUCHING], point));
    }
    mesh->end[point].z = -1;
    cr_expect(same_point(truncate_in(scene, mesh).positions[point], mesh->start[point]));
    cr_expect_eq(count_logged(BK_LOG_WARNING, "touch something at the start"), 1);
}

Test(truncate, welded_vertices_stop_as_one) {
    test_mesh *mesh = mesh_create(100);
    mesh->options.flags = BK_SCENE_WELD;
    const vector down = xyz(0, 0, -1);
    mesh_add_triangle(mesh, xyz(0, 0, 0.5), xyz(1, 0, 0.6), xyz(0, 1, 0.7), down);
    mesh_add_triangle(mesh, xyz(0, 0, 0.5), xyz(-1, 0, 0.2), xyz(0, -1, 0.3), down);
    mesh_add_floor(mesh, 1, still);
    const outcome truncated = truncate_step(one_thread(), mesh);
    cr_expect(same_point(truncated.positions[0], truncated.positions[3]));
    cr_expect(truncated.positions[0].z > 0 && truncated.positions[0].z < 0.1);
    cr_expect_eq(truncated.counts[BK_COUNT_TOUCHING], 0);
}

Test(truncate, bad_arguments_are_named_and_leave_the_output_alone) {
    test_mesh *mesh = mesh_create(100);
    mesh_add_triangle(mesh, xyz(0, 0, 1), xyz(1, 0, 1), xyz(0, 1, 1), xyz(0, 0, 1));
    bk_scene *scene = open_scene(one_thread(), mesh);
    const bk_view start = mesh_view(mesh, mesh->start), end = mesh_view(mesh, mesh->end);
    const double zeros[9] = {0}, broken[9] = {0, 0, 0, 0, NAN};
    double out[9] = {0};
    const bk_output output = bk_doubles_out(out, 3, 0);
    const struct {
        bk_view end;
        double thickness;
        bk_output output;
        const char *part;
    } cases[] = {{end, -1, output, "thickness"},
                 {end, NAN, output, "thickness"},
                 {bk_doubles(mesh->end, 2, 0), 0, output, "end"},
                 {bk_doubles(broken, 3, 0), 0, output, "end"},
                 {end, 0, bk_floats_out(out, 3, 0), "truncated"},
                 {end, 0, bk_doubles_out(NULL, 3, 0), "truncated"}};
    for (size_t k = 0; k < LENGTH(cases); k++) {
        bk_error error = {0};
        const bk_truncate_options options = {sizeof options, cases[k].thickness};
        cr_expect_eq(bk_truncate(scene, start, cases[k].end, &options, cases[k].output, &error),
                     BK_ERROR_INPUT);
        cr_expect(strstr(error.message, cases[k].part), "%s", error.message);
    }
    cr_expect_arr_eq(out, zeros, sizeof out);
    cr_expect_eq(bk_truncate(NULL, start, end, NULL, output, NULL), BK_ERROR_INPUT);
    cr_expect_eq(bk_truncate(scene, start, end, NULL, output, NULL), BK_OK);
    cr_expect_arr_eq(out, mesh->end, sizeof out);
}

static void expect_kept(const char *name, double least) {
    bk_context *context = one_thread();
    const test_mesh *mesh = read_real_scene(name);
    const outcome truncated = truncate_step(context, mesh);
    const motion_kept kept = kept_by(mesh, &truncated);
    cr_expect(kept.mean > least && kept.by_length > least, "%g and %g", kept.mean, kept.by_length);
    cr_expect_eq(detect(context, mesh_ending_at(mesh, truncated.positions)).pair_count, 0);
    cr_expect_leq(truncated.counts[BK_COUNT_ROUNDS], 24);
}

Test(truncate, armadillo_rollers_keeps_over_half_of_its_motion) {
    expect_kept("armadillo-rollers", 0.5);
}

Test(truncate, cloth_funnel_keeps_nearly_all_though_it_starts_tangled) {
    expect_kept("cloth-funnel", 0.98);
}
