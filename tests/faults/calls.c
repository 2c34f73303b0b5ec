#include "calls.h"

#include "tests/support/contexts.h"
#include "tests/support/samples.h"

#include <buckram/contact.h>
#include <buckram/dent.h>
#include <buckram/repair.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_VERTICES = 32, PROBES = 2, OBJECTS = 3 };

static const double probes[PROBES][3] = {{0.3, 0.4, 0.5}, {2, 2, 2.1}};

/// Two sheets that poke through each other and a floor, each an object, with a repeated face, a
/// welded vertex and a rod.
static const test_mesh *the_mesh(void) {
    static test_mesh *mesh;
    if (mesh) return mesh;
    mesh = sample_with_every_feature(1, BK_SOLVER_JACOBI);

    const uint32_t twin =
        mesh_add_vertex(mesh, mesh->start[7], vector_subtract(mesh->end[7], mesh->start[7]));
    mesh_add_edge(mesh, twin, mesh_add_vertex(mesh, xyz(2, 2, 2), xyz(0, 0, 0)));
    mesh_add_face(mesh, mesh->triangles[1], mesh->triangles[2], mesh->triangles[0]);
    static const uint32_t objects[] = {0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2, 1, 1};
    static const uint8_t self_collision[OBJECTS] = {1, 1, 0};
    static const double friction[OBJECTS] = {0.1, 0.4, 0.5};
    cr_assert_eq(mesh->vertex_count, LENGTH(objects));
    mesh->options.objects = objects;
    mesh->options.object_count = OBJECTS;
    mesh->options.self_collision = self_collision;
    mesh->options.friction = friction;
    mesh->options.flags = BK_SCENE_WELD;
    mesh->options = mesh_options(mesh);
    return mesh;
}

static bk_view view_of(const vector *points) {
    return bk_doubles(points, the_mesh()->vertex_count, 0);
}

static bk_view start(void) {
    return view_of(the_mesh()->start);
}

static bk_view end(void) {
    return view_of(the_mesh()->end);
}

static bool is_done(bk_status status) {
    return status == BK_OK || status == BK_PINCHED;
}

static void digest(session *s, const void *bytes, size_t size) {
    for (size_t k = 0; bytes && k < size; k++)
        s->digest = (s->digest ^ ((const unsigned char *)bytes)[k]) * UINT64_C(0x100000001b3);
}

static bk_status digest_array(session *s, bk_status status, const void *bytes, size_t size) {
    if (is_done(status)) digest(s, bytes, size);
    return status;
}

static bk_status digest_result(session *s, bk_status status) {
    const bk_result *result = bk_scene_result(s->scene);
    const size_t rows = bk_result_count(result, BK_COUNT_PAIRS);
    REQUIRE(is_done(status) || rows == 0, "a step that failed has a result");
    for (int what = 0; what <= BK_COUNT_LEGS; what++)
        if (what != BK_COUNT_MEMORY)
            digest(s, &(size_t){bk_result_count(result, (bk_count)what)}, sizeof(size_t));
    digest(s, bk_result_vertices(result), rows * sizeof(uint32_t[4]));
    digest(s, bk_result_times(result), rows * sizeof(double));
    digest(s, bk_result_normals(result), rows * sizeof(double[3]));
    digest(s, bk_result_impulses(result), rows * sizeof(double[3]));
    digest(s, bk_result_forces(result), sizeof(double[3]));
    digest(s, bk_result_torques(result), sizeof(double[3]));
    digest(s, bk_result_distances(result), rows * sizeof(double));
    const size_t index = sizeof(uint32_t);
    digest(s, bk_result_touching(result), bk_result_count(result, BK_COUNT_TOUCHING) * index);
    digest(s, bk_result_pinched(result), bk_result_count(result, BK_COUNT_PINCHED) * index);
    digest(s, bk_result_tangled(result), bk_result_count(result, BK_COUNT_TANGLED) * index);
    digest(s, bk_result_zones(result), the_mesh()->vertex_count * index);
    return status;
}

/// Outputs that are also inputs, which a failure must leave alone and a retry must find whole.
typedef struct {
    vector points[MOST_VERTICES];
    const vector *given;
} in_place;

static bk_output begin_in_place(in_place *array, const vector *given) {
    array->given = given;
    memcpy(array->points, given, the_mesh()->vertex_count * sizeof *given);
    return bk_doubles_out(array->points, the_mesh()->vertex_count, 0);
}

