// `resolve` on an animation: each frame is repaired from the one before.
#include "animation_output.h"
#include "host/io/formats.h"
#include "job.h"
#include "journal.h"
#include "rounding.h"

#include <float.h>
#include <stdlib.h>
#include <xxhash.h>

typedef struct animation_job {
    job work;
    animation_output output;
    journal log;
    frame_rounder rounder;
    size_t frame_count, own_count; ///< The second counts the vertices without the obstacles'.
    uint64_t *inputs;              ///< For each frame: its journal_entry's hash.
    /// All vertices, in the output's precision: the frame, the one before, and the last result.
    bk_output given, before, repaired;
    size_t resumed;                ///< Frames that came from the journal.
    size_t pinched, first_pinched; ///< Frames with intersections.
    double largest_correction, seconds;
} animation_job;

static bk_view view_of(bk_output positions) {
    return (bk_view){positions.data, positions.count, positions.stride, positions.scalar};
}

static bk_status refuse_step_options(invocation *call) {
    static const option_id ids[] = {OPTION_FRICTION,     OPTION_OBSTACLE_FRICTION,
                                    OPTION_GUIDES,       OPTION_ATTACHMENTS,
                                    OPTION_STRAIN_LIMIT, OPTION_STRAIGHT,
                                    OPTION_SOLVER,       OPTION_ROUNDS,
                                    OPTION_DURATION,     OPTION_RESTITUTION,
                                    OPTION_PAIRS,        OPTION_VELOCITIES,
                                    OPTION_CONTACTS,     OPTION_ZONES,
                                    OPTION_PATH,         OPTION_REPEAT,
                                    OPTION_RIGID};
    for (size_t i = 0; i < sizeof ids / sizeof *ids; i++)
        if (call->args.given[ids[i]])
            return BAD_USAGE(&call->error, "--%s is for a single step, not for an animation",
                             option_table[ids[i]].name);
    return BK_OK;
}

/// Reads the frame after the last one, and gives it with its obstacles, and its own mesh.
static bk_status read_frame(job *work, size_t frame, bk_view *positions, const bk_mesh **mesh) {
    if (frame > 1) BK_TRY(job_advance(work));
    *positions = frame ? work->step.end : work->step.start;
    *mesh = frame ? bk_step_reader_end_mesh(work->reader) : bk_step_reader_mesh(work->reader);
    return BK_OK;
}

static uint64_t hash_array(uint64_t hash, const void *data, size_t count, size_t size) {
    return data ? XXH64(data, count * size, hash) : XXH64("", 0, hash);
}

static uint64_t hash_settings(const job *work) {
    const bk_step_input *step = &work->step;
    const bk_scene_options *scene = &step->options;
    const arguments *args = &work->call->args;
    const double numbers[] = {step->response.thickness, args->reach, args->side,
                              (double)scene->flags};
    uint64_t hash = hash_array(0, bk_version(), strlen(bk_version()), 1);
    hash = hash_array(hash, numbers, 1, sizeof numbers);
    hash = hash_array(hash, step->triangles.indices, step->triangles.count, sizeof(uint32_t[3]));
    hash = hash_array(hash, scene->edges, scene->edge_count, sizeof(uint32_t[2]));
    hash = hash_array(hash, scene->prescribed, scene->prescribed_count, sizeof(uint32_t));
    hash = hash_array(hash, scene->masses, step->start.count, sizeof(double));
    hash = hash_array(hash, scene->thickness, step->start.count, sizeof(double));
    hash = hash_array(hash, scene->objects, step->start.count, sizeof(uint32_t));
    hash = hash_array(hash, scene->groups, scene->object_count, sizeof(uint32_t));
    hash = hash_array(hash, scene->masks, scene->object_count, sizeof(uint32_t));
    return hash_array(hash, scene->self_collision, scene->object_count, sizeof(uint8_t));
}

static bk_status check_fits_floats(invocation *call, bk_view positions, size_t frame) {
    for (size_t v = 0; v < positions.count; v++)
        if (bk_vec_largest(bk_view_vec(positions, v)) > FLT_MAX)
            return BAD_USAGE(&call->error,
                             "vertex %zu of frame %zu is too large for the floats of the output", v,
                             frame);
    return BK_OK;
}

