// Which shapes of a set meet. Each call builds its tree anew, so its cost does not depend on how
// far the shapes have moved.
#include "set.h"

enum {
    PAIRS_A_SHAPE = 16,   ///< Room in the list of candidates. One leaf can need half as much.
    MOST_POINTS = 1 << 25 ///< Of the hulls in one launch, which bound its work.
};

struct bk_convex_set {
    bk_context *context;
    bk_workspace workspace;
    uint32_t count, point_count, largest_hull;
    bk_hull_levels levels;
    bk_pose *own_poses;
    bk_indexed_point *centres;
    bk_buffer points, columns, hulls, bounds; ///< The host keeps a copy of these.
    bk_buffer order, posed, nodes, list, counters;
    bk_sorter found;
};

static bk_hull_bounds bounds_of(const bk_vec *points, uint32_t count) {
    bk_vec low = points[0], high = low;
    for (const bk_vec *x = points; x < points + count; x++) {
        low = bk_vec_of(bk_min(low.x, x->x), bk_min(low.y, x->y), bk_min(low.z, x->z));
        high = bk_vec_of(bk_max(high.x, x->x), bk_max(high.y, x->y), bk_max(high.z, x->z));
    }
    const bk_vec half = bk_vec_scale(bk_vec_sub(high, low), 0.5), centre = bk_vec_add(low, half);
    const double scale = bk_unit_scale(bk_vec_largest(half));
    double square = 0;
    for (const bk_vec *x = points; x < points + count; x++) {
        const bk_vec arm = bk_vec_scale(bk_vec_sub(*x, centre), scale);
        square = bk_max(square, bk_vec_dot(arm, arm));
    }
    return (bk_hull_bounds){centre, half, sqrt(square) / scale};
}

static void reserve_buffers(bk_convex_set *set) {
    bk_hull_levels *levels = &set->levels;
    *levels = (bk_hull_levels){0};
    for (uint32_t nodes = bk_tiles(set->count, 8);; nodes = bk_tiles(nodes, 8), levels->root++) {
        levels->starts[levels->root + 1] = levels->starts[levels->root] + nodes;
        if (nodes == 1) break;
    }
    bk_workspace *workspace = &set->workspace;
    const size_t count = set->count;
    bk_reserve(workspace, &set->columns, set->point_count * sizeof(bk_vec));
    bk_reserve(workspace, &set->bounds, count * sizeof(bk_hull_bounds));
    bk_reserve(workspace, &set->order, count * sizeof(uint32_t));
    bk_reserve(workspace, &set->posed, count * sizeof(bk_posed_hull));
    bk_reserve(workspace, &set->nodes, levels->starts[levels->root + 1] * sizeof(bk_hull_node));
    bk_reserve(workspace, &set->list, count * PAIRS_A_SHAPE * sizeof(bk_pair));
    bk_reserve(workspace, &set->counters, (BK_COUNTER_HITS + 1) * sizeof(uint32_t));
}

static void store_set(bk_convex_set *set, bk_view view, const bk_convex *shapes) {
    bk_engine *engine = set->workspace.engine;
    bk_workspace_release(&set->workspace);
    set->workspace.is_on_device = false;
    bk_store_shapes(&set->workspace, view, shapes, set->count, &set->points, &set->hulls);
    reserve_buffers(set);
    const bk_vec *points = bk_host_memory(engine, &set->points);
    double *columns = bk_host_memory(engine, &set->columns);
    bk_hull_bounds *bounds = bk_host_memory(engine, &set->bounds);
    if (!points || !columns || !bounds) return;
    for (size_t k = 0; k < view.count; k++) {
        columns[k] = points[k].x;
        columns[k + view.count] = points[k].y;
        columns[k + 2 * view.count] = points[k].z;
    }
    for (size_t k = 0; k < set->count; k++) {
        bounds[k] = bounds_of(points + shapes[k].first, shapes[k].count);
        set->own_poses[k] = shapes[k].pose;
        set->largest_hull = BK_MAX(set->largest_hull, shapes[k].count);
    }
    bk_upload(engine, &set->columns, view.count * sizeof(bk_vec));
    bk_upload(engine, &set->bounds, set->count * sizeof *bounds);
}

