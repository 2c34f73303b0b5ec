// After the last round: velocities, the contacts' rows, the lists of vertices, and the positions.
#include "response.h"

/// Sorts the contacts that pushed by their pairs, in the hits' sorter, and returns their number.
static uint32_t list_pushed_contacts(bk_responder *r) {
    bk_sorter *sorter = &r->detector->hits.sorter;
    const uint32_t shift = bk_key_shift(r->topology);
    bk_sorter_grow(&r->detector->workspace, sorter, r->contacts.count);
    bk_clear_counters(r->step, BK_COUNTER_LISTED, 1);
    BK_LAUNCH(r->engine, pushed_keys, r->contacts.count, .contacts = &r->contacts.records,
              .keys = &sorter->keys, .order = &sorter->values, .counters = &r->step->counters,
              .shift = shift);
    bk_sort(r->engine, sorter, r->contacts.count, 2 * shift);
    return bk_read_counters(r->step)[BK_COUNTER_LISTED];
}

/// Returns their number. The last step's stay until this one has succeeded.
static uint32_t store_warm_start(bk_responder *r) {
    const bk_sorter *sorter = &r->detector->hits.sorter;
    const uint32_t count = list_pushed_contacts(r);
    bk_grow(&r->workspace, &r->warm_start.next, count * sizeof(bk_cached_impulse), 0);
    bk_reserve(&r->workspace, &r->warm_start.impulses,
               sizeof(bk_cached_impulse)); // So that the workspace has both.
    BK_LAUNCH(r->engine, store_warm_start, count, .contacts = &r->contacts.records,
              .keys = &sorter->keys, .order = &sorter->values, .warm_start = &r->warm_start.next);
    if (bk_keeps_copies(r->engine))
        bk_download(r->engine, &r->warm_start.next, count * sizeof(bk_cached_impulse));
    return count;
}

static void describe_contacts(const bk_resolution *job) {
    bk_responder *r = job->responder;
    bk_hits *hits = &r->detector->hits;
    const uint32_t count = list_pushed_contacts(r);
    hits->count = 0;
    bk_hits_grow(&r->detector->workspace, hits, count);
    bk_grow(&r->workspace, &r->reported_impulses, count * sizeof(bk_vec), 0);
    BK_LAUNCH(r->engine, describe_contacts, count, .contacts = &r->contacts.records,
              .order = &hits->sorter.values, .paths = &r->step->paths, .hits = &hits->records,
              .impulses = &r->reported_impulses,
              .factor = r->topology->mass_unit / job->options.duration);
    hits->count = count;
    bk_describe(r->detector, job->result);
    job->result->impulses = bk_download(r->engine, &r->reported_impulses, count * sizeof(bk_vec));
}

/// Writes the vertices that have a state bit, if `list` is given, and returns their number.
static size_t list_vertices(const bk_responder *r, const uint32_t *states, uint32_t bit,
                            uint32_t *list) {
    size_t count = 0;
    for (uint32_t v = 0; v < r->topology->vertex_count; v++) {
        if (!(states[bk_leader_of(r->topology->leaders, v)] & bit)) continue;
        if (list) list[count] = v;
        count++;
    }
    return count;
}

/// A label is its zone's least vertex, so zones are numbered as their first vertices come.
static size_t number_zones(const bk_responder *r, const uint32_t *labels, uint32_t *zones) {
    uint32_t count = 0;
    for (uint32_t v = 0; v < r->topology->vertex_count; v++)
        zones[v] = labels[v] == BK_NONE ? BK_NONE : labels[v] == v ? count++ : zones[labels[v]];
    for (uint32_t v = 0; r->topology->leaders && v < r->topology->vertex_count; v++)
        zones[v] = zones[r->topology->leaders[v]];
    return count;
}