static bk_status end_in_place(session *s, bk_status status, const in_place *array) {
    const size_t size = the_mesh()->vertex_count * sizeof(vector);
    REQUIRE((memcmp(array->points, array->given, size) != 0) == is_done(status),
            "positions must move if and only if the call succeeds: %s", s->error.message);
    return digest_result(s, digest_array(s, status, array->points, size));
}

static bk_triangles triangles(void) {
    return bk_indices(the_mesh()->triangles, the_mesh()->triangle_count);
}

static bk_status detect(session *s) {
    // A fault in a late column is made good without a word, so those have tests of their own.
    const bk_detect_options options = {sizeof options, 0.6, 0,
                                       BK_COLUMN_VERTICES | BK_COLUMN_TIMES | BK_COLUMN_NORMALS};
    return digest_result(s, bk_detect(s->scene, start(), end(), &options, &s->error));
}

static bk_status detect_earliest(session *s) {
    const bk_detect_options options = {.size = sizeof options, .flags = BK_DETECT_EARLIEST};
    return digest_result(s, bk_detect(s->scene, start(), end(), &options, &s->error));
}

static bk_status create(session *s) {
    bk_scene_destroy(s->scene);
    const bk_status status = bk_scene_create(s->context, start(), triangles(), &the_mesh()->options,
                                             &s->scene, &s->error);
    REQUIRE((s->scene != NULL) == (status == BK_OK), "a scene comes with success alone");
    return status == BK_OK ? detect_earliest(s) : status;
}

static bk_status remesh(session *s) {
    const bk_status status =
        bk_scene_remesh(&s->scene, end(), triangles(), &the_mesh()->options, &s->error);
    return status == BK_OK ? detect_earliest(s) : status;
}

static bk_status resolve_with(session *s, bk_resolve_options options) {
    in_place positions;
    vector velocities[MOST_VERTICES] = {0};
    options.size = sizeof options;
    if (s->starts_cold) options.flags &= ~(uint64_t)BK_RESOLVE_WARM_START;
    options.velocities = &(bk_output){velocities, the_mesh()->vertex_count, 0, BK_DOUBLE};
    const bk_output resolved = begin_in_place(&positions, the_mesh()->end);
    const bk_status status =
        bk_resolve(s->scene, start(), view_of(positions.points), &options, resolved, &s->error);
    return end_in_place(s, digest_array(s, status, velocities, sizeof velocities), &positions);
}

static bk_status resolve(session *s) {
    return resolve_with(s, the_mesh()->response);
}

static bk_status resolve_rigid(session *s) {
    bk_scene_options options = the_mesh()->options;
    options.rigid = (const uint32_t[]){0};
    options.rigid_count = 1;
    options.guide_count = 0;
    const bk_status status = bk_scene_remesh(&s->scene, start(), triangles(), &options, &s->error);
    return status == BK_OK ? resolve_with(s, (bk_resolve_options){0}) : status;
}

static bk_status resolve_warm(session *s) {
    return resolve_with(s,
                        (bk_resolve_options){.thickness = 0.004,
                                             .flags = BK_RESOLVE_WARM_START | BK_RESOLVE_FORCES});
}

static bk_status resolve_by_fail_safe(session *s) {
    const bk_status status = resolve_with(s, (bk_resolve_options){.rounds = 1});
    REQUIRE(!is_done(status) ||
                bk_result_ending(bk_scene_result(s->scene)) == BK_ENDED_BY_FAIL_SAFE,
            "the step must need the fail-safe");
    return status;
}

static bk_status truncate_moves(session *s) {
    const bk_truncate_options options = {sizeof options, 0.2};
    in_place positions;
    const bk_output truncated = begin_in_place(&positions, the_mesh()->end);
    const bk_status status =
        bk_truncate(s->scene, start(), view_of(positions.points), &options, truncated, &s->error);
    return end_in_place(s, status, &positions);
}

static bk_status solve_pairs(session *s) {
    double times[3];
    const bk_ccd_options options = {.size = sizeof options, .thickness = 0.3};
    return digest_array(s,
                        bk_ccd(s->context, BK_EDGE_EDGE, bk_doubles(the_mesh()->start + 2, 12, 0),
                               bk_doubles(the_mesh()->end + 2, 12, 0), &options, times, &s->error),
                        times, sizeof times);
}

static bk_status find_closest_with(session *s, bk_view positions, bk_closest_options options) {
    double distances[PROBES];
    options.size = sizeof options;
    return digest_array(s,
                        bk_closest_points(s->scene, positions, bk_doubles(probes, PROBES, 0),
                                          &options, distances, &s->error),
                        distances, sizeof distances);
}

