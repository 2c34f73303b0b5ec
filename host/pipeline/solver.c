// One solve over the live contacts, by Jacobi sweeps or conjugate gradients.
#include "response.h"

/// Early rounds stop short, since the next detection changes their problem anyway.
enum { SWEEPS_PER_ROUND = 48, PRECISE_SWEEPS = 400, MOST_SWEEPS = 1000, SWEEPS_PER_CHECK = 8 };

/// An impact that does not push retires at once, unless it may yet be needed for friction or
/// thickness.
enum { PRECISE_IDLE_ROUNDS = 3 };

/// Few enough that pushes which contradict each other cannot lever a vertex far.
enum { PUSH_SWEEPS = 16 };

#define SOLVER_ARGUMENTS(r) \
    .contacts = &(r)->contacts, .constraints = &(r)->constraints, .zones = &(r)->zone_states, \
    .shifts = &(r)->shifts, .pushes = &(r)->pushes

static void prepare(bk_resolution *job, uint32_t problem) {
    bk_scene *scene = job->scene;
    bk_engine *engine = scene->engine;
    bk_response *r = &scene->response;
    bk_form_zones(scene);
    const uint32_t count = r->zones.member_count;
    BK_LAUNCH(engine, prepare_movers, r->corners.count, .starts = &r->corners.starts,
              .corners = &r->corners.sorter.values, .contacts = &r->contacts,
              .zone_of = &r->zones.group_of, .inverse_masses = &scene->inverse_masses,
              .movers = &r->movers, .corner_weights = &r->corner_weights, .loads = &r->loads);
    BK_LAUNCH(engine, prepare_constraints, count, .contacts = &r->contacts, .paths = &scene->paths,
              .loads = &r->loads, .zone_of = &r->zones.group_of, .motions = &r->motions,
              .constraints = &r->constraints, .pushes = &r->pushes, .noises = &r->noises,
              .limits = job->limits, .restitution = job->options.restitution, .problem = problem);
    bk_clear(engine, &r->shifts, 0, scene->vertex_count * sizeof(bk_padded));
    bk_clear(engine, &r->zone_states, 0, r->zones.count * sizeof(bk_zone));
    if (job->options.solver != BK_SOLVER_CONJUGATE_GRADIENTS) return;
    bk_clear(engine, &r->residuals, 0, count * sizeof(bk_padded));
    bk_clear(engine, &r->directions, 0, count * sizeof(bk_padded));
}

static bool has_open_zone(bk_scene *scene, uint32_t sweep, bool is_precise) {
    bk_response *r = &scene->response;
    bk_clear_counters(scene, BK_COUNTER_OPEN, 1);
    BK_LAUNCH(scene->engine, check_contacts, r->zones.member_count, SOLVER_ARGUMENTS(r),
              .noises = &r->noises, .rows = &r->rows, .scale = scene->units.scale);
    bk_sum_groups(scene, &r->zones, BK_CHECK_WIDTH);
    BK_LAUNCH(scene->engine, check_zones, r->zones.count, .rows = &r->rows,
              .starts = &r->zones.starts, .zones = &r->zone_states, .counters = &scene->counters,
              .sweep = sweep, .is_precise = is_precise);
    return bk_read_counters(scene)[BK_COUNTER_OPEN];
}

static void gather_pushes(bk_scene *scene, const bk_buffer *pushes) {
    const bk_response *r = &scene->response;
    BK_LAUNCH(scene->engine, sweep_vertices, r->corners.count, .movers = &r->movers,
              .zones = &r->zone_states, .starts = &r->corners.starts,
              .corners = &r->corners.sorter.values, .corner_weights = &r->corner_weights,
              .pushes = pushes, .freedoms = &scene->freedoms, .shifts = &r->shifts,
              .has_freedoms = scene->freedoms.storage.size > 0);
}

#define CONJUGATE_ARGUMENTS(scene, r) \
    SOLVER_ARGUMENTS(r), .residuals = &(r)->residuals, .directions = &(r)->directions, \
                         .rows = &(r)->rows, .scale = (scene)->units.scale
#define FACTOR_ARGUMENTS(r) \
    .rows = &(r)->rows, .starts = &(r)->zones.starts, .zones = &(r)->zone_states

