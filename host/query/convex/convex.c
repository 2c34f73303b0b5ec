// Batches of convex pairs. All get room for a small polytope, and the few that outgrow it start
// again with a larger one, so that no answer depends on its batch.
#include "convex.h"

#include "set.h"

enum {
    SMALL_POLYTOPE = 32,
    LARGE_POLYTOPE = 2048,
    LARGEST_ROOM = 32 << 20, ///< Bytes for one launch,
    MOST_POINTS = 1 << 22,   ///< and the points of its pairs, which bound its work.
};

typedef struct {
    bk_workspace workspace;
    bk_buffer points, hulls, pairs, vertices, facets, answers;
    const bk_convex *shapes;
    const uint32_t *given_pairs;
    bk_convex_options options;
    double *distances;
} convex_batch;

void bk_check_shapes(bk_view *points, const bk_convex *shapes, size_t count, size_t most_shapes,
                     bk_error *error) {
    const size_t point_count = points->count;
    bk_check_points(points, "points", point_count, error);
    bk_check_count(point_count, "point", BK_NONE - 1, error);
    bk_check_count(count, "shape", most_shapes, error);
    for (size_t k = 0; k < count && error->status == BK_OK; k++) {
        const bk_convex *shape = shapes + k;
        if (shape->count == 0) bk_fail(error, BK_ERROR_INPUT, "shape %zu has no points", k);
        if ((uint64_t)shape->first + shape->count > point_count)
            bk_fail(error, BK_ERROR_INPUT, "shape %zu has %u points from %u on, but there are %zu",
                    k, shape->count, shape->first, point_count);
        if (!(shape->radius >= 0 && shape->radius <= BK_LARGEST_COORDINATE))
            bk_fail(error, BK_ERROR_INPUT, "the radius of shape %zu is %g; it must be from 0 to %g",
                    k, shape->radius, BK_LARGEST_COORDINATE);
    }
}

static void check_pairs(const convex_batch *b, size_t shape_count, size_t pair_count) {
    bk_error *error = &b->workspace.engine->error;
    bk_check_count(pair_count, "pair", BK_LARGEST_BATCH, error);
    for (size_t k = 0; k < 2 * pair_count && error->status == BK_OK; k++)
        if (b->given_pairs[k] >= shape_count)
            bk_fail(error, BK_ERROR_INPUT, "pair %zu names shape %u, but there are %zu", k / 2,
                    b->given_pairs[k], shape_count);
}

static double reach_of(const bk_vec *points, uint32_t count) {
    double largest = 0;
    for (uint32_t k = 1; k < count; k++)
        largest = bk_max(largest, bk_vec_largest(bk_vec_sub(points[k], points[0])));
    return 1.75 * largest; // A little over the root of 3.
}

void bk_store_shapes(bk_workspace *workspace, bk_view view, const bk_convex *shapes, size_t count,
                     bk_buffer *points, bk_buffer *hulls) {
    bk_engine *engine = workspace->engine;
    bk_reserve(workspace, points, view.count * sizeof(bk_vec));
    bk_reserve(workspace, hulls, count * sizeof(bk_hull));
    bk_vec *x = bk_host_memory(engine, points);
    bk_hull *rows = bk_host_memory(engine, hulls);
    if (!x || !rows) return;
    for (size_t k = 0; k < view.count; k++) x[k] = bk_point_of(view, k);
    for (size_t k = 0; k < count; k++) {
        const bk_convex *shape = shapes + k;
        rows[k] =
            (bk_hull){bk_read_pose(&shape->pose, "pose", "shape", k, &engine->error), shape->radius,
                      reach_of(x + shape->first, shape->count), shape->first, shape->count};
    }
    bk_upload(engine, points, view.count * sizeof *x);
    bk_upload(engine, hulls, count * sizeof *rows);
}

/// Returns how many of `count` pairs have room.
static size_t reserve_room(convex_batch *b, size_t count, uint32_t most_vertices) {
    const bk_engine *engine = b->workspace.engine;
    bk_buffer *buffers[] = {&b->pairs, &b->answers, &b->vertices, &b->facets};
    const size_t sizes[] = {sizeof(bk_pair), sizeof(bk_convex_answer),
                            most_vertices * sizeof(bk_support),
                            most_vertices * sizeof(bk_facet) * BK_FACETS_PER_VERTEX};
    size_t each = 0, held = 0;
    for (int k = 0; k < 4; k++) {
        each += sizes[k];
        held += buffers[k]->storage.size;
    }
    // Half, since a large polytope may have to fit beside what the small ones keep.
    const size_t left = engine->budget ? (engine->budget - engine->used + held) / 2 : SIZE_MAX;
    const size_t room = BK_MIN(count, BK_MAX(BK_MIN(left, LARGEST_ROOM) / each, 1));
    for (int k = 0; k < 4; k++) bk_reserve(&b->workspace, buffers[k], room * sizes[k]);
    return room;
}

