// After the last round: velocities, the contacts' rows, the lists of vertices, and the positions.
#include "response.h"

enum { TOUCHING_LIST, PINCHED_LIST, TANGLED_LIST, ZONE_LIST, LIST_COUNT };

/// Sorts the contacts that pushed by their pairs, in the hits' sorter, and returns their number.
static uint32_t list_pushed_contacts(bk_scene *scene) {
    const bk_response *r = &scene->response;
    bk_sorter *sorter = &scene->hits.sorter;
    const uint32_t shift = bk_key_shift(scene);
    bk_sorter_grow(&scene->workspace, sorter, r->contact_count);
    bk_clear_counters(scene, BK_COUNTER_LISTED, 1);
    BK_LAUNCH(scene->engine, pushed_keys, r->contact_count, .contacts = &r->contacts,
              .keys = &sorter->keys, .order = &sorter->values, .counters = &scene->counters,
              .shift = shift);
    bk_sort(scene->engine, sorter, r->contact_count, 2 * shift);
    return bk_read_counters(scene)[BK_COUNTER_LISTED];
}

/// Returns their number. The last step's stay until this one has succeeded.
static uint32_t remember_impulses(bk_scene *scene) {
    bk_response *r = &scene->response;
    const bk_sorter *sorter = &scene->hits.sorter;
    const uint32_t count = list_pushed_contacts(scene);
    bk_grow(&scene->workspace, &r->next_memories, count * sizeof(bk_memory), 0);
    bk_reserve(&scene->workspace, &r->memories,
               sizeof(bk_memory)); // So that the workspace has both.
    BK_LAUNCH(scene->engine, remember_impulses, count, .contacts = &r->contacts,
              .keys = &sorter->keys, .order = &sorter->values, .memories = &r->next_memories);
    if (bk_keeps_copies(scene->engine))
        bk_download(scene->engine, &r->next_memories, count * sizeof(bk_memory));
    return count;
}

static void describe_contacts(const bk_resolution *job) {
    bk_scene *scene = job->scene;
    bk_hits *hits = &scene->hits;
    const uint32_t count = list_pushed_contacts(scene);
    hits->count = 0;
    bk_hits_grow(&scene->workspace, hits, count);
    bk_grow(&scene->workspace, &hits->impulses, count * sizeof(bk_vec), 0);
    BK_LAUNCH(scene->engine, describe_contacts, count, .contacts = &scene->response.contacts,
              .order = &hits->sorter.values, .paths = &scene->paths, .hits = &hits->records,
              .impulses = &hits->impulses, .factor = scene->mass_unit / job->options.duration);
    hits->count = count;
    bk_describe(scene);
    scene->result.impulses = bk_download(scene->engine, &hits->impulses, count * sizeof(bk_vec));
}

/// Writes the vertices that have a state bit, if `list` is given, and returns their number.
static size_t list_vertices(const bk_scene *scene, const uint32_t *states, uint32_t bit,
                            uint32_t *list) {
    size_t count = 0;
    for (uint32_t v = 0; v < scene->vertex_count; v++) {
        if (!(states[bk_leader_of(scene->leaders, v)] & bit)) continue;
        if (list) list[count] = v;
        count++;
    }
    return count;
}

/// A label is its zone's least vertex, so zones are numbered as their first vertices come.
static size_t number_zones(const bk_scene *scene, const uint32_t *labels, uint32_t *zones) {
    uint32_t count = 0;
    for (uint32_t v = 0; v < scene->vertex_count; v++)
        zones[v] = labels[v] == BK_NONE ? BK_NONE : labels[v] == v ? count++ : zones[labels[v]];
    for (uint32_t v = 0; scene->leaders && v < scene->vertex_count; v++)
        zones[v] = zones[scene->leaders[v]];
    return count;
}

