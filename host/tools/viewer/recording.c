// Meshes and frames from files, with what the library finds in their steps.
#include "frames.h"
#include "host/tools/verify/resolved.h"
#include "source.h"

#include <math.h>
#include <stdlib.h>

#define NO_STEP SIZE_MAX

typedef struct recording {
    source base;
    const arguments *args;
    frames files;
    bk_context *context;
    bk_scene *scene;
    /// The last resolution, which is kept so that turning from before to after costs nothing.
    size_t resolved_step;
    bk_resolved resolved;
    bk_array zones, pinched, path;
    size_t legs, zone_count, rounds, moved, rigid;
} recording;

// Someone who only looks at a mesh waits for no device and no tree.
static bk_status need_scene(recording *self, bk_error *error) {
    if (self->scene) return BK_OK;
    if (!self->context) BK_TRY(bk_context_create(&self->args->context, &self->context, error));
    bk_step_input first = arguments_step(self->args, self->files.first);
    // The reader took the meshes beside the first for obstacles, and lists their vertices first.
    for (size_t v = 0; v < first.start.count; v++) {
        const uint32_t object = first.options.objects[v];
        if (object == 0 || object >= self->files.mesh_count) continue;
        first.options.prescribed++;
        first.options.prescribed_count--;
    }
    return bk_scene_create(self->context, first.start, first.triangles, &first.options,
                           &self->scene, error);
}

static bk_status resolve(recording *self, size_t index, const bk_step_input *step,
                         bk_error *error) {
    if (self->resolved_step == index) return BK_OK;
    self->resolved_step = NO_STEP;
    BK_TRY(need_scene(self, error));
    bk_step_input with_path = *step;
    with_path.response.flags |= BK_RESOLVE_PATH;
    const bk_status status = bk_step_resolve(self->scene, &with_path, &self->resolved, error);
    if (!bk_is_resolved(status)) return status;
    const bk_result *result = bk_scene_result(self->scene);
    self->zones.count = self->pinched.count = self->path.count = 0;
    self->legs = bk_result_count(result, BK_COUNT_LEGS);
    if (!bk_array_append(&self->path, bk_result_path(result), (self->legs + 1) * step->end.count,
                         sizeof(bk_vec)) ||
        !bk_array_append(&self->zones, bk_result_zones(result), step->end.count,
                         sizeof(uint32_t)) ||
        !bk_array_append(&self->pinched, bk_result_pinched(result),
                         bk_result_count(result, BK_COUNT_PINCHED), sizeof(uint32_t)))
        return BK_NO_MEMORY(error, NULL);
    self->zone_count = bk_result_count(result, BK_COUNT_ZONES);
    self->rounds = bk_result_count(result, BK_COUNT_ROUNDS);
    self->moved = bk_result_count(result, BK_COUNT_MOVED);
    self->rigid = bk_result_count(result, BK_COUNT_RIGID_VERTICES);
    self->resolved_step = index;
    return BK_OK;
}

static bk_status add_pairs(recording *self, const bk_step_input *step, shot *picture,
                           bk_error *error) {
    BK_TRY(need_scene(self, error));
    bk_detect_options options = BK_DETECT_OPTIONS_INIT;
    options.thickness = step->response.thickness;
    BK_TRY(bk_detect(self->scene, step->start, step->end, &options, error));
    const bk_result *result = bk_scene_result(self->scene);
    if (isinf(bk_result_earliest(result))) shot_note(picture, "no collisions\n");
    else
        shot_note(picture, "%zu vertex-face pairs\n%zu edge-edge pairs\nfirst at t = %.6g\n",
                  bk_result_count(result, BK_COUNT_VERTEX_FACE),
                  bk_result_count(result, BK_COUNT_EDGE_EDGE), bk_result_earliest(result));
    return shot_mark_pairs(picture, result) ? BK_OK : BK_NO_MEMORY(error, NULL);
}

/// The certificate is for each leg, at thickness 0. The straight move to the result may collide.
static bk_status add_pairs_left(recording *self, size_t vertices, shot *picture, bk_error *error) {
    const bk_vec *poses = self->path.data;
    size_t left = 0;
    for (size_t leg = 0; leg < self->legs; leg++, poses += vertices) {
        BK_TRY(bk_detect(self->scene, bk_doubles(poses, vertices, 0),
                         bk_doubles(poses + vertices, vertices, 0), NULL, error));
        const bk_result *result = bk_scene_result(self->scene);
        left += bk_result_count(result, BK_COUNT_PAIRS);
        if (!shot_mark_pairs(picture, result)) return BK_NO_MEMORY(error, NULL);
    }
    if (left) shot_note(picture, "%zu collisions left\n", left);
    else shot_note(picture, "no collisions\n");
    return BK_OK;
}