static void report_vertices(bk_responder *r, const uint32_t *states, bk_result *result) {
    const size_t count = r->topology->vertex_count;
    BK_LAUNCH(r->engine, label_zones, count, .parents = &r->reported_zones,
              .states = &r->step->states, .labels = &r->parents);
    const uint32_t *labels = bk_download(r->engine, &r->parents, count * sizeof *labels);
    uint32_t *lists[BK_LIST_COUNT], seen = 0;
    for (int k = 0; k < BK_LIST_COUNT; k++)
        if (!labels || !(lists[k] = bk_open_list(result, k))) return;
    result->counts[BK_COUNT_ZONES] = number_zones(r, labels, lists[BK_ZONE_LIST]);
    const struct {
        bk_count what;
        uint32_t bit, *list;
    } kinds[] = {{BK_COUNT_TOUCHING, BK_IS_TOUCHING, lists[BK_TOUCHING_LIST]},
                 {BK_COUNT_PINCHED, BK_IS_PINCHED | BK_WAS_PINCHED, lists[BK_PINCHED_LIST]},
                 {BK_COUNT_TANGLED, BK_IS_TANGLED, lists[BK_TANGLED_LIST]},
                 {BK_COUNT_RIGID_VERTICES, BK_IS_RIGID, NULL},
                 {BK_COUNT_STAYED, BK_HAS_STAYED, NULL}};
    for (size_t v = 0; v < count; v++) seen |= states[v];
    for (size_t k = 0; k < sizeof kinds / sizeof *kinds; k++)
        if (seen & kinds[k].bit)
            result->counts[kinds[k].what] = list_vertices(r, states, kinds[k].bit, kinds[k].list);
}

/// Returns how many vertices did not reach their end.
static size_t store_host_points(const bk_resolution *job, const uint32_t *states) {
    bk_responder *r = job->responder;
    const size_t count = r->topology->vertex_count;
    const bk_path *paths = bk_download(r->engine, &r->step->paths, count * sizeof *paths);
    const bk_vec *motions = job->velocities.scalar
                                ? bk_download(r->engine, &r->motions, count * sizeof *motions)
                                : NULL;
    bk_finish(r->engine);
    if (!bk_is_ok(r->engine) || !paths) return 0;
    size_t moved = 0;
    for (uint32_t v = 0; v < count; v++) {
        const uint32_t from =
            bk_source_of(r->topology->leaders, r->topology->leaders != NULL, states[v], v);
        moved += bk_differ(paths[from].end, bk_point_of(job->end, v));
        bk_set_point(job->positions, v, paths[from].end);
        if (motions)
            bk_set_point(job->velocities, v, bk_velocity_of(motions[from], job->options.duration));
    }
    return moved;
}

/// Returns how many vertices did not reach their end.
static size_t store_device_points(const bk_resolution *job) {
    bk_responder *r = job->responder;
    const bk_device_points *end = job->end.data, *resolved = job->positions.data;
    const bk_device_points *velocities = job->velocities.scalar ? job->velocities.data : resolved;
    bk_clear_counters(r->step, BK_COUNTER_LISTED, 1);
    BK_LAUNCH(r->engine, store_points, r->topology->vertex_count, .paths = &r->step->paths,
              .motions = &r->motions, .leaders = &r->topology->welds, .states = &r->step->states,
              .end = &end->buffer, .resolved = &resolved->buffer, .velocities = &velocities->buffer,
              .counters = &r->step->counters, .end_layout = end->layout,
              .resolved_layout = resolved->layout, .velocity_layout = velocities->layout,
              .duration = job->velocities.scalar ? job->options.duration : 0,
              .has_leaders = r->topology->leaders != NULL);
    return bk_read_counters(r->step)[BK_COUNTER_LISTED];
}