static void report_vertices(bk_scene *scene, const uint32_t *states) {
    bk_result *result = &scene->result;
    bk_response *r = &scene->response;
    const size_t count = scene->vertex_count;
    BK_LAUNCH(scene->engine, label_zones, count, .parents = &r->history, .states = &scene->states,
              .labels = &r->parents);
    const uint32_t *labels = bk_download(scene->engine, &r->parents, count * sizeof *labels);
    if (!r->reported) r->reported = bk_new(scene->engine, LIST_COUNT * count, sizeof(uint32_t));
    if (!r->reported || !labels) return;
    uint32_t *lists[LIST_COUNT], seen = 0;
    for (size_t k = 0; k < LIST_COUNT; k++) lists[k] = r->reported + k * count;
    result->touching = lists[TOUCHING_LIST];
    result->pinched = lists[PINCHED_LIST];
    result->tangled = lists[TANGLED_LIST];
    result->zones = lists[ZONE_LIST];
    result->counts[BK_COUNT_ZONES] = number_zones(scene, labels, lists[ZONE_LIST]);
    const struct {
        bk_count what;
        uint32_t bit, *list;
    } kinds[] = {{BK_COUNT_TOUCHING, BK_IS_TOUCHING, lists[TOUCHING_LIST]},
                 {BK_COUNT_PINCHED, BK_IS_PINCHED, lists[PINCHED_LIST]},
                 {BK_COUNT_TANGLED, BK_IS_TANGLED, lists[TANGLED_LIST]},
                 {BK_COUNT_RIGID_VERTICES, BK_IS_RIGID, NULL},
                 {BK_COUNT_STAYED, BK_HAS_STAYED, NULL}};
    for (size_t v = 0; v < count; v++) seen |= states[v];
    for (size_t k = 0; k < sizeof kinds / sizeof *kinds; k++)
        if (seen & kinds[k].bit)
            result->counts[kinds[k].what] =
                list_vertices(scene, states, kinds[k].bit, kinds[k].list);
}

/// Returns how many vertices did not reach their end.
static size_t store_host_points(const bk_resolution *job, const uint32_t *states) {
    bk_scene *scene = job->scene;
    const size_t count = scene->vertex_count;
    const bk_path *paths = bk_download(scene->engine, &scene->paths, count * sizeof *paths);
    const bk_vec *motions =
        job->velocities.scalar
            ? bk_download(scene->engine, &scene->response.motions, count * sizeof *motions)
            : NULL;
    bk_finish(scene->engine);
    if (!bk_is_ok(scene->engine) || !paths) return 0;
    size_t moved = 0;
    for (uint32_t v = 0; v < count; v++) {
        const uint32_t from = bk_source_of(scene->leaders, scene->leaders != NULL, states[v], v);
        moved += bk_differ(paths[from].end, bk_point_of(job->end, v));
        bk_set_point(job->positions, v, paths[from].end);
        if (motions)
            bk_set_point(job->velocities, v, bk_velocity_of(motions[from], job->options.duration));
    }
    return moved;
}

void bk_report_outcome(bk_resolution *job) {
    bk_scene *scene = job->scene;
    bk_engine *engine = scene->engine;
    bk_response *r = &scene->response;
    const size_t count = scene->vertex_count;
    const uint32_t memory_count =
        job->options.flags & BK_RESOLVE_WARM_START ? remember_impulses(scene) : 0;
    if (job->velocities.scalar) {
        // No contact accounts for what the fail-safe did, so its result stands in for the input.
        if (job->rigid_rounds)
            BK_LAUNCH(engine, keep_motions, count, .paths = &scene->paths, .motions = &r->motions);
        bk_solve_velocities(job);
    }
    if (job->options.flags & BK_RESOLVE_CONTACTS) describe_contacts(job);

    const uint32_t *states = bk_download(engine, &scene->states, count * sizeof *states);
    if (!states) return;
    report_vertices(scene, states);
    const size_t moved =
        job->is_on_device ? bk_store_device_points(job) : store_host_points(job, states);
    bk_finish(engine);
    if (!bk_is_ok(engine)) return;
    if (memory_count) bk_swap_storage(&r->memories, &r->next_memories);
    r->memory_count = memory_count;
    scene->result.counts[BK_COUNT_MOVED] = moved;
    scene->result.ending = job->rigid_rounds ? BK_ENDED_BY_FAIL_SAFE
                           : moved           ? BK_ENDED_BY_SOLVER
                                             : BK_ENDED_UNCHANGED;
    if (scene->result.counts[BK_COUNT_PINCHED])
        bk_fail(&engine->error, BK_PINCHED,
                "%zu vertices are pinched by prescribed motion, vertex %u first",
                scene->result.counts[BK_COUNT_PINCHED], scene->result.pinched[0]);
}
