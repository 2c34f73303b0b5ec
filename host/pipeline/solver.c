// A round of the solver: hits become contacts, contacts form zones, and Jacobi sweeps open the
// gaps.
#include "scene.h"

/// Early rounds stop short, since the next detection changes their problem anyway.
enum { FIRST_SWEEPS = 200, MORE_SWEEPS = 50, MOST_SWEEPS = 1000 };

enum { SWEEPS_PER_CHECK = 8, MOST_CONTACTS = 1 << 29 };

/// All at once, so that a budget that is too small learns the whole need.
static void reserve_round(bk_scene *scene, size_t count) {
    bk_workspace *workspace = &scene->workspace;
    bk_response *r = &scene->response;
    const size_t vertices = BK_MIN(4 * count, scene->vertex_count);
    if (count > MOST_CONTACTS)
        bk_fail(&scene->engine->error, BK_ERROR_MEMORY,
                "the step has more than %d contacts, the limit", MOST_CONTACTS);
    bk_grow(workspace, &r->contacts, count * sizeof(bk_contact),
            r->contact_count * sizeof(bk_contact));
    bk_grow(workspace, &r->spare_contacts, count * sizeof(bk_contact), 0);
    bk_groups_grow(scene, &r->zones, count);
    bk_groups_grow(scene, &r->corners, 4 * count);
    bk_grow(workspace, &r->multipliers, count * sizeof(bk_multiplier), 0);
    bk_grow(workspace, &r->pushes, count * sizeof(bk_padded), 0);
    bk_grow(workspace, &r->rows, count * BK_CHECK_WIDTH * sizeof(double), 0);
    bk_grow(workspace, &r->corner_weights, 4 * count * sizeof(double), 0);
    bk_grow(workspace, &r->zone_states, vertices * sizeof(bk_zone), 0);
    bk_grow(workspace, &r->movers, vertices * sizeof(bk_mover), 0);
    bk_reserve(workspace, &r->loads, scene->vertex_count * sizeof(double));
    bk_reserve(workspace, &r->shifts, scene->vertex_count * sizeof(bk_padded));
}

static bool add_contacts(bk_scene *scene, bk_limits limits) {
    bk_response *r = &scene->response;
    bk_hits *hits = &scene->hits;
    bk_sort_hits(&scene->workspace, hits, scene->starts[BK_KINDS]);
    reserve_round(scene, (size_t)r->contact_count + hits->count);
    BK_LAUNCH(scene->engine, add_contacts, hits->count, .hits = &hits->records,
              .order = &hits->sorter.values, .paths = &scene->paths, .spacings = &scene->spacings,
              .states = &scene->states, .history = &r->history, .contacts = &r->contacts,
              .counters = &scene->counters, .limits = limits, .first_contact = r->contact_count);
    r->contact_count += hits->count;
    return bk_read_counters(scene)[BK_COUNTER_OPEN];
}

/// Drops retired contacts, and groups the rest by zone and their corners by vertex.
static void form_zones(bk_scene *scene) {
    bk_engine *engine = scene->engine;
    bk_response *r = &scene->response;
    BK_LAUNCH(engine, separate_vertices, scene->vertex_count, .parents = &r->parents);
    BK_LAUNCH(engine, unite_contacts, r->contact_count, .contacts = &r->contacts,
              .parents = &r->parents);
    BK_LAUNCH(engine, zone_keys, r->contact_count, .contacts = &r->contacts, .parents = &r->parents,
              .keys = &r->zones.sorter.keys, .order = &r->zones.sorter.values,
              .vertex_count = scene->vertex_count);
    bk_find_groups(scene, &r->zones, r->contact_count);
    r->contact_count = r->zones.member_count;
    bk_swap_storage(&r->contacts, &r->spare_contacts);
    BK_LAUNCH(engine, gather_contacts, r->contact_count, .from = &r->spare_contacts,
              .order = &r->zones.sorter.values, .contacts = &r->contacts,
              .corner_keys = &r->corners.sorter.keys, .corners = &r->corners.sorter.values,
              .vertex_count = scene->vertex_count);
    bk_find_groups(scene, &r->corners, 4 * r->contact_count);
}