static void update_by_conjugate_gradients(bk_scene *scene) {
    bk_engine *engine = scene->engine;
    const bk_response *r = &scene->response;
    const uint32_t count = r->zones.member_count;
    BK_LAUNCH(engine, find_residuals, count, CONJUGATE_ARGUMENTS(scene, r));
    bk_sum_groups(scene, &r->zones, BK_CONJUGATE_WIDTH);
    BK_LAUNCH(engine, weigh_directions, r->zones.count, FACTOR_ARGUMENTS(r));
    BK_LAUNCH(engine, turn_directions, count, CONJUGATE_ARGUMENTS(scene, r));
    gather_pushes(scene, &r->directions);
    BK_LAUNCH(engine, find_curvatures, count, CONJUGATE_ARGUMENTS(scene, r));
    bk_sum_groups(scene, &r->zones, BK_CONJUGATE_WIDTH);
    BK_LAUNCH(engine, weigh_strides, r->zones.count, FACTOR_ARGUMENTS(r));
    BK_LAUNCH(engine, take_strides, count, CONJUGATE_ARGUMENTS(scene, r));
}

static void iterate(bk_resolution *job, uint32_t most, bool is_precise, bool is_warm) {
    bk_scene *scene = job->scene;
    bk_response *r = &scene->response;
    // Conjugate gradients wander where contacts contradict each other, and Jacobi does not. So
    // Jacobi ends a solve that has not settled in half its sweeps.
    const uint32_t conjugate_sweeps =
        job->options.solver == BK_SOLVER_CONJUGATE_GRADIENTS ? most / 2 : 0;
    uint32_t sweep = 0;
    for (;
         sweep < most && (sweep % SWEEPS_PER_CHECK != 0 || has_open_zone(scene, sweep, is_precise));
         sweep++) {
        // The first check has measured the cold residuals, against which the zones settle.
        if (sweep == 0 && is_warm)
            BK_LAUNCH(scene->engine, recall_impulses, r->zones.member_count, SOLVER_ARGUMENTS(r),
                      .memories = &r->memories, .memory_count = r->memory_count,
                      .shift = bk_bit_width(scene->starts[BK_KINDS]));
        else if (sweep < conjugate_sweeps) update_by_conjugate_gradients(scene);
        else
            BK_LAUNCH(scene->engine, sweep_contacts, r->zones.member_count, SOLVER_ARGUMENTS(r),
                      .sweep = sweep);
        gather_pushes(scene, &r->pushes);
    }

    scene->result.counts[BK_COUNT_SWEEPS] += sweep;
}

static void book_impulses(bk_scene *scene, bool is_precise) {
    const bk_response *r = &scene->response;
    BK_LAUNCH(scene->engine, age_contacts, r->zones.member_count, .contacts = &r->contacts,
              .constraints = &r->constraints, .shifts = &r->shifts, .pushes = &r->pushes,
              .states = &scene->states, .history = &r->history,
              .idle_rounds = is_precise ? PRECISE_IDLE_ROUNDS : 1);
}

void bk_temper_pushes(bk_resolution *job) {
    const bk_response *r = &job->scene->response;
    prepare(job, BK_FOR_START);
    iterate(job, PUSH_SWEEPS, true, false);
    BK_LAUNCH(job->scene->engine, lower_targets, r->zones.member_count, .contacts = &r->contacts,
              .constraints = &r->constraints, .shifts = &r->shifts);
}

void bk_solve_positions(bk_resolution *job) {
    bk_scene *scene = job->scene;
    bk_response *r = &scene->response;
    // What lies close at the start is known in full, so that solve is worth finishing.
    const bool is_precise = job->is_precise && !job->is_bare;
    const uint64_t most =
        job->solves == 0
            ? MOST_SWEEPS
            : BK_MIN(job->solves * SWEEPS_PER_ROUND + (is_precise ? PRECISE_SWEEPS : 0),
                     MOST_SWEEPS);
    prepare(job, BK_FOR_END);
    iterate(job, (uint32_t)most, is_precise, !job->has_swept && r->memory_count > 0);
    book_impulses(scene, is_precise);
    job->has_swept = true;
    BK_LAUNCH(scene->engine, apply_shifts, r->corners.count, .movers = &r->movers,
              .shifts = &r->shifts, .paths = &scene->paths, .states = &scene->states,
              .limits = job->limits);
}

void bk_solve_velocities(bk_resolution *job) {
    bk_scene *scene = job->scene;
    bk_response *r = &scene->response;
    if (r->contact_count == 0) return;
    BK_LAUNCH(scene->engine, revive_contacts, r->contact_count, .contacts = &r->contacts);
    prepare(job, BK_FOR_MOTIONS);
    iterate(job, MOST_SWEEPS, true, false);
    book_impulses(scene, true);
    BK_LAUNCH(scene->engine, shift_motions, r->corners.count, .movers = &r->movers,
              .shifts = &r->shifts, .motions = &r->motions);
}
