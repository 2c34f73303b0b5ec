#include "sweep.h"

/// Two orientations are the same, or half a turn apart, within this.
#define SAME_ROTATION 0x1p-40
#define LARGEST_TURN 1e6
#define TURN_SLACK 90

enum { LONGEST_CHAIN = 256, ARC_ROUNDS = 5 };

static bool are_within(const double *values, size_t count, double largest) {
    for (size_t k = 0; k < count; k++)
        if (!(fabs(values[k]) <= largest)) return false;
    return true;
}

bool bk_is_valid_pose(const bk_pose *pose) {
    return are_within(pose->position, 3, BK_LARGEST_COORDINATE) &&
           are_within(pose->rotation, 4, BK_LARGEST_COORDINATE);
}

bk_placing bk_read_pose(const bk_pose *pose, const char *name, const char *owner, size_t index,
                        bk_error *error) {
    if (!bk_is_valid_pose(pose))
        bk_fail(error, BK_ERROR_INPUT,
                "the %s of %s %zu has a number that is not finite or over %g", name, owner, index,
                BK_LARGEST_COORDINATE);
    return (bk_placing){bk_vec_at(pose->position),
                        bk_rotation_of(bk_vec_at(pose->rotation), pose->rotation[3])};
}

/// The degrees of a sine and a cosine that are not negative. Each round cubes the error.
static double arc_of(double sine, double cosine) {
    double degrees = 90 * sine / (sine + cosine);
    for (int round = 0; round < ARC_ROUNDS; round++) {
        const bk_turn guess = bk_turn_of(degrees);
        degrees += (sine * guess.cosine - cosine * guess.sine) / BK_RADIANS_PER_DEGREE;
    }
    return degrees;
}

/// Gives the screw the axis and the signed angle of `change`, which is at most half a turn, plus
/// the whole turns that bring it nearest to `wish`. Returns true if it is whole turns alone.
static bool choose_turn(bk_screw *screw, bk_rotation change, bk_vec wish) {
    const double sine = bk_vec_length(change.axial), wished = bk_vec_length(wish);
    if (sine <= SAME_ROTATION && wished > 180) {
        screw->axis = bk_vec_scale(wish, 1 / wished);
        screw->degrees = 360 * floor(wished / 360 + 0.5);
        return true;
    }
    if (sine < SAME_ROTATION * SAME_ROTATION) return false;
    screw->axis = bk_vec_scale(change.axial, 1 / sine);
    screw->degrees = 2 * arc_of(sine, change.real);
    if (wished > 0)
        screw->degrees += 360 * floor((bk_vec_dot(wish, screw->axis) - screw->degrees) / 360 + 0.5);
    return false;
}

static void fit_screw(bk_screw *screw, bk_placing end, bk_vec turn, size_t index, bk_error *error) {
    const bk_rotation back = bk_reversed(screw->start.rotation);
    bk_rotation change = bk_composed(back, end.rotation);
    if (change.real < 0) change = (bk_rotation){bk_vec_scale(change.axial, -1), -change.real};
    const bk_vec wish = bk_rotate(back, turn);
    const bool is_whole = choose_turn(screw, change, wish), has_wish = bk_vec_length(wish) > 0;
    if (!has_wish && change.real <= SAME_ROTATION)
        bk_fail(error, BK_ERROR_INPUT,
                "move %zu is half a turn, which could go either way; give its turn", index);
    const double miss = bk_vec_length(bk_vec_step(wish, screw->axis, -screw->degrees));
    if (has_wish && miss > TURN_SLACK)
        bk_fail(error, BK_ERROR_INPUT,
                "the turn of move %zu is %g degrees from any that leads from its start to its end",
                index, miss);

    const bk_vec shift = bk_rotate(back, bk_vec_sub(end.position, screw->start.position));
    const bk_vec across = bk_vec_cross(screw->axis, shift);
    const bk_vec inward = bk_vec_cross(screw->axis, across);
    screw->velocity = shift;
    if (is_whole) {
        const double size = bk_vec_length(screw->start.position) + bk_vec_length(end.position);
        if (bk_vec_length(across) > size * SAME_ROTATION)
            bk_fail(error, BK_ERROR_INPUT,
                    "move %zu makes whole turns and leaves their axis, which no screw does; let a "
                    "parent carry it",
                    index);
    } else if (screw->degrees != 0) {
        const double half = screw->degrees * (BK_RADIANS_PER_DEGREE / 2);
        const double cotangent = change.real / bk_vec_length(change.axial);
        screw->velocity =
            bk_vec_step(bk_vec_step(shift, across, -half), inward, 1 - half * cotangent);
    }
    if (screw->degrees < 0) screw->axis = bk_vec_scale(screw->axis, -1);
    screw->degrees = fabs(screw->degrees);
}

static void read_move(const bk_move *move, size_t index, bk_screw *screws, bk_error *error) {
    bk_screw *screw = screws + index;
    screw->start = bk_read_pose(&move->start, "start", "move", index, error);
    const bk_placing end = bk_read_pose(&move->end, "end", "move", index, error);
    if (!are_within(move->turn, 3, LARGEST_TURN))
        bk_fail(error, BK_ERROR_INPUT, "the turn of move %zu is not finite or over %g degrees",
                index, LARGEST_TURN);
    if (move->parent > index)
        bk_fail(error, BK_ERROR_INPUT, "the parent of move %zu is object %zu; it must come earlier",
                index, move->parent - 1);
    if (error->status != BK_OK) return;
    screw->parent = move->parent ? (uint32_t)move->parent - 1 : BK_NONE;
    screw->depth = move->parent ? screws[screw->parent].depth + 1 : 0;
    if (screw->depth >= LONGEST_CHAIN)
        bk_fail(error, BK_ERROR_INPUT, "move %zu ends a chain of more than %d objects, the limit",
                index, LONGEST_CHAIN);
    fit_screw(screw, end, bk_vec_at(move->turn), index, error);
}

bk_screw *bk_screws_of(bk_engine *engine, const bk_move *moves, size_t count) {
    if (!moves && count) bk_fail(&engine->error, BK_ERROR_INPUT, "moves is NULL");
    bk_check_count(count, "move", BK_LARGEST_COUNT, &engine->error);
    bk_screw *screws = bk_is_ok(engine) ? bk_new(engine, count, sizeof *screws) : NULL;
    for (size_t k = 0; moves && screws && k < count && bk_is_ok(engine); k++)
        read_move(moves + k, k, screws, &engine->error);
    if (bk_is_ok(engine)) return screws;
    bk_free(engine->heap, screws);
    return NULL;
}

bk_status bk_poses_at(bk_context *context, const bk_move *moves, size_t move_count, double time,
                      bk_pose *poses, bk_error *error) {
    if (!context) return bk_refuse_null("context", error);
    if (!poses && move_count) return bk_refuse_null("poses", error);
    bk_engine *engine = bk_enter(context);
    bk_check_range(time, "time", 1, &engine->error);
    bk_screw *screws = bk_screws_of(engine, moves, move_count);
    for (size_t k = 0; screws && k < move_count; k++) {
        const bk_placing world = bk_world_placing(screws, (uint32_t)k, time);
        const bk_vec at = world.position, axial = world.rotation.axial;
        poses[k] = (bk_pose){{at.x, at.y, at.z}, {axial.x, axial.y, axial.z, world.rotation.real}};
    }
    bk_free(engine->heap, screws);
    return bk_leave(context, error);
}
