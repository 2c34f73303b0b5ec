#include "steps.h"

#include <buckram/contact.h>

#include <float.h>
#include <string.h>

outcome outcome_of(const bk_scene *scene) {
    const bk_result *result = bk_scene_result(scene);
    const size_t rows = bk_result_count(result, BK_COUNT_PAIRS);
    outcome copy = {.pair_count = rows,
                    .earliest = bk_result_earliest(result),
                    .vertices = test_copy(bk_result_vertices(result), rows, sizeof(uint32_t[4])),
                    .faces = test_copy(bk_result_faces(result), rows, sizeof(uint32_t)),
                    .times = test_copy(bk_result_times(result), rows, sizeof(double)),
                    .normals = test_copy(bk_result_normals(result), rows, sizeof(double[3])),
                    .weights = test_copy(bk_result_weights(result), rows, sizeof(double[4])),
                    .points = test_copy(bk_result_points(result), rows, sizeof(double[3]))};
    for (size_t k = 0; k < LENGTH(copy.counts); k++)
        copy.counts[k] = k == BK_COUNT_MEMORY ? 0 : bk_result_count(result, (bk_count)k);
    copy.touching =
        test_copy(bk_result_touching(result), copy.counts[BK_COUNT_TOUCHING], sizeof(uint32_t));
    copy.pinched =
        test_copy(bk_result_pinched(result), copy.counts[BK_COUNT_PINCHED], sizeof(uint32_t));
    copy.tangled =
        test_copy(bk_result_tangled(result), copy.counts[BK_COUNT_TANGLED], sizeof(uint32_t));
    return copy;
}

outcome detect_in(bk_scene *scene, const test_mesh *mesh, uint64_t flags) {
    const bk_detect_options options = {
        .size = sizeof options, .thickness = mesh->thickness, .flags = flags};
    bk_error error = {0};
    const bk_status status = bk_detect(scene, mesh_view(mesh, mesh->start),
                                       mesh_view(mesh, mesh->end), &options, &error);
    cr_assert_eq(status, BK_OK, "%s", error.message);
    return outcome_of(scene);
}

static bk_output output_for(const test_mesh *mesh) {
    return (bk_output){test_allocate(mesh->vertex_count, sizeof(vector)), mesh->vertex_count, 0,
                       mesh->scalar};
}

static const vector *points_of(bk_output output) {
    if (output.scalar == BK_DOUBLE) return output.data;
    const float *floats = output.data;
    vector *points = test_allocate(output.count, sizeof *points);
    for (size_t v = 0; v < output.count; v++)
        points[v] = xyz(floats[3 * v], floats[3 * v + 1], floats[3 * v + 2]);
    return points;
}

outcome try_resolve(bk_scene *scene, const test_mesh *mesh, uint64_t rounds, bk_error *error) {
    const bk_output positions = output_for(mesh), velocities = output_for(mesh);
    bk_resolve_options options = mesh->response;
    options.size = sizeof options;
    options.rounds = rounds;
    options.flags |= BK_RESOLVE_PATH;
    options.velocities = mesh->wants_velocities ? &velocities : NULL;
    const bk_status status = bk_resolve(scene, mesh_view(mesh, mesh->start),
                                        mesh_view(mesh, mesh->end), &options, positions, error);
    outcome resolved = outcome_of(scene);
    resolved.status = status;
    resolved.positions = points_of(positions);
    resolved.position_count = mesh->vertex_count;
    if (status != BK_OK && status != BK_PINCHED) return resolved;
    const bk_result *result = bk_scene_result(scene);
    resolved.ending = bk_result_ending(result);
    resolved.zones = test_copy(bk_result_zones(result), mesh->vertex_count, sizeof(uint32_t));
    resolved.path =
        test_copy(bk_result_path(result), (resolved.counts[BK_COUNT_LEGS] + 1) * mesh->vertex_count,
                  sizeof(vector));
    for (size_t k = 0; k < LENGTH(resolved.qualities); k++)
        resolved.qualities[k] = bk_result_quality(result, (bk_quality)k);
    if (mesh->wants_velocities) resolved.velocities = points_of(velocities);
    if (options.flags & BK_RESOLVE_CONTACTS)
        resolved.impulses =
            test_copy(bk_result_impulses(result), resolved.pair_count, sizeof(vector));
    return resolved;
}