/// Reads every frame once, so that a bad one comes to light before any work, and makes room.
static bk_status survey(animation_job *state) {
    job *work = &state->work;
    invocation *call = work->call;
    if (!BK_TAKE(&call->memory, state->inputs, state->frame_count))
        return BK_NO_MEMORY(&call->error, NULL);
    const bk_mesh *mesh = bk_step_reader_mesh(work->reader);
    const bool is_float = state->output.is_cache || bk_mesh_positions(mesh).scalar == BK_FLOAT;
    state->own_count = bk_mesh_positions(mesh).count;
    uint64_t hash = hash_settings(work) + is_float;
    for (size_t frame = 0; frame < state->frame_count; frame++) {
        bk_view positions;
        BK_TRY(read_frame(work, frame, &positions, &mesh));
        if (is_float) BK_TRY(check_fits_floats(call, positions, frame));
        hash = hash_array(hash, positions.data, positions.count, bk_point_size(positions.scalar));
        state->inputs[frame] = hash;
    }
    const bk_scalar scalar = is_float ? BK_FLOAT : BK_DOUBLE;
    const size_t count = work->ran.vertices, stride = bk_point_size(scalar);
    state->given = state->before = state->repaired = (bk_output){NULL, count, stride, scalar};
    state->given.data = bk_arena_take(&call->memory, count, stride);
    state->before.data = bk_arena_take(&call->memory, count, stride);
    state->repaired.data = bk_arena_take(&call->memory, count, stride);
    return call->memory.has_failed ? BK_NO_MEMORY(&call->error, NULL) : job_restart(work);
}

/// What is left must hold in the very numbers of the files. They differ from the repair's where
/// floats have rounded the obstacles, or glTF rounds the cloth again. `*written` may be changed.
static bk_status round_again(animation_job *state, bk_view input, bk_view *written,
                             bk_tangles **left) {
    const bk_step_input *step = &state->work.step;
    frame_rounder *rounder = &state->rounder;
    if (written->scalar == BK_DOUBLE || (input.scalar == BK_FLOAT && !rounder->is_gltf))
        return BK_OK;
    rounder->how = (bk_rounding){.scene = state->work.scene,
                                 .prescribed = step->options.prescribed,
                                 .prescribed_count = step->options.prescribed_count,
                                 .count = state->own_count,
                                 .others = input,
                                 .base = rounder->how.base};
    bk_mesh_parts all = {.positions = *written, .triangles = step->triangles};
    BK_TRY(round_frame(rounder, &all));
    bk_tangles_destroy(*left);
    *written = all.positions, *left = rounder->left, rounder->left = NULL;
    return BK_OK;
}

/// The mesh's own vertices in triangles that intersect.
static json_t *pinched_json(const animation_job *state, const bk_tangles *left) {
    bool *is_listed = calloc(state->given.count, sizeof *is_listed);
    json_t *list = is_listed ? json_array() : NULL;
    const uint32_t *pairs = bk_tangles_pairs(left), *corners = state->work.step.triangles.indices;
    for (size_t k = 0; list && k < 6 * bk_tangles_count(left, BK_TANGLE_PAIRS); k++)
        is_listed[corners[3 * (size_t)pairs[k / 3] + k % 3]] = true;
    for (size_t v = 0; list && v < state->own_count; v++)
        if (is_listed[v]) list = bk_json_append(list, json_integer((json_int_t)v));
    free(is_listed);
    return list;
}

/// Replaces `repaired` by this frame's. The caller destroys `*left` even if this fails.
static bk_status repair(animation_job *state, size_t frame, bk_tangles **left) {
    job *work = &state->work;
    const arguments *args = &work->call->args;
    const bk_repair_options options = {.size = sizeof options,
                                       .previous = frame ? view_of(state->repaired) : (bk_view){0},
                                       .previous_frame =
                                           frame ? view_of(state->before) : (bk_view){0},
                                       .thickness = args->response.thickness,
                                       .reach = args->reach,
                                       .side = args->side};
    bk_error outcome = {0};
    const bk_status status = bk_repair_frame(work->scene, view_of(state->given), &options,
                                             state->repaired, left, &outcome);
    if (!bk_is_resolved(status))
        return BK_FAIL(&work->call->error, status, NULL, "frame %zu: %s", frame, outcome.message);
    job_step_seconds(work, work->ran.seconds);
    state->seconds += work->ran.seconds[BK_STAGE_TOTAL];
    return BK_OK;
}

/// Enters the frame that has just been written into the journal.
static bk_status record(const animation_job *state, size_t frame, bk_view input, bk_view written,
                        journal_entry *entry, const bk_tangles *left) {
    entry->intersections = bk_tangles_count(left, BK_TANGLE_PAIRS);
    for (size_t v = 0; v < state->own_count; v++)
        entry->largest_correction =
            bk_max(entry->largest_correction,
                   bk_vec_distance(bk_view_vec(input, v), bk_point_of(written, v)));
    return journal_write(&state->log, frame, entry, state->repaired.data);
}

static bk_status report_frame(animation_job *state, size_t frame, bk_view written,
                              const journal_entry *entry, const bk_tangles *left) {
    job *work = &state->work;
    const uint64_t digest = XXH64(written.data, state->own_count * written.stride, 0);
    BK_TRY(report_json(work->call, &work->ran,
                       json_pack("{sI sI so so so}", "frame", (json_int_t)frame, "intersections",
                                 (json_int_t)entry->intersections, "pinched",
                                 pinched_json(state, left), "largest_correction",
                                 finite_json(entry->largest_correction), "digest",
                                 bk_json_digest(digest))));
    work->ran.seconds[BK_STAGE_SETUP] = 0;
    return BK_OK;
}