static void report_quality(bk_resolution *job) {
    enum { LEAST_SPAN = 2048, MOST_SPANS = 512 };
    bk_responder *r = job->responder;
    const bk_topology *topology = r->topology;
    const uint32_t edges = bk_count_of(topology, BK_EDGES),
                   count = BK_MAX(topology->vertex_count, edges);
    const uint32_t span = BK_MAX(count / MOST_SPANS + 1, LEAST_SPAN),
                   spans = (count + span - 1) / span;
    bk_grow(&r->workspace, &r->terms, spans * sizeof(bk_extremes), 0);
    BK_LAUNCH(r->engine, measure_quality, spans, .paths = &r->step->paths,
              .wanted = &r->legs.wanted, .states = &r->step->states, .gaps = &r->legs.gaps,
              .leaders = &topology->welds, .primitives = &topology->primitives,
              .qualities = &r->terms, .last_ends = &r->legs.last_ends,
              .scale = r->step->units.scale, .span = span, .vertex_count = topology->vertex_count,
              .first_edge = topology->starts[BK_EDGES], .edge_count = edges,
              .has_leaders = topology->leaders != NULL);
    const bk_extremes *qualities = bk_download(r->engine, &r->terms, spans * sizeof *qualities);
    bk_extremes worst = {0, edges ? 0 : 1, 1};
    for (uint32_t k = 0; qualities && k < spans; k++) worst = bk_join_extremes(worst, qualities[k]);
    double *reported = job->result->qualities;
    reported[BK_QUALITY_LARGEST_CORRECTION] = worst.correction;
    reported[BK_QUALITY_LARGEST_STRETCH] = worst.stretch;
    reported[BK_QUALITY_LEAST_GAP] = r->step->is_thick ? worst.gap : NAN;
    if (job->options.flags & BK_RESOLVE_PATH)
        job->result->path = bk_download(r->engine, &r->legs.poses,
                                        (job->result->counts[BK_COUNT_LEGS] + 1) *
                                            topology->vertex_count * sizeof(bk_vec));
}

void bk_report_outcome(bk_resolution *job) {
    bk_responder *r = job->responder;
    bk_engine *engine = r->engine;
    const size_t count = r->topology->vertex_count;
    const uint32_t memory_count =
        job->options.flags & BK_RESOLVE_WARM_START ? store_warm_start(r) : 0;
    if (job->velocities.scalar) {
        BK_LAUNCH(engine, find_motions, count, .paths = &r->step->paths, .wanted = &r->legs.wanted,
                  .motions = &r->motions, .takes_result = job->rigid_rounds > 0);
        bk_fit_bodies_to(job, job->rigid_rounds ? BK_FIT_AIMS : BK_FIT_POSES);
        bk_fit_bodies_to(job, BK_FIT_MOTIONS);
        bk_solve_velocities(job);
    }
    if (job->options.flags & BK_RESOLVE_CONTACTS) describe_contacts(job);
    report_quality(job);

    const uint32_t *states = bk_download(engine, &r->step->states, count * sizeof *states);
    if (states) report_vertices(r, states, job->result);
    if (job->options.flags & BK_RESOLVE_FORCES && bk_is_ok(engine)) bk_report_forces(job);
    if (!states) return;
    const size_t moved =
        job->is_on_device ? store_device_points(job) : store_host_points(job, states);
    bk_finish(engine);
    if (!bk_is_ok(engine)) return;
    if (memory_count) bk_swap_storage(&r->warm_start.impulses, &r->warm_start.next);
    r->warm_start.last_count = r->warm_start.count;
    r->warm_start.count = memory_count;
    r->warm_start.is_new = true;
    const size_t *counts = job->result->counts;
    // No pair of prescribed primitives is looked at, so a pin can tangle its cloth unseen.
    r->has_clean_end =
        !job->is_quiet && !(job->is_driven && r->mesh.has_pins) &&
        counts[BK_COUNT_TANGLED] + counts[BK_COUNT_PINCHED] + counts[BK_COUNT_TOUCHING] == 0;
    job->result->counts[BK_COUNT_MOVED] = moved;
    job->result->ending = job->result->counts[BK_COUNT_RIGID_VERTICES] ? BK_ENDED_BY_FAIL_SAFE
                          : moved                                      ? BK_ENDED_BY_SOLVER
                                                                       : BK_ENDED_UNCHANGED;
    if (job->result->counts[BK_COUNT_PINCHED])
        bk_fail(&engine->error, BK_PINCHED,
                "%zu vertices are pinched by prescribed motion, vertex %u first",
                job->result->counts[BK_COUNT_PINCHED], job->result->lists[BK_PINCHED_LIST][0]);
}
