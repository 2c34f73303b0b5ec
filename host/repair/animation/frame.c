// The phases of bk_repair_frame: follow the frame from the last result without a collision, mend
// what intersects all the same, and free what was caught on the way.
#include "animation.h"

#define DEFAULT_REACH 0.015

/// With a frame before it, little is left to untangle, and what resists so long is a pinch.
enum { ROUNDS_AFTER_FIRST = 60 };

typedef enum { POSE_RESULT, POSE_FREED, POSE_PUSHED, POSE_COUNT } pose_use;

/// More than any number of intersections with obstacles.
#define CROSSES_ITSELF SIZE_MAX

static void copy_pose(const bk_frame_repair *r, bk_vec *to, const bk_vec *from) {
    memcpy(to, from, r->topology->vertex_count * sizeof *to);
}

static size_t count_and_destroy(bk_tangles *left) {
    const size_t count = bk_tangles_count(left, BK_TANGLE_PAIRS);
    bk_tangles_destroy(left);
    return count;
}

/// Removes what intersections it can, and returns how many are left, or CROSSES_ITSELF.
static size_t mend(bk_frame_repair *r, bk_vec *pose, bk_vec *pushed) {
    const uint64_t rounds = r->options.previous.data ? ROUNDS_AFTER_FIRST : 0;
    copy_pose(r, pushed, pose);
    bk_tangles *left = bk_untangle_pose(r, pushed, BK_WITH_OBSTACLES, rounds);
    const bool is_clean = !bk_tangles_count(left, BK_TANGLE_PAIRS);
    // Untangling overshoots, and the next frame would take that back with a jerk.
    if (is_clean) bk_move_pose(r, pushed, r->aim, BK_WITH_OBSTACLES);
    const bool is_dragged = left && bk_is_ok(r->engine) && bk_recall_pinched(r, pose, pushed, left);
    bk_tangles_destroy(left);
    if (is_clean && !is_dragged) {
        copy_pose(r, pose, pushed);
        return 0;
    }
    // In a pinch, untangling may push cloth through itself. A move without collisions cannot.
    const bool crosses = count_and_destroy(bk_intersect_pose(r, pose, BK_CLOTH_ALONE, 0)) &&
                         count_and_destroy(bk_untangle_pose(r, pose, BK_CLOTH_ALONE, 0));
    bk_move_pose(r, pose, pushed, BK_CLOTH_ALONE);
    return crosses ? CROSSES_ITSELF
                   : count_and_destroy(bk_intersect_pose(r, pose, BK_WITH_OBSTACLES, 0));
}

/// The straight way between two frames is not the true one, so cloth can be caught on it. That
/// cloth is put where the frame has it and mended, which is kept if it then stays much nearer.
static void free_snags(bk_frame_repair *r, bk_vec *const *poses, size_t left) {
    bk_vec *pose = poses[POSE_RESULT], *freed = poses[POSE_FREED];
    uint32_t chosen = bk_choose_snags(r, pose);
    for (int attempt = 0; chosen && attempt < 2; attempt++) {
        copy_pose(r, freed, pose);
        bk_recall_snags(r, freed);
        // Mending may choose strays of its own.
        bk_frame_repair mending = *r;
        mending.labels += r->topology->vertex_count, mending.strays += r->topology->vertex_count;
        const size_t freed_left = mend(&mending, freed, poses[POSE_PUSHED]);
        r->rounds = mending.rounds;
        if (!bk_is_ok(r->engine) || freed_left == CROSSES_ITSELF) return;
        // Only cloth that is far out of reach is worth new intersections.
        const uint32_t needless =
            bk_keep_needless_snags(r, freed, freed_left > left ? 2 * r->options.reach : 0);
        if (needless == chosen || (needless && attempt)) {
            copy_pose(r, pose, freed);
            return;
        }
        chosen = needless;
    }
}

static void repair(bk_frame_repair *r, bk_vec *const *poses) {
    bk_vec *pose = poses[POSE_RESULT];
    const bool is_first = !r->options.previous.data;
    bk_aim_frame(r);
    bk_drop_needless_corrections(r, pose);
    if (!is_first) r->is_pinched = !bk_move_pose(r, pose, r->aim, BK_WITH_OBSTACLES);
    size_t left = 0;
    if (is_first || count_and_destroy(bk_intersect_pose(r, pose, BK_WITH_OBSTACLES, 0)))
        left = mend(r, pose, poses[POSE_PUSHED]);
    if (bk_is_ok(r->engine)) free_snags(r, poses, left);
}

/// Whether the frame repeats the one before. Solving it again would move its contacts by a hair.
static bool is_held(const bk_frame_repair *r) {
    if (!bk_has_history(r)) return false;
    for (uint32_t v = 0; v < r->topology->vertex_count; v++)
        if (bk_differ(r->given[v], bk_point_of(r->options.previous_frame, v))) return false;
    return true;
}