/// Takes the frame from the journal, if that has had all frames so far. It spoils `given`.
static bool recall(animation_job *state, size_t frame, journal_entry *entry) {
    if (state->resumed < frame || state->work.call->args.given[OPTION_OVERWRITE]) return false;
    if (!journal_read(&state->log, frame, entry, state->given.data)) {
        if (frame) fprintf(stderr, "buckram: resuming after frame %zu\n", frame - 1);
        return false;
    }
    memcpy(state->repaired.data, state->given.data, state->log.position_bytes);
    state->resumed++;
    return true;
}

static bk_status next_frame(animation_job *state, size_t frame, progress *bar) {
    invocation *call = state->work.call;
    bk_view input;
    const bk_mesh *mesh = NULL;
    BK_TRY(read_frame(&state->work, frame, &input, &mesh));
    journal_entry entry = {.inputs = state->inputs[frame]};
    memcpy(state->before.data, state->given.data, state->log.position_bytes);
    const bool is_recalled = recall(state, frame, &entry);
    for (size_t v = 0; v < input.count; v++) bk_set_point(state->given, v, bk_view_vec(input, v));
    if (frame == state->resumed) *bar = progress_begin(frame, state->frame_count);
    progress_draw(bar, frame);
    bk_tangles *left = NULL;
    bk_status status = is_recalled ? BK_OK : repair(state, frame, &left);
    bk_view written = view_of(state->repaired);
    if (status == BK_OK) status = round_again(state, input, &written, &left);
    const bk_mesh_parts parts = bk_mesh_moved(mesh, written);
    if (status == BK_OK) status = animation_output_add(&state->output, frame, &parts, is_recalled);
    if (status == BK_OK && !is_recalled)
        status = record(state, frame, input, written, &entry, left);
    const bool reports = call->args.given[OPTION_JSON] && !is_recalled;
    if (reports || call->warned.printed < call->warned.texts.count) progress_clear(bar);
    if (status == BK_OK) warnings_print(&call->warned);
    if (status == BK_OK && reports) status = report_frame(state, frame, written, &entry, left);
    bk_tangles_destroy(left);
    if (entry.intersections && state->pinched++ == 0) state->first_pinched = frame;
    state->largest_correction = bk_max(state->largest_correction, entry.largest_correction);
    return status;
}

static void report_animation(const animation_job *state) {
    invocation *call = state->work.call;
    report_backend(call, &state->work.ran);
    report_mesh(call, &state->work.ran);
    report_line(call, "frames", "%zu clean, %zu with intersections\n",
                state->frame_count - state->pinched, state->pinched);
    report_line(call, "quality", "largest correction %.4g\n", state->largest_correction);
    if (state->resumed < state->frame_count)
        report_line(call, "time", "%.3g s a frame\n",
                    state->seconds / (double)(state->frame_count - state->resumed));
    report_line(call, "wrote", "%s\n", call->args.given[OPTION_OUTPUT]);
}

static bk_status repair_frames(animation_job *state) {
    invocation *call = state->work.call;
    BK_TRY(job_open(call, &state->work));
    BK_TRY(survey(state));
    BK_TRY(animation_output_make_folder(&state->output));
    BK_TRY(journal_open(state->output.journal, state->repaired.count * state->repaired.stride,
                        &state->log, &call->error));
    BK_TRY(animation_output_open(&state->output));
    state->work.ran.seconds[BK_STAGE_SETUP] = bk_now() - call->began;
    progress bar = {0};
    bk_status status = BK_OK;
    for (size_t frame = 0; status == BK_OK && frame < state->frame_count; frame++)
        status = next_frame(state, frame, &bar);
    progress_clear(&bar);
    return status;
}

bk_status run_animation_repair(invocation *call) {
    BK_TRY(refuse_step_options(call));
    animation_job state = {
        .work.call = call, .log.descriptor = -1, .frame_count = call->args.operand_count};
    BK_TRY(animation_output_plan(call, &state.output));
    const char *path = call->args.given[OPTION_OUTPUT];
    state.rounder =
        (frame_rounder){.call = call, .is_gltf = bk_mesh_format_of(path) == BK_FORMAT_GLB};
    bk_status status = animation_output_close(&state.output, repair_frames(&state));
    status = rounder_close(&state.rounder, path, status);
    journal_close(&state.log, status == BK_OK);
    if (status == BK_OK && !call->args.given[OPTION_JSON]) report_animation(&state);
    job_close(&state.work);
    if (status != BK_OK || !state.pinched) return status;
    return BK_FAIL(&call->error, BK_PINCHED, NULL,
                   "%zu of %zu frames still intersect, first frame %zu; --json lists each frame's "
                   "pinched vertices",
                   state.pinched, state.frame_count, state.first_pinched);
}