bk_status bk_convex_set_create(bk_context *context, bk_view points, const bk_convex *shapes,
                               size_t shape_count, bk_convex_set **set, bk_error *error) {
    if (!set) return bk_refuse_null("set", error);
    *set = NULL;
    if (!context) return bk_refuse_null("context", error);
    if (!shapes && shape_count) return bk_refuse_null("shapes", error);
    bk_engine *engine = bk_enter(context);
    bk_place_job(context, shape_count);
    bk_check_shapes(&points, shapes, shape_count, BK_LARGEST_COUNT / 2, &engine->error);
    bk_convex_set *made = bk_new(engine, 1, sizeof *made);
    if (!made) return bk_leave(context, error);
    const bk_buffer result = {.is_result = true}, per_call = {.is_pinned = true};
    *made = (bk_convex_set){.context = context,
                            .workspace.engine = engine,
                            .count = (uint32_t)shape_count,
                            .point_count = (uint32_t)points.count,
                            .hulls = per_call,
                            .order = per_call,
                            .found = {result, result, result, result}};
    if (shape_count) {
        made->own_poses = bk_new(engine, shape_count, sizeof(bk_pose));
        made->centres = bk_new(engine, shape_count, sizeof(bk_indexed_point));
        do store_set(made, points, shapes);
        while (bk_fall_back(context));
    }
    const bk_status status = bk_leave(context, error);
    if (status == BK_OK) *set = made;
    else bk_convex_set_destroy(made);
    return status;
}

void bk_convex_set_destroy(bk_convex_set *set) {
    if (!set) return;
    const bk_heap *heap = set->workspace.engine->heap;
    bk_workspace_release(&set->workspace);
    bk_free(heap, set->own_poses);
    bk_free(heap, set->centres);
    bk_free(heap, set);
}

static void build_tree(bk_convex_set *set, const bk_pose *poses, double distance) {
    bk_engine *engine = set->workspace.engine;
    const bk_hull_bounds *bounds = bk_host_memory(engine, &set->bounds);
    bk_hull *hulls = bk_host_memory(engine, &set->hulls);
    uint32_t *order = bk_host_memory(engine, &set->order);
    if (!bounds || !hulls || !order) return;
    for (uint32_t k = 0; k < set->count; k++) {
        hulls[k].placing = bk_read_pose(poses + k, "pose", "shape", k, &engine->error);
        const bk_vec x = bk_placed(hulls[k].placing, bounds[k].centre);
        set->centres[k] = (bk_indexed_point){{x.x, x.y, x.z}, k};
    }
    if (!bk_is_ok(engine)) return;
    bk_send(engine, &set->hulls, set->count * sizeof *hulls);
    bk_order_centres(set->context, set->centres, set->count);
    for (uint32_t k = 0; k < set->count; k++) order[k] = (uint32_t)set->centres[k].index;
    bk_send(engine, &set->order, set->count * sizeof *order);

    const uint32_t *starts = set->levels.starts;
    BK_LAUNCH(engine, pose_hulls, 8 * starts[1], .hulls = &set->hulls, .bounds = &set->bounds,
              .order = &set->order, .posed = &set->posed, .nodes = &set->nodes,
              .distance = distance, .count = set->count);
    for (uint32_t level = 1; level <= set->levels.root; level++)
        BK_LAUNCH(engine, join_hull_boxes, 8 * (starts[level + 1] - starts[level]),
                  .nodes = &set->nodes, .first_child = starts[level - 1],
                  .first_parent = starts[level]);
}

static uint32_t read_counter(bk_convex_set *set, int which) {
    const uint32_t *counters =
        bk_download(set->workspace.engine, &set->counters, set->counters.storage.size);
    return counters ? counters[which] : 0;
}

