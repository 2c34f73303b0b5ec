// The public calls on a running simulation.
#include "simulation.h"

#include "host/sim/scene/node.h"
#include "stepper.h"

#include <math.h>

static bk_status advance(bk_sim *sim, bk_error *error) {
    if (!sim) return BK_BAD_INPUT(error, NULL, "sim is NULL");
    if (sim->frame == UINT32_MAX) return BK_BAD_INPUT(error, NULL, "no frame number is left");
    const bk_modes modes = bk_take_modes();
    const bk_status status = bk_stepper_advance(sim->stepper, sim->frame, error);
    bk_restore_modes(&modes);
    BK_TRY(status);
    sim->frame++;
    const uint32_t pinched = sim->stepper->pinched.count;
    if (!pinched) return BK_OK;
    return BK_FAIL(error, BK_PINCHED, NULL, "%u vertices are pinched at frame %u", pinched,
                   sim->frame);
}

bk_status bk_sim_advance(bk_sim *sim, bk_error *error) {
    bk_error failure = {0};
    return bk_report_status(advance(sim, &failure), &failure, error);
}

static bk_status drag(bk_sim *sim, uint32_t vertex, const double *target, bk_error *error) {
    if (!sim) return BK_BAD_INPUT(error, NULL, "sim is NULL");
    const bk_sim_model *model = &sim->scene.model;
    if (target && vertex >= model->vertex_count)
        return BK_BAD_INPUT(error, NULL, "vertex %u is out of range; there are %u vertices", vertex,
                            model->vertex_count);
    if (target && model->prescribed[vertex])
        return BK_BAD_INPUT(error, NULL, "vertex %u is prescribed, and cannot be dragged", vertex);
    for (int k = 0; target && k < 3; k++)
        if (!(fabs(target[k]) <= BK_SIM_MOST_LENGTH))
            return BK_BAD_INPUT(error, NULL, "the target's %c is %g", 'x' + k, target[k]);
    bk_stepper_drag(sim->stepper, target ? vertex : 0, target);
    return BK_OK;
}

bk_status bk_sim_drag(bk_sim *sim, uint32_t vertex, const double *target, bk_error *error) {
    bk_error failure = {0};
    return bk_report_status(drag(sim, vertex, target, &failure), &failure, error);
}

bk_view bk_sim_positions(const bk_sim *sim) {
    return sim ? bk_doubles(sim->stepper->positions, sim->scene.model.vertex_count, 0)
               : bk_doubles(NULL, 0, 0);
}

bk_view bk_sim_velocities(const bk_sim *sim) {
    return sim ? bk_doubles(sim->stepper->velocities, sim->scene.model.vertex_count, 0)
               : bk_doubles(NULL, 0, 0);
}

const double *bk_sim_forces(const bk_sim *sim) {
    return sim ? (const double *)sim->stepper->forces : NULL;
}

const double *bk_sim_torques(const bk_sim *sim) {
    return sim ? (const double *)sim->stepper->torques : NULL;
}

const uint32_t *bk_sim_pinched(const bk_sim *sim) {
    return sim ? sim->stepper->pinched.items : NULL;
}

const uint32_t *bk_sim_tangled(const bk_sim *sim) {
    return sim ? sim->stepper->tangled.items : NULL;
}

bk_triangles bk_sim_triangles(const bk_sim *sim) {
    if (!sim) return bk_indices(NULL, 0);
    return bk_indices((const uint32_t *)sim->scene.model.triangles,
                      sim->scene.model.triangle_count);
}

const uint32_t *bk_sim_edges(const bk_sim *sim, size_t *count) {
    if (count) *count = sim ? sim->scene.model.edge_count : 0;
    return sim ? (const uint32_t *)sim->scene.model.edges : NULL;
}

const uint8_t *bk_sim_prescribed(const bk_sim *sim) {
    return sim ? sim->scene.model.prescribed : NULL;
}

const bk_sim_object_info *bk_sim_object_at(const bk_sim *sim, size_t index) {
    return sim && index < sim->scene.model.object_count ? &sim->scene.objects[index] : NULL;
}

size_t bk_sim_count(const bk_sim *sim, bk_sim_counter what) {
    if (!sim) return 0;
    const bk_frame_report *report = &sim->stepper->report;
    switch (what) {
    case BK_SIM_COUNT_FRAME: return sim->frame;
    case BK_SIM_COUNT_FRAMES: return sim->scene.model.frames;
    case BK_SIM_COUNT_OBJECTS: return sim->scene.model.object_count;
    case BK_SIM_COUNT_STEPS: return report->steps;
    case BK_SIM_COUNT_RETRIES: return report->retries;
    case BK_SIM_COUNT_ROUNDS: return report->rounds;
    case BK_SIM_COUNT_ITERATIONS: return report->iterations;
    case BK_SIM_COUNT_CONTACTS: return report->contacts;
    case BK_SIM_COUNT_RIGID_VERTICES: return report->rigid_vertices;
    case BK_SIM_COUNT_PINCHED: return sim->stepper->pinched.count;
    case BK_SIM_COUNT_TANGLED: return sim->stepper->tangled.count;
    }
    return 0;
}

double bk_sim_seconds(const bk_sim *sim, bk_sim_timer what) {
    if (!sim) return 0;
    const bk_frame_report *report = &sim->stepper->report;
    switch (what) {
    case BK_SIM_SECONDS_TIME: return sim->frame / sim->scene.model.frame_rate;
    case BK_SIM_SECONDS_FRAME: return 1 / sim->scene.model.frame_rate;
    case BK_SIM_SECONDS_TOTAL: return report->seconds_dynamics + report->seconds_collision;
    case BK_SIM_SECONDS_DYNAMICS: return report->seconds_dynamics;
    case BK_SIM_SECONDS_COLLISION: return report->seconds_collision;
    case BK_SIM_SECONDS_REFIT: return report->seconds[BK_STAGE_REFIT];
    case BK_SIM_SECONDS_PAIRS: return report->seconds[BK_STAGE_PAIRS];
    case BK_SIM_SECONDS_CCD: return report->seconds[BK_STAGE_CCD];
    case BK_SIM_SECONDS_RESPONSE: return report->seconds[BK_STAGE_RESPONSE];
    }
    return 0;
}