outcome resolve_in(bk_scene *scene, const test_mesh *mesh, uint64_t rounds) {
    bk_error error = {0};
    const outcome resolved = try_resolve(scene, mesh, rounds, &error);
    cr_assert(resolved.status == BK_OK || resolved.status == BK_PINCHED, "%s", error.message);
    cr_expect_eq(error.status, resolved.status);
    return resolved;
}

outcome truncate_in(bk_scene *scene, const test_mesh *mesh) {
    const bk_output positions = output_for(mesh);
    const bk_truncate_options options = {sizeof options, mesh->thickness};
    bk_error error = {0};
    const bk_status status = bk_truncate(scene, mesh_view(mesh, mesh->start),
                                         mesh_view(mesh, mesh->end), &options, positions, &error);
    cr_assert(status == BK_OK || status == BK_PINCHED, "%s", error.message);
    outcome truncated = outcome_of(scene);
    truncated.status = status;
    truncated.positions = points_of(positions);
    truncated.position_count = mesh->vertex_count;
    return truncated;
}

outcome detect(bk_context *context, const test_mesh *mesh) {
    bk_scene *scene = open_scene(context, mesh);
    const outcome found = detect_in(scene, mesh, 0);
    close_scene(scene);
    return found;
}

outcome resolve(bk_context *context, const test_mesh *mesh, uint64_t rounds) {
    bk_scene *scene = open_scene(context, mesh);
    const outcome resolved = resolve_in(scene, mesh, rounds);
    close_scene(scene);
    return resolved;
}

outcome resolve_certified(bk_context *context, const test_mesh *mesh, uint64_t rounds) {
    const outcome resolved = resolve(context, mesh, rounds);
    expect_certified(context, mesh, &resolved);
    return resolved;
}

double deviation(const test_mesh *mesh, const vector *positions) {
    double change = 0, motion = 0;
    for (size_t v = 0; v < mesh->vertex_count; v++) {
        const vector changed = vector_subtract(positions[v], mesh->end[v]);
        const vector moved = vector_subtract(mesh->end[v], mesh->start[v]);
        change += vector_dot(changed, changed);
        motion += vector_dot(moved, moved);
    }
    return sqrt(change / motion);
}

bool same_point(vector a, vector b) {
    return memcmp(&a, &b, sizeof a) == 0;
}

bool is_listed(const uint32_t *list, size_t count, uint32_t vertex) {
    for (size_t k = 0; k < count; k++)
        if (list[k] == vertex) return true;
    return false;
}

static bool has_pair(const outcome *found, const uint32_t pair[4], uint32_t face) {
    for (size_t row = 0; row < found->pair_count; row++)
        if (found->faces[row] == face &&
            memcmp(found->vertices + 4 * row, pair, sizeof(uint32_t[4])) == 0)
            return true;
    return false;
}

static void expect_list(const uint32_t *list, size_t count, const bool *is_member,
                        const test_mesh *mesh, const char *name) {
    size_t next = 0;
    for (uint32_t v = 0; v < mesh->vertex_count; v++)
        if (is_member[v] && (next == count || list[next++] != v))
            cr_assert_fail("the list of %s vertices goes wrong at vertex %u", name, v);
    cr_expect_eq(next, count, "%zu vertices are %s, but %zu are listed", next, name, count);
}

test_mesh mesh_of_leg(const test_mesh *mesh, const outcome *resolved, size_t leg) {
    test_mesh move = *mesh;
    move.start = test_copy(resolved->path + leg * mesh->vertex_count, 2 * mesh->vertex_count,
                           sizeof(vector));
    move.end = move.start + mesh->vertex_count;
    move.thickness = 0;
    move.options.thickness = NULL;
    return move;
}

