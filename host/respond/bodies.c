// Rigid objects; kernels/respond/body_poses.h and body_rows.h have the method. In a scene without
// any, these calls launch nothing.
#include "response.h"

void bk_fit_bodies_to(bk_resolution *job, uint32_t task) {
    bk_responder *r = job->responder;
    BK_LAUNCH(r->engine, fit_bodies, r->topology->bodies.count, BK_BODY_ARGUMENTS(r),
              .states = &r->step->states, .motions = &r->motions, .counters = &r->step->counters,
              .format = job->format, .task = task);
}

void bk_open_bodies(bk_resolution *job) {
    bk_responder *r = job->responder;
    const bk_bodies *bodies = &r->topology->bodies;
    if (bodies->count == 0) return;
    bk_reserve(&r->workspace, &r->body_poses, bodies->count * sizeof(bk_body_pose));
    bk_clear_counters(r->step, BK_COUNTER_OPEN, 1);
    bk_fit_bodies_to(job, BK_FIT_STARTS);
    const uint32_t misfit = ~bk_read_counters(r->step)[BK_COUNTER_OPEN];
    const bk_body_shape *shapes = bk_stored(&bodies->shapes);
    if (misfit != BK_NONE)
        bk_fail(&r->engine->error, BK_ERROR_INPUT,
                "the rigid object %u starts out of shape: no translation and rotation of the "
                "scene's rest shape gives its start",
                shapes[misfit].object);
    bk_fit_bodies_to(job, BK_FIT_ENDS);
}

void bk_join_bodies_in(bk_responder *r, const bk_buffer *parents) {
    BK_LAUNCH(r->engine, join_bodies, r->topology->bodies.member_count, BK_BODY_ARGUMENTS(r),
              .parents = parents);
}

void bk_spread_body_corrections(bk_responder *r) {
    BK_LAUNCH(r->engine, follow_heads, r->topology->bodies.member_count, BK_BODY_ARGUMENTS(r),
              .corrections = &r->solver.corrections, .spins = &r->solver.spins,
              .couplings = &r->solver.couplings, .mover_of = &r->solver.mover_of);
}

void bk_settle_bodies(bk_resolution *job, uint32_t problem, bool corrects) {
    bk_responder *r = job->responder;
    BK_LAUNCH(r->engine, move_bodies, r->topology->bodies.count, BK_BODY_ARGUMENTS(r),
              .states = &r->step->states, .motions = &r->motions,
              .corrections = &r->solver.corrections, .spins = &r->solver.spins,
              .format = job->format, .problem = problem, .corrects = corrects);
}