static bk_status find_closest(session *s) {
    return find_closest_with(s, end(), (bk_closest_options){.object = 2, .flags = BK_QUERY_SIGNED});
}

static bk_status find_closest_again(session *s) {
    return find_closest_with(s, (bk_view){0},
                             (bk_closest_options){.flags = BK_QUERY_SAME_POSITIONS});
}

static bk_status cast_rays(session *s) {
    static const double down[PROBES][3] = {{0, 0, -1}, {0, 0.1, -1}};
    double distances[PROBES];
    return digest_array(s,
                        bk_cast_rays(s->scene, end(), bk_doubles(probes, PROBES, 0),
                                     bk_doubles(down, PROBES, 0), NULL, distances, &s->error),
                        distances, sizeof distances);
}

static bk_status find_proximity(session *s) {
    const bk_proximity_options options = {sizeof options, 0.2, 0};
    return digest_result(s, bk_proximity(s->scene, end(), &options, &s->error));
}

static bk_status digest_terms(session *s, bk_status status) {
    REQUIRE((s->terms != NULL) == (status == BK_OK), "terms come with success alone");
    if (status != BK_OK) return status;
    const bk_terms_info *info = bk_terms_describe(s->terms);
    REQUIRE(info->energy > 0, "some pairs must be in range");
    return digest_array(s, status, &info->energy, sizeof info->energy);
}

static bk_status measure_barrier(session *s) {
    const bk_barrier_options options = {.size = sizeof options, .start = start()};
    return digest_terms(s, bk_barrier(s->scene, end(), 0.1, &options, &s->terms, &s->error));
}

static bk_status differentiate(session *s) {
    const size_t count = the_mesh()->vertex_count;
    vector rows[2][MOST_VERTICES] = {0};
    bk_pair_blocks pairs = {0};
    bk_block_matrix sum = {0};
    const bk_hessian_kind kind = BK_HESSIAN_PROJECTED;
    bk_status status = bk_terms_gradient(s->terms, bk_doubles_out(rows[0], count, 0), &s->error);
    if (status == BK_OK) status = bk_terms_pair_hessians(s->terms, kind, &pairs, &s->error);
    digest_array(s, status, pairs.vertices, pairs.count * sizeof(uint32_t[4]));
    digest_array(s, status, pairs.blocks, pairs.count * sizeof(double[144]));
    if (status == BK_OK)
        status = bk_terms_hessian_times(s->terms, kind, end(), bk_doubles_out(rows[1], count, 0),
                                        &s->error);
    if (status == BK_OK) status = bk_terms_hessian(s->terms, kind, &sum, &s->error);
    digest_array(s, status, rows, sizeof rows);
    return digest_array(s, status, sum.blocks, sum.block_count * sizeof(double[9]));
}

static bk_status measure_friction(session *s) {
    const bk_status status =
        digest_terms(s, bk_friction(s->scene, end(), start(), 0.1, NULL, &s->terms, &s->error));
    return status == BK_OK ? differentiate(s) : status;
}

static bk_status measure_objects_with(session *s, uint64_t flags) {
    const bk_object_distance_options options = {.size = sizeof options, .flags = flags};
    double distances[OBJECTS];
    return digest_array(
        s, bk_object_distances(s->scene, end(), NULL, OBJECTS, &options, distances, &s->error),
        distances, sizeof distances);
}

static bk_status measure_objects(session *s) {
    return measure_objects_with(s, 0);
}

static bk_status measure_depths(session *s) {
    return measure_objects_with(s, BK_QUERY_SIGNED);
}

static bk_status sample_field(session *s) {
    double distances[PROBES];
    return digest_array(
        s, bk_field_sample(s->field, bk_doubles(probes, PROBES, 0), distances, NULL, &s->error),
        distances, sizeof distances);
}

static bk_status create_field(session *s) {
    const bk_field_options options = {
        .size = sizeof options, .tolerance = 2, .flags = BK_FIELD_UNSIGNED};
    bk_field_destroy(s->field);
    const bk_status status = bk_field_create(s->scene, end(), &options, &s->field, &s->error);
    REQUIRE((s->field != NULL) == (status == BK_OK), "a field comes with success alone");
    return status == BK_OK ? sample_field(s) : status;
}