void expect_certified(bk_context *context, const test_mesh *mesh, const outcome *resolved) {
    const size_t legs = resolved->counts[BK_COUNT_LEGS], size = mesh->vertex_count * sizeof(vector);
    cr_assert(legs == 1 || (legs > 1 && !(mesh->response.flags & BK_RESOLVE_STRAIGHT)));
    cr_assert(!size ||
                  (!memcmp(resolved->path, mesh->start, size) &&
                   !memcmp(resolved->path + legs * mesh->vertex_count, resolved->positions, size)),
              "the path does not lead from the start to the result");
    test_mesh move = mesh_of_leg(mesh, resolved, 0);
    bk_scene *scene = open_scene(context, &move);
    move.end = move.start;
    const outcome touching = detect_in(scene, &move, 0);
    bool *is_touching = test_allocate(mesh->vertex_count, sizeof(bool));
    bool *is_pinched = test_allocate(mesh->vertex_count, sizeof(bool));
    for (size_t k = 0; k < 4 * touching.pair_count; k++) is_touching[touching.vertices[k]] = true;
    for (size_t leg = 0; leg < legs; leg++) {
        move = mesh_of_leg(mesh, resolved, leg);
        const outcome left = detect_in(scene, &move, 0);
        for (size_t row = 0; row < left.pair_count; row++) {
            const uint32_t *pair = left.vertices + 4 * row;
            if (has_pair(&touching, pair, left.faces[row])) continue;
            for (int c = 0; c < 4; c++) is_pinched[pair[c]] = !mesh->is_prescribed[pair[c]];
        }
    }
    close_scene(scene);
    expect_list(resolved->touching, resolved->counts[BK_COUNT_TOUCHING], is_touching, mesh,
                "touching");
    expect_list(resolved->pinched, resolved->counts[BK_COUNT_PINCHED], is_pinched, mesh, "pinched");
    cr_expect_eq(resolved->status, resolved->counts[BK_COUNT_PINCHED] ? BK_PINCHED : BK_OK);

    size_t prescribed = 0, strayed = 0, moved = 0;
    for (size_t v = 0; v < mesh->vertex_count; v++) {
        prescribed += mesh->is_prescribed[v];
        strayed += mesh->is_prescribed[v] && !same_point(resolved->positions[v], mesh->end[v]);
        moved += vector_length(vector_subtract(resolved->positions[v], mesh->end[v])) != 0;
    }
    cr_expect_eq(strayed, 0, "%zu prescribed vertices missed their ends", strayed);
    cr_expect_eq(resolved->counts[BK_COUNT_MOVED], moved);
    if (prescribed == 0) cr_expect_eq(resolved->status, BK_OK, "pinched by nothing");
}

void expect_momentum_kept(const test_mesh *mesh, const outcome *resolved) {
    vector change = {0, 0, 0};
    double size = 0;
    for (size_t v = 0; v < mesh->vertex_count; v++) {
        const double mass = mesh_mass(mesh, v);
        change = vector_step(change, mass, vector_subtract(resolved->positions[v], mesh->end[v]));
        size += mass * (vector_length(mesh->start[v]) + vector_length(mesh->end[v]));
    }
    // Each round rounds the positions to the output's type, and sums in doubles round too.
    const double rounding = 64 * DBL_EPSILON + (mesh->scalar == BK_FLOAT ? FLT_EPSILON : 0);
    const double bound = (double)resolved->counts[BK_COUNT_ROUNDS] * rounding * size;
    cr_expect_leq(vector_length(change), bound, "momentum changed by %g; rounding explains %g",
                  vector_length(change), bound);
}

static void expect_equal_rows(const void *got, const void *wanted, size_t count, size_t size,
                              const char *name, const char *label) {
    size_t row = 0;
    while (row < count &&
           memcmp((const char *)got + row * size, (const char *)wanted + row * size, size) == 0)
        row++;
    cr_expect_eq(row, count, "%s: the %s differ first in row %zu of %zu", label, name, row, count);
}

void expect_unchanged(const test_mesh *mesh, const outcome *resolved) {
    cr_expect_eq(resolved->status, BK_OK);
    cr_expect_eq(resolved->counts[BK_COUNT_MOVED], 0);
    cr_expect_eq(resolved->counts[BK_COUNT_ZONES], 0);
    expect_equal_rows(resolved->positions, mesh->end, mesh->vertex_count, sizeof(vector),
                      "positions", "without contact");
}

void expect_described(const outcome *found) {
    const double rounding = 32 * DBL_EPSILON;
    for (size_t row = 0; row < found->pair_count; row++) {
        const int first_side = found->faces[row] == UINT32_MAX ? 2 : 1;
        double sums[2] = {0, 0};
        bool is_sound = isfinite(vector_length(vector_load(found->points + 3 * row))) &&
                        fabs(vector_length(vector_load(found->normals + 3 * row)) - 1) <= rounding;
        for (int c = 0; c < 4; c++) {
            const double weight = (c < first_side ? 1 : -1) * found->weights[4 * row + c];
            is_sound &= weight >= 0;
            sums[c >= first_side] += weight;
        }
        if (!(is_sound && fabs(sums[0] - 1) <= rounding && fabs(sums[1] - 1) <= rounding))
            cr_assert_fail("row %zu has a bad point, normal or weight", row);
    }
}