static double default_reach(const bk_frame_repair *r) {
    bk_bounds box = bk_no_bounds();
    for (uint32_t v = 0; v < r->topology->vertex_count; v++)
        if (bk_is_cloth(r, v)) bk_include_point(&box, r->topology->rest[v]);
    if (box.low.x > box.high.x) return 0;
    return DEFAULT_REACH * bk_safe_length(bk_vec_sub(box.high, box.low));
}

static void write_pose(bk_frame_repair *r, const bk_vec *pose, bk_output repaired,
                       bk_tangles *left) {
    left->counts[BK_TANGLE_ROUNDS] = r->rounds;
    for (uint32_t v = 0; v < r->topology->vertex_count; v++) {
        left->counts[BK_TANGLE_MOVED] += bk_differ(pose[v], r->given[v]);
        bk_set_point(repaired, v, pose[v]);
    }
    if (left->counts[BK_TANGLE_PAIRS])
        bk_fail(&r->engine->error, BK_PINCHED, "%zu pairs of triangles still intersect",
                left->counts[BK_TANGLE_PAIRS]);
}

static bk_tangles *run(bk_frame_repair *r, bk_view frame, bk_output repaired) {
    const uint32_t count = r->topology->vertex_count;
    const size_t stride = bk_point_size(r->scalar);
    bk_vec *poses[POSE_COUNT];
    for (int use = 0; use < POSE_COUNT; use++)
        poses[use] = bk_arena_take(&r->memory, count, sizeof(bk_vec));
    BK_TAKE(&r->memory, r->given, count);
    BK_TAKE(&r->memory, r->aim, count);
    BK_TAKE(&r->memory, r->fadings, count);
    BK_TAKE(&r->memory, r->is_obstacle, count);
    BK_TAKE(&r->memory, r->labels, 2 * (size_t)count);
    BK_TAKE(&r->memory, r->strays, 2 * (size_t)count);
    BK_TAKE(&r->memory, r->marks, BK_MAX(count, r->topology->triangle_count));
    for (int end = 0; end < 2; end++)
        r->ends[end] =
            (bk_output){bk_arena_take(&r->memory, count, stride), count, stride, r->scalar};
    r->mesh = bk_elements_of(r->topology);
    if (r->memory.has_failed || !bk_is_ok(r->engine)) return NULL;
    const bk_view previous = r->options.previous;
    for (uint32_t v = 0; v < count; v++) {
        r->given[v] = bk_point_of(frame, v);
        poses[POSE_RESULT][v] = bk_point_of(previous.data ? previous : frame, v);
    }
    bk_find_obstacles(r);
    if (r->options.reach == 0) r->options.reach = default_reach(r);
    if (!is_held(r)) repair(r, poses);
    bk_tangles *left =
        bk_intersect_pose(r, poses[POSE_RESULT], BK_WITH_OBSTACLES, r->options.flags);
    bk_finish(r->engine);
    if (left && bk_is_ok(r->engine)) write_pose(r, poses[POSE_RESULT], repaired, left);
    return left;
}

bk_tangles *bk_run_frame_repair(bk_responder *responder, bk_step *step, bk_view frame,
                                const bk_repair_options *options, bk_output repaired) {
    bk_frame_repair r = {.topology = responder->topology,
                         .engine = responder->engine,
                         .responder = responder,
                         .step = step,
                         .memory = bk_arena_on(responder->engine),
                         .scalar = repaired.scalar};
    bk_error *failure = &r.engine->error;
    bk_repair_options *own = &r.options;
    const uint32_t count = r.topology->vertex_count;
    bk_read_options(options, own, sizeof *own, failure);
    bk_check_range(own->thickness, "thickness", BK_LARGEST_COORDINATE, failure);
    bk_check_range(own->reach, "reach", BK_LARGEST_COORDINATE, failure);
    bk_check_flags(own->flags, BK_INTERSECT_CURVES, failure);
    bk_refuse_bodies(r.topology, "repairing a frame");
    if (own->side > BK_UNTANGLE_SIDE_BACK)
        bk_fail(failure, BK_ERROR_INPUT, "options.side is no bk_untangle_side");
    bk_check_points(&frame, "frame", count, failure);
    bk_check_positions_out(&repaired, "repaired", frame, "frame", failure);
    if (own->previous.data || own->previous.count) {
        bk_check_points(&own->previous, "previous", count, failure);
        bk_check_positions_out(&repaired, "repaired", own->previous, "previous", failure);
    }
    if (own->previous_frame.data || own->previous_frame.count)
        bk_check_points(&own->previous_frame, "previous_frame", count, failure);
    bk_tangles *left = failure->status == BK_OK ? run(&r, frame, repaired) : NULL;
    bk_arena_free(&r.memory);
    return left;
}