static bk_status digest_tangles(session *s, bk_status status, bk_tangles *tangles) {
    REQUIRE((tangles != NULL) == is_done(status), "tangles come with success alone");
    const size_t count = bk_tangles_count(tangles, BK_TANGLE_PAIRS);
    digest(s, bk_tangles_pairs(tangles), count * sizeof(uint32_t[2]));
    digest(s, bk_tangles_segments(tangles), count * sizeof(double[6]));
    bk_tangles_destroy(tangles);
    return status;
}

static bk_status intersect(session *s) {
    const bk_intersect_options options = {sizeof options, BK_INTERSECT_CURVES};
    bk_tangles *tangles = NULL;
    const bk_status status = bk_intersect(s->scene, end(), &options, &tangles, &s->error);
    return digest_tangles(s, status, tangles);
}

static bk_status untangle(session *s) {
    const bk_untangle_options options = {.size = sizeof options, .thickness = 1e-3, .rounds = 2};
    in_place positions;
    const bk_output untangled = begin_in_place(&positions, the_mesh()->end);
    bk_tangles *left = NULL;
    const bk_status status =
        bk_untangle(s->scene, view_of(positions.points), &options, untangled, &left, &s->error);
    return end_in_place(s, digest_tangles(s, status, left), &positions);
}

static bk_status repair_frame(session *s) {
    bk_repair_options options = {.size = sizeof options, .previous = start()};
    // Its stages are calls of their own here, so CI takes a repeated frame, which skips them.
    if (!getenv("BUCKRAM_EVERY_FAULT")) options.previous_frame = end();
    in_place positions;
    const bk_output repaired = begin_in_place(&positions, the_mesh()->end);
    bk_tangles *left = NULL;
    const bk_status status =
        bk_repair_frame(s->scene, view_of(positions.points), &options, repaired, &left, &s->error);
    return end_in_place(s, digest_tangles(s, status, left), &positions);
}

static bk_status dent(session *s) {
    const bk_dent_object objects[OBJECTS] = {{.translate = {1}, .rotate = {1}}};
    const bk_dent_options options = {sizeof options, objects, OBJECTS, 0};
    in_place positions;
    const bk_output dented = begin_in_place(&positions, the_mesh()->end);
    return end_in_place(
        s, bk_dent(s->scene, view_of(positions.points), &options, dented, &s->error), &positions);
}

static bk_status dent_in_vain(session *s) {
    const bk_dent_object objects[OBJECTS] = {
        {.rigidity = INFINITY}, {.rigidity = INFINITY}, {.rigidity = INFINITY}};
    const bk_dent_options options = {sizeof options, objects, OBJECTS, 0};
    vector dented[MOST_VERTICES] = {0};
    const bk_status status = bk_dent(
        s->scene, end(), &options, bk_doubles_out(dented, the_mesh()->vertex_count, 0), &s->error);
    REQUIRE(status != BK_OK, "objects that never move must be left pinched");
    return digest_result(s, digest_array(s, status, dented, sizeof dented));
}

static bk_status detect_rigid(session *s) {
    const bk_move moves[OBJECTS] = {{.end.rotation = {0, 0.05, 0, 1}}};
    return digest_result(s, bk_detect_rigid(s->scene, moves, OBJECTS, NULL, &s->error));
}

static bk_status collide_rigid(session *s) {
    const bk_pose poses[OBJECTS] = {{.position[2] = 0.01}};
    uint8_t collisions[3] = {0};
    return digest_array(
        s, bk_rigid_collisions(s->scene, poses, OBJECTS, NULL, 3, NULL, collisions, &s->error),
        collisions, sizeof collisions);
}

static bk_status measure_rigid(session *s) {
    const bk_pose poses[OBJECTS] = {{.position[2] = 5}};
    double distances[3] = {0};
    return digest_array(
        s, bk_rigid_distances(s->scene, poses, OBJECTS, NULL, 3, NULL, distances, &s->error),
        distances, sizeof distances);
}

static bk_status move_proxy(session *s) {
    bk_pose poses[OBJECTS] = {{.position[2] = 5}};
    const bk_pose goal = {{0.1, 0, -1}, {0.1, 0, 0, 1}};
    const bk_status status =
        bk_move_proxy(s->scene, poses, OBJECTS, 0, &goal, 0.01, NULL, &s->error);
    REQUIRE((poses->position[2] == 5) == (status != BK_OK), "the proxy moves with success alone");
    return digest_array(s, status, poses, sizeof poses);
}

static bk_status measure_hulls(session *s) {
    const bk_convex shapes[2] = {{.count = 4}, {.first = 4, .count = 4}};
    double distance = 0;
    return digest_array(s,
                        bk_convex_distances(s->context, end(), shapes, 2, (const uint32_t[]){0, 1},
                                            1, NULL, &distance, &s->error),
                        &distance, sizeof distance);
}