static void prepare_sweeps(bk_scene *scene) {
    bk_engine *engine = scene->engine;
    bk_response *r = &scene->response;
    BK_LAUNCH(engine, prepare_movers, r->corners.count, .starts = &r->corners.starts,
              .corners = &r->corners.sorter.values, .contacts = &r->contacts,
              .zone_of = &r->zones.group_of, .inverse_masses = &scene->inverse_masses,
              .movers = &r->movers, .corner_weights = &r->corner_weights, .loads = &r->loads);
    BK_LAUNCH(engine, prepare_multipliers, r->contact_count, .contacts = &r->contacts,
              .paths = &scene->paths, .loads = &r->loads, .multipliers = &r->multipliers);
    bk_clear(engine, &r->shifts, 0, scene->vertex_count * sizeof(bk_padded));
    bk_clear(engine, &r->zone_states, 0, r->zones.count * sizeof(bk_zone));
}

#define SOLVER_ARGUMENTS(r) \
    .contacts = &(r)->contacts, .zone_of = &(r)->zones.group_of, .zones = &(r)->zone_states, \
    .shifts = &(r)->shifts, .multipliers = &(r)->multipliers

static bool has_open_zone(bk_scene *scene, uint32_t sweep) {
    bk_response *r = &scene->response;
    bk_clear_counters(scene, BK_COUNTER_OPEN, 1);
    BK_LAUNCH(scene->engine, check_contacts, r->contact_count, SOLVER_ARGUMENTS(r),
              .rows = &r->rows);
    bk_sum_groups(scene, &r->zones, BK_CHECK_WIDTH);
    BK_LAUNCH(scene->engine, check_zones, r->zones.count, .rows = &r->rows,
              .starts = &r->zones.starts, .zones = &r->zone_states, .counters = &scene->counters,
              .sweep = sweep);
    return bk_read_counters(scene)[BK_COUNTER_OPEN];
}

static void run_sweeps(bk_scene *scene, uint32_t most) {
    bk_response *r = &scene->response;
    uint32_t sweep = 0;
    for (; sweep < most && (sweep % SWEEPS_PER_CHECK != 0 || has_open_zone(scene, sweep));
         sweep++) {
        BK_LAUNCH(scene->engine, sweep_contacts, r->contact_count, SOLVER_ARGUMENTS(r),
                  .pushes = &r->pushes, .sweep = sweep);
        BK_LAUNCH(scene->engine, sweep_vertices, r->corners.count, .movers = &r->movers,
                  .zones = &r->zone_states, .starts = &r->corners.starts,
                  .corners = &r->corners.sorter.values, .corner_weights = &r->corner_weights,
                  .pushes = &r->pushes, .shifts = &r->shifts);
    }
    scene->result.counts[BK_COUNT_SWEEPS] += sweep;
}

bool bk_solve_round(bk_scene *scene, bk_limits limits) {
    bk_response *r = &scene->response;
    if (!add_contacts(scene, limits)) return false;
    form_zones(scene);
    prepare_sweeps(scene);
    const size_t round = scene->result.counts[BK_COUNT_ROUNDS];
    run_sweeps(scene, (uint32_t)BK_MIN(FIRST_SWEEPS + round * MORE_SWEEPS, MOST_SWEEPS));
    BK_LAUNCH(scene->engine, age_contacts, r->contact_count, .contacts = &r->contacts,
              .multipliers = &r->multipliers, .shifts = &r->shifts);
    BK_LAUNCH(scene->engine, apply_shifts, r->corners.count, .movers = &r->movers,
              .shifts = &r->shifts, .paths = &scene->paths, .states = &scene->states,
              .limits = limits);
    return true;
}