/// Tests the listed candidates, and returns how many pairs have been found with them.
static uint32_t test_candidates(bk_convex_set *set, uint32_t listed, uint32_t found) {
    bk_engine *engine = set->workspace.engine;
    const size_t most = (size_t)found + listed;
    // The sort's four arrays, each with room to grow.
    bk_check_machine(set->context, most, 36, "pairs");
    if (most > INT32_MAX) bk_fail(&engine->error, BK_ERROR_INPUT, "about 2^31 pairs meet, or more");
    bk_grow(&set->workspace, &set->found.keys, most * sizeof(uint64_t), found * sizeof(uint64_t));
    const uint32_t span = BK_MAX(MOST_POINTS / set->largest_hull, 256);
    for (uint32_t first = 0; first < listed && bk_is_ok(engine); first += span) {
        bk_switch_stage(set->context, BK_STAGE_CCD);
        BK_LAUNCH(engine, meet_hulls, BK_MIN(span, listed - first), .points = &set->points,
                  .columns = &set->columns, .hulls = &set->hulls, .posed = &set->posed,
                  .list = &set->list, .keys = &set->found.keys, .counters = &set->counters,
                  .point_count = set->point_count, .first_pair = first,
                  .shift = bk_bit_width(set->count - 1));
        found = read_counter(set, BK_COUNTER_HITS);
    }
    return found;
}

/// Takes as many leaves at once as the list has room for the candidates of.
static uint32_t find_keys(bk_convex_set *set) {
    bk_engine *engine = set->workspace.engine;
    const uint32_t leaves = set->levels.starts[1], capacity = set->count * PAIRS_A_SHAPE;
    uint32_t found = 0;
    bk_clear(engine, &set->counters, 0, set->counters.storage.size);
    for (uint32_t next = 0, span = leaves; next < leaves && bk_is_ok(engine);) {
        bk_switch_stage(set->context, BK_STAGE_PAIRS);
        span = BK_MIN(span, leaves - next);
        if (span < leaves)
            bk_clear(engine, &set->counters, BK_COUNTER_LISTED * sizeof found, sizeof found);
        BK_LAUNCH(engine, pair_hulls, span, .nodes = &set->nodes, .list = &set->list,
                  .counters = &set->counters, .capacity = capacity, .levels = set->levels,
                  .first_leaf = next);
        const uint32_t listed = read_counter(set, BK_COUNTER_LISTED);
        if (listed > capacity) {
            span = bk_tiles(span, 2);
            continue;
        }
        found = test_candidates(set, listed, found);
        next += span;
        if (listed < capacity / 3) span *= 2;
    }
    return found;
}

static const uint32_t *sort_pairs(bk_convex_set *set, uint32_t count) {
    bk_engine *engine = set->workspace.engine;
    const uint32_t shift = bk_bit_width(set->count - 1);
    bk_sorter_grow(&set->workspace, &set->found, count);
    bk_clear(engine, &set->found.values, 0, count * sizeof(uint32_t));
    bk_sort(engine, &set->found, count, 2 * shift);
    const uint64_t *keys = bk_download(engine, &set->found.keys, count * sizeof *keys);
    bk_pair *pairs = bk_host_memory(engine, &set->found.spare_keys);
    if (!keys || !pairs) return NULL;
    for (uint32_t k = 0; k < count; k++) pairs[k] = bk_pair_of_key(keys[k], shift);
    return &pairs->first;
}

bk_status bk_convex_set_pairs(bk_convex_set *set, const bk_pose *poses, size_t pose_count,
                              double distance, const uint32_t **pairs, size_t *pair_count,
                              bk_error *error) {
    if (pairs) *pairs = NULL;
    if (pair_count) *pair_count = 0;
    if (!set) return bk_refuse_null("set", error);
    if (!poses && pose_count) return bk_refuse_null("poses", error);
    if (!pairs) return bk_refuse_null("pairs", error);
    if (!pair_count) return bk_refuse_null("pair_count", error);
    bk_context *context = set->context;
    bk_engine *engine = bk_enter(context);
    if (poses && pose_count != set->count)
        bk_fail(&engine->error, BK_ERROR_INPUT, "there are %zu poses for %u shapes", pose_count,
                set->count);
    const uint32_t *sorted = NULL;
    uint32_t count = 0;
    if (bk_check_range(distance, "distance", BK_LARGEST_COORDINATE, &engine->error) && set->count)
        do {
            bk_use_device(context, set->workspace.is_on_device);
            bk_move_to_host(&set->workspace);
            bk_start_clocks(&context->clocks);
            build_tree(set, poses ? poses : set->own_poses, distance);
            count = find_keys(set);
            sorted = sort_pairs(set, count);
            bk_settle_clocks(context);
        } while (bk_fall_back(context));
    const bk_status status = bk_leave(context, error);
    if (status != BK_OK) return status;
    *pairs = sorted;
    *pair_count = count;
    return BK_OK;
}