void expect_same_pairs(const outcome *got, const outcome *wanted, const char *label) {
    cr_assert_eq(got->status, wanted->status, "%s", label);
    for (size_t k = 0; k < LENGTH(got->counts); k++)
        if (got->counts[k] != wanted->counts[k])
            cr_assert_fail("%s: count %zu is %zu, not %zu", label, k, got->counts[k],
                           wanted->counts[k]);
    const size_t rows = got->pair_count;
    expect_equal_rows(got->vertices, wanted->vertices, rows, sizeof(uint32_t[4]), "pairs", label);
    expect_equal_rows(got->faces, wanted->faces, rows, sizeof(uint32_t), "faces", label);
    expect_equal_rows(got->times, wanted->times, rows, sizeof(double), "times", label);
    expect_equal_rows(&got->earliest, &wanted->earliest, 1, sizeof(double), "first times", label);
}

void expect_same_bytes(const outcome *got, const outcome *wanted, const char *label) {
    expect_same_pairs(got, wanted, label);
    const size_t rows = got->pair_count;
    expect_equal_rows(got->normals, wanted->normals, rows, sizeof(double[3]), "normals", label);
    expect_equal_rows(got->weights, wanted->weights, rows, sizeof(double[4]), "weights", label);
    expect_equal_rows(got->points, wanted->points, rows, sizeof(double[3]), "points", label);
    expect_equal_rows(got->touching, wanted->touching, got->counts[BK_COUNT_TOUCHING],
                      sizeof(uint32_t), "touching vertices", label);
    expect_equal_rows(got->pinched, wanted->pinched, got->counts[BK_COUNT_PINCHED],
                      sizeof(uint32_t), "pinched vertices", label);
    cr_assert_eq(got->position_count, wanted->position_count, "%s", label);
    expect_equal_rows(got->positions, wanted->positions, got->position_count, sizeof(vector),
                      "positions", label);
    expect_equal_rows(got->tangled, wanted->tangled, got->counts[BK_COUNT_TANGLED],
                      sizeof(uint32_t), "tangled vertices", label);
    cr_expect_eq(got->ending, wanted->ending, "%s", label);
    if (wanted->zones)
        expect_equal_rows(got->zones, wanted->zones, got->position_count, sizeof(uint32_t), "zones",
                          label);
    if (wanted->velocities)
        expect_equal_rows(got->velocities, wanted->velocities, got->position_count, sizeof(vector),
                          "velocities", label);
    if (wanted->impulses)
        expect_equal_rows(got->impulses, wanted->impulses, rows, sizeof(vector), "impulses", label);
}

void expect_earliest_of(const outcome *earliest, const outcome *full) {
    size_t first = 0;
    for (size_t row = 1; row < full->pair_count; row++)
        if (full->times[row] < full->times[first]) first = row;
    const double least = full->pair_count ? full->times[first] : INFINITY;
    cr_expect_eq(full->earliest, least);
    cr_expect_eq(earliest->earliest, least, "%a is not the least time, %a", earliest->earliest,
                 least);
    cr_assert_eq(earliest->pair_count, full->pair_count > 0);
    if (full->pair_count == 0) return;
    cr_expect_eq(earliest->times[0], least);
    cr_expect_eq(earliest->faces[0], full->faces[first]);
    cr_expect_arr_eq(earliest->vertices, full->vertices + 4 * first, sizeof(uint32_t[4]));
    cr_expect_arr_eq(earliest->normals, full->normals + 3 * first, sizeof(double[3]));
    cr_expect_arr_eq(earliest->weights, full->weights + 4 * first, sizeof(double[4]));
    cr_expect_arr_eq(earliest->points, full->points + 3 * first, sizeof(double[3]));
}

void advance(test_mesh *mesh, const vector *reached, vector acceleration) {
    for (size_t v = 0; v < mesh->vertex_count; v++) {
        const vector velocity = vector_subtract(reached[v], mesh->start[v]);
        mesh->start[v] = reached[v];
        mesh->end[v] =
            vector_step(vector_add(reached[v], velocity), !mesh->is_prescribed[v], acceleration);
    }
}