static bk_status pair_hulls(session *s) {
    const uint32_t *pairs = NULL;
    size_t count = 0;
    const bk_status status =
        bk_convex_set_pairs(s->convex_set, NULL, 0, 0.5, &pairs, &count, &s->error);
    REQUIRE((count > 0) == (status == BK_OK), "pairs come with success alone");
    return digest_array(s, status, pairs, count * sizeof(uint32_t[2]));
}

static bk_status create_convex_set(session *s) {
    bk_convex shapes[9];
    for (uint32_t k = 0; k < LENGTH(shapes); k++)
        shapes[k] = (bk_convex){.first = k / 2, .count = k + 1, .pose.position[0] = k};
    bk_convex_set_destroy(s->convex_set);
    const bk_status status =
        bk_convex_set_create(s->context, end(), shapes, LENGTH(shapes), &s->convex_set, &s->error);
    REQUIRE((s->convex_set != NULL) == (status == BK_OK), "a set comes with success alone");
    return status == BK_OK ? pair_hulls(s) : status;
}

const library_call library_calls[] = {
    {"bk_scene_create", create, NULL, false},
    {"bk_scene_remesh", remesh, detect, false},
    {"bk_detect", detect, NULL, false},
    {"bk_detect of the earliest", detect_earliest, detect, false},
    {"bk_resolve", resolve, NULL, false},
    {"bk_resolve from a warm start", resolve_warm, resolve_warm, false},
    {"bk_resolve by the fail-safe", resolve_by_fail_safe, NULL, false},
    {"bk_resolve with a rigid object", resolve_rigid, NULL, false},
    {"bk_truncate", truncate_moves, NULL, false},
    {"bk_ccd", solve_pairs, NULL, false},
    {"bk_closest_points", find_closest, NULL, false},
    {"bk_closest_points at the same positions", find_closest_again, find_closest, true},
    {"bk_cast_rays", cast_rays, NULL, false},
    {"bk_proximity", find_proximity, cast_rays, false},
    {"bk_barrier", measure_barrier, NULL, false},
    {"the barrier's derivatives", differentiate, measure_barrier, false},
    {"bk_friction", measure_friction, NULL, false},
    {"bk_object_distances", measure_objects, NULL, false},
    {"bk_object_distances with depths", measure_depths, NULL, false},
    {"bk_field_create", create_field, NULL, false},
    {"bk_field_sample", sample_field, create_field, false},
    {"bk_intersect", intersect, NULL, false},
    {"bk_untangle", untangle, NULL, false},
    {"bk_repair_frame", repair_frame, NULL, false},
    {"bk_dent", dent, NULL, false},
    {"bk_dent in vain", dent_in_vain, NULL, false},
    {"bk_detect_rigid", detect_rigid, NULL, false},
    {"bk_rigid_collisions", collide_rigid, NULL, false},
    {"bk_rigid_distances", measure_rigid, collide_rigid, false},
    {"bk_move_proxy", move_proxy, NULL, false},
    {"bk_convex_distances", measure_hulls, NULL, false},
    {"bk_convex_set_create", create_convex_set, NULL, false},
    {"bk_convex_set_pairs", pair_hulls, create_convex_set, false},
    {0}};

const library_call *library_call_named(const char *name) {
    const library_call *call = library_calls;
    while (strcmp(call->name, name) != 0) call++;
    return call;
}

bk_status session_prepare(session *s, const library_call *call) {
    const bk_status status = bk_scene_create(s->context, start(), triangles(), &the_mesh()->options,
                                             &s->scene, &s->error);
    if (status != BK_OK || !call->prepare) return status;
    return session_run(s, &(library_call){.run = call->prepare});
}

bk_status session_run(session *s, const library_call *call) {
    s->digest = 1;
    s->error = (bk_error){0};
    const bk_status status = call->run(s);
    return is_done(status) ? BK_OK : status;
}

void session_clear(session *s) {
    bk_convex_set_destroy(s->convex_set);
    bk_field_destroy(s->field);
    bk_scene_destroy(s->scene);
    *s = (session){.context = s->context};
}

uint64_t digest_of_call(bk_context *context, const library_call *call) {
    session s = {.context = context};
    REQUIRE(session_prepare(&s, call) == BK_OK && session_run(&s, call) == BK_OK, "%s: %s",
            call->name, s.error.message);
    const uint64_t found = s.digest;
    session_clear(&s);
    return found;
}
