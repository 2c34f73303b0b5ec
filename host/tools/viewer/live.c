// A scene that is simulated as it is watched.
#include "source.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct live {
    source base;
    bk_context *context;
    bk_sim *sim;
    const void *beginning; ///< The checkpoint of frame 0, which the simulation owns.
    size_t beginning_size;
} live;

bool live_is_scene(const char *path) {
    const char *extension = strrchr(path, '.');
    if (extension) return bk_span_is(bk_span_of(extension), ".json");
    return bk_sim_example_text(path) && access(path, F_OK) != 0;
}

static bk_status pull(live *self, grip held, bk_error *error) {
    if (held.vertex == NO_VERTEX) return bk_sim_drag(self->sim, 0, NULL, error);
    const model *shape = &self->base.shape;
    double target[3];
    for (int k = 0; k < 3; k++) target[k] = shape->origin[k] + shape->unit * held.target[k];
    return bk_sim_drag(self->sim, held.vertex, target, error);
}

static bk_status fill(source *base, request wanted, grip held, shot *picture, bk_error *error) {
    live *self = (live *)base;
    bk_sim *sim = self->sim;
    if (wanted.step < bk_sim_count(sim, BK_SIM_COUNT_FRAME))
        BK_TRY(bk_sim_restore(sim, self->beginning, self->beginning_size, error));
    BK_TRY(pull(self, held, error));
    while (bk_sim_count(sim, BK_SIM_COUNT_FRAME) < wanted.step) {
        const bk_status status = bk_sim_advance(sim, error);
        if (status != BK_OK && status != BK_PINCHED) return status;
    }
    const size_t pinched = bk_sim_count(sim, BK_SIM_COUNT_PINCHED);
    const size_t tangled = bk_sim_count(sim, BK_SIM_COUNT_TANGLED);
    if (!shot_set_positions(picture, &base->shape, bk_sim_positions(sim), bk_sim_positions(sim)) ||
        !shot_mark_vertices(picture, MARK_PINCHED, bk_sim_pinched(sim), pinched) ||
        !shot_mark_vertices(picture, MARK_TANGLED, bk_sim_tangled(sim), tangled))
        return BK_NO_MEMORY(error, NULL);
    shot_note(picture, "frame %zu, at %.2f s\n%zu steps in %.0f ms\n%zu pinched, %zu tangled\n",
              wanted.step, bk_sim_seconds(sim, BK_SIM_SECONDS_TIME),
              bk_sim_count(sim, BK_SIM_COUNT_STEPS),
              1e3 * bk_sim_seconds(sim, BK_SIM_SECONDS_TOTAL), pinched, tangled);
    return BK_OK;
}

static void close_live(source *base) {
    live *self = (live *)base;
    model_free(&base->shape);
    bk_sim_destroy(self->sim);
    bk_context_destroy(self->context);
    free(self);
}

static bool describe(const bk_sim *sim, model *shape) {
    size_t edge_count = 0;
    const uint32_t *edges = bk_sim_edges(sim, &edge_count);
    const bk_view positions = bk_sim_positions(sim);
    if (!model_create(shape, positions, positions, bk_sim_triangles(sim), edges, edge_count))
        return false;
    for (size_t i = 0; bk_sim_object_at(sim, i); i++) {
        const bk_sim_object_info *object = bk_sim_object_at(sim, i);
        const bool is_obstacle = strcmp(object->kind, "obstacle") == 0;
        for (size_t v = object->first_vertex; v < object->first_vertex + object->vertex_count;
             v++) {
            struct vertex_role *role = &shape->roles[v];
            role->object = (uint32_t)i;
            role->is_obstacle = is_obstacle;
            role->is_pinned = !is_obstacle && bk_sim_prescribed(sim)[v];
            role->radius = (float)(object->thickness / 2 / shape->unit);
        }
    }
    return true;
}

bk_status live_open(invocation *call, source **opened) {
    bk_error *error = &call->error;
    if (call->args.operand_count > 1)
        return BAD_USAGE(error, "a scene is shown alone, but '%.200s' follows it",
                         call->args.operands[1]);
    for (int id = FIRST_STEP_OPTION; id <= LAST_STEP_OPTION; id++)
        if (call->args.given[id])
            return BAD_USAGE(error, "--%s is for meshes; a scene has its settings in its file",
                             option_table[id].name);
    live *self = calloc(1, sizeof *self);
    if (!self) return BK_NO_MEMORY(error, NULL);
    self->base = (source){.fill = fill, .close = close_live};
    *opened = &self->base;
    BK_TRY(bk_context_create(&call->args.context, &self->context, error));
    BK_TRY(create_sim(call, self->context, &self->sim));
    BK_TRY(bk_sim_save(self->sim, &self->beginning, &self->beginning_size, error));
    self->base.frame_seconds = bk_sim_seconds(self->sim, BK_SIM_SECONDS_FRAME);
    return describe(self->sim, &self->base.shape) ? BK_OK : BK_NO_MEMORY(error, NULL);
}