static bk_status fill(source *base, request wanted, grip held, shot *picture, bk_error *error) {
    (void)held;
    recording *self = (recording *)base;
    const bk_step_reader *reader = NULL;
    BK_TRY(frames_seek(&self->files, wanted.step, &reader, error));
    bk_step_input step = arguments_step(self->args, reader);
    const bool needs_resolution = wanted.resolved || wanted.zones;
    if (needs_resolution) BK_TRY(resolve(self, wanted.step, &step, error));
    if (wanted.resolved) {
        const bk_output *after = &self->resolved.positions;
        step.end = (bk_view){after->data, after->count, after->stride, after->scalar};
    }
    if (!shot_set_positions(picture, &base->shape, step.start, step.end))
        return BK_NO_MEMORY(error, NULL);
    if (wanted.pairs)
        BK_TRY(wanted.resolved ? add_pairs_left(self, step.start.count, picture, error)
                               : add_pairs(self, &step, picture, error));
    if (!needs_resolution) return BK_OK;

    if (wanted.zones && !shot_colour_zones(picture, &base->shape, self->zones.data))
        return BK_NO_MEMORY(error, NULL);
    shot_note(
        picture, "%zu zones, %zu rounds, %zu legs\n%zu vertices moved\n%zu rigid, %zu pinched\n",
        self->zone_count, self->rounds, self->legs, self->moved, self->rigid, self->pinched.count);
    return shot_mark_vertices(picture, MARK_PINCHED, self->pinched.data, self->pinched.count)
               ? BK_OK
               : BK_NO_MEMORY(error, NULL);
}

static void close_recording(source *base) {
    recording *self = (recording *)base;
    model_free(&base->shape);
    bk_resolved_free(&self->resolved);
    free(self->zones.data);
    free(self->pinched.data);
    free(self->path.data);
    bk_scene_destroy(self->scene);
    bk_context_destroy(self->context);
    frames_close(&self->files);
    free(self);
}

static bool describe(const recording *self, model *shape) {
    const bk_step_input first = arguments_step(self->args, self->files.first);
    const bk_scene_options *options = &first.options;
    if (!model_create(shape, first.start, first.end, first.triangles, options->edges,
                      options->edge_count))
        return false;
    for (size_t v = 0; v < shape->vertex_count; v++) {
        const double own = options->thickness ? options->thickness[v] : 0;
        struct vertex_role *role = &shape->roles[v];
        role->object = options->objects[v];
        role->is_obstacle = role->object >= self->files.mesh_count;
        role->radius = (float)fmin(fmax(own, first.response.thickness) / 2 / shape->unit, 1);
    }
    for (size_t i = 0; i < options->prescribed_count; i++) {
        struct vertex_role *role = &shape->roles[options->prescribed[i]];
        role->is_pinned = role->object == 0;
    }
    // The scene takes all that moves freely in a run for one object, but the record knows better.
    const bk_mesh_roles *run = &self->args->roles;
    for (size_t v = run->vertex_count; run->source && v < shape->vertex_count; v++)
        shape->roles[v].object += (uint32_t)run->object_count - 1;
    for (uint32_t i = 0; i < run->object_count; i++)
        for (uint32_t k = 0; k < run->objects[i].count; k++)
            shape->roles[run->objects[i].first + k].object = i;
    return true;
}

bk_status recording_open(invocation *call, source **opened) {
    if (call->args.given[OPTION_RESOLUTION] || call->args.given[OPTION_RESPONSE])
        return BAD_USAGE(&call->error, "--resolution and --response are for a scene file");
    recording *self = calloc(1, sizeof *self);
    if (!self) return BK_NO_MEMORY(&call->error, NULL);
    *self = (recording){.base = {.fill = fill, .close = close_recording},
                        .args = &call->args,
                        .resolved_step = NO_STEP};
    *opened = &self->base;
    BK_TRY(frames_open(call, &self->files));
    self->base.steps = self->files.files.mesh.count - 1;
    return describe(self, &self->base.shape) ? BK_OK : BK_NO_MEMORY(&call->error, NULL);
}