static void write_answer(const convex_batch *b, size_t row, const bk_convex_answer *answer) {
    const bk_convex_options *options = &b->options;
    b->distances[row] = answer->distance;
    if (options->errors) options->errors[row] = answer->error;
    if (options->normals) memcpy(options->normals + 3 * row, &answer->normal, sizeof(bk_vec));
    if (options->points) memcpy(options->points + 6 * row, answer->points, sizeof answer->points);
}

/// Launches as many of the rows as suit one launch, and returns their count.
static size_t launch_rows(convex_batch *b, const size_t *rows, size_t count,
                          uint32_t most_vertices) {
    bk_engine *engine = b->workspace.engine;
    bk_pair *pairs = bk_host_memory(engine, &b->pairs);
    size_t taken = 0;
    for (size_t points = 0; pairs && taken < count && points < MOST_POINTS; taken++) {
        const uint32_t *pair = b->given_pairs + 2 * rows[taken];
        pairs[taken] = (bk_pair){pair[0], pair[1]};
        points += (size_t)b->shapes[pair[0]].count + b->shapes[pair[1]].count;
    }
    bk_upload(engine, &b->pairs, taken * sizeof *pairs);
    BK_LAUNCH(engine, separate_hulls, taken, .points = &b->points, .hulls = &b->hulls,
              .pairs = &b->pairs, .vertices = &b->vertices, .facets = &b->facets,
              .answers = &b->answers, .most_vertices = most_vertices);
    return taken;
}

/// Answers the rows, and leaves in their list those that need a larger polytope.
static size_t answer_rows(convex_batch *b, size_t *rows, size_t count, uint32_t most_vertices) {
    const size_t room = reserve_room(b, count, most_vertices);
    size_t left = 0;
    for (size_t next = 0; next < count;) {
        const size_t taken = launch_rows(b, rows + next, BK_MIN(room, count - next), most_vertices);
        const bk_convex_answer *answers =
            bk_download(b->workspace.engine, &b->answers, taken * sizeof *answers);
        if (!answers) return 0;
        for (size_t k = 0; k < taken; k++, next++) {
            write_answer(b, rows[next], answers + k);
            if (answers[k].needs_more_room) rows[left++] = rows[next];
        }
    }
    return left;
}

static void answer_all(convex_batch *b, size_t count) {
    bk_engine *engine = b->workspace.engine;
    size_t *rows = bk_new(engine, count, sizeof *rows);
    if (!rows) return;
    for (size_t k = 0; k < count; k++) rows[k] = k;
    for (uint32_t size = SMALL_POLYTOPE; size <= LARGE_POLYTOPE && bk_is_ok(engine); size *= 8)
        count = answer_rows(b, rows, count, size);
    bk_free(engine->heap, rows);
}

double bk_hull_distance(bk_engine *engine, const bk_vec *points, const uint32_t *counts,
                        bk_vec *normal) {
    const bk_convex shapes[2] = {{.count = counts[0]}, {.first = counts[0], .count = counts[1]}};
    double distance = 0;
    convex_batch b = {.workspace.engine = engine,
                      .shapes = shapes,
                      .given_pairs = (const uint32_t[]){0, 1},
                      .options = {.normals = &normal->x},
                      .distances = &distance};
    bk_store_shapes(&b.workspace, bk_doubles(points, (size_t)counts[0] + counts[1], sizeof *points),
                    shapes, 2, &b.points, &b.hulls);
    answer_all(&b, 1);
    bk_workspace_release(&b.workspace);
    return distance;
}

bk_status bk_convex_distances(bk_context *context, bk_view points, const bk_convex *shapes,
                              size_t shape_count, const uint32_t *pairs, size_t pair_count,
                              const bk_convex_options *options, double *distances,
                              bk_error *error) {
    if (!context) return bk_refuse_null("context", error);
    if (!shapes && shape_count) return bk_refuse_null("shapes", error);
    if (!pairs && pair_count) return bk_refuse_null("pairs", error);
    if (!distances && pair_count) return bk_refuse_null("distances", error);
    bk_engine *engine = bk_enter(context);
    bk_place_job(context, pair_count);
    convex_batch b = {
        .workspace.engine = engine, .shapes = shapes, .given_pairs = pairs, .distances = distances};
    if (bk_read_options(options, &b.options, sizeof b.options, &engine->error))
        bk_check_shapes(&points, shapes, shape_count, BK_NONE - 1, &engine->error);
    check_pairs(&b, shape_count, pair_count);
    if (bk_is_ok(engine) && pair_count) do {
            bk_store_shapes(&b.workspace, points, shapes, shape_count, &b.points, &b.hulls);
            answer_all(&b, pair_count);
            bk_workspace_release(&b.workspace);
        } while (bk_fall_back(context));
    return bk_leave(context, error);
}
