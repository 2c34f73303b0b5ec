// Barrier and friction terms of all worlds at once. The whole scene's own terms stand for them.
#include "worlds.h"

typedef struct {
    bk_worlds_call call;
    bk_terms *whole;
    bk_view start, end, vector;
    double distance;
    bk_hessian_kind kind;
    bk_barrier_options barrier;
    bk_friction_options friction;
} worlds_terms;

bk_terms *bk_terms_world(bk_terms *terms, size_t index) {
    bk_scene *world = terms ? bk_scene_world(terms->scene, index) : NULL;
    if (!world) return NULL;
    return terms == &terms->scene->barrier ? &world->barrier : &world->friction;
}

static void take_optional_view(bk_worlds_call *call, bk_view *view, const char *name) {
    if (view->data || view->count) *view = bk_take_world_view(call, *view, name);
}

static bk_status measure(worlds_terms *job, bk_world_task *task, bk_terms **terms,
                         bk_error *error) {
    BK_TRY(bk_call_worlds(&job->call, task, job, error));
    const bk_modes modes = bk_take_modes();
    bk_terms_info total = {.least_gap = INFINITY, .has_reused_pairs = true};
    for (uint32_t k = 0; k < job->call.scene->worlds->group.count; k++) {
        const bk_terms_info *own = &bk_terms_world(job->whole, k)->info;
        total.energy += own->energy;
        total.least_gap = bk_min(total.least_gap, own->least_gap);
        total.pair_count += own->pair_count;
        total.has_reused_pairs &= own->has_reused_pairs;
    }
    job->whole->info = total;
    bk_restore_modes(&modes);
    *terms = job->whole;
    return BK_OK;
}

static bk_status barrier_of_world(void *data, uint32_t world, bk_error *error) {
    const worlds_terms *job = data;
    const bk_worlds *worlds = job->call.scene->worlds;
    bk_barrier_options options = job->barrier;
    options.start = bk_view_of_world(worlds, options.start, world);
    bk_terms *own;
    return bk_barrier(worlds->scenes[world], bk_view_of_world(worlds, job->end, world),
                      job->distance, &options, &own, error);
}

bk_status bk_barrier_of_worlds(bk_scene *scene, bk_view positions, double distance,
                               const bk_barrier_options *options, bk_terms **terms,
                               bk_error *error) {
    worlds_terms job = {.call.scene = scene, .whole = &scene->barrier, .distance = distance};
    job.end = bk_take_world_view(&job.call, positions, "positions");
    bk_take_world_options(&job.call, options, &job.barrier, sizeof job.barrier);
    take_optional_view(&job.call, &job.barrier.start, "options.start");
    return measure(&job, barrier_of_world, terms, error);
}

static bk_status friction_of_world(void *data, uint32_t world, bk_error *error) {
    const worlds_terms *job = data;
    const bk_worlds *worlds = job->call.scene->worlds;
    bk_friction_options options = job->friction;
    options.lagged = bk_view_of_world(worlds, options.lagged, world);
    bk_terms *own;
    return bk_friction(worlds->scenes[world], bk_view_of_world(worlds, job->start, world),
                       bk_view_of_world(worlds, job->end, world), job->distance, &options, &own,
                       error);
}

bk_status bk_friction_of_worlds(bk_scene *scene, bk_view start, bk_view end, double distance,
                                const bk_friction_options *options, bk_terms **terms,
                                bk_error *error) {
    worlds_terms job = {.call.scene = scene, .whole = &scene->friction, .distance = distance};
    job.start = bk_take_world_view(&job.call, start, "start");
    job.end = bk_take_world_view(&job.call, end, "end");
    bk_take_world_options(&job.call, options, &job.friction, sizeof job.friction);
    take_optional_view(&job.call, &job.friction.lagged, "options.lagged");
    return measure(&job, friction_of_world, terms, error);
}

static bk_status gradient_of_world(void *data, uint32_t world, bk_error *error) {
    const worlds_terms *job = data;
    return bk_terms_gradient(bk_terms_world(job->whole, world),
                             bk_output_of_world(&job->call, 0, world), error);
}

bk_status bk_gradient_of_worlds(bk_terms *terms, bk_output gradient, bk_error *error) {
    worlds_terms job = {.call.scene = terms->scene, .whole = terms};
    bk_take_world_output(&job.call, gradient, "gradient");
    return bk_call_worlds(&job.call, gradient_of_world, &job, error);
}

static bk_status product_of_world(void *data, uint32_t world, bk_error *error) {
    const worlds_terms *job = data;
    return bk_terms_hessian_times(bk_terms_world(job->whole, world), job->kind,
                                  bk_view_of_world(job->call.scene->worlds, job->vector, world),
                                  bk_output_of_world(&job->call, 0, world), error);
}

bk_status bk_product_of_worlds(bk_terms *terms, bk_hessian_kind kind, bk_view vector,
                               bk_output product, bk_error *error) {
    worlds_terms job = {.call.scene = terms->scene, .whole = terms, .kind = kind};
    job.vector = bk_take_world_view(&job.call, vector, "vector");
    bk_take_world_output(&job.call, product, "product");
    return bk_call_worlds(&job.call, product_of_world, &job, error);
}
