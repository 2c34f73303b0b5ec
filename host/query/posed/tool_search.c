#include "tool_search.h"

/// Of the thickness: all contacts this near are sought.
#define BAND 1.03125

/// A distance may be too large by 0.025%, which spares a face on a face nearly all of its ties.
#define SHARE (1 - 0x1p-12)

static bool are_equal(bk_placing a, bk_placing b) {
    const bk_vec moved = bk_vec_sub(a.position, b.position),
                 turned = bk_vec_sub(a.rotation.axial, b.rotation.axial);
    return bk_vec_largest(moved) + bk_vec_largest(turned) == 0 &&
           a.rotation.real == b.rotation.real;
}

bk_tool_search *bk_open_tool_search(bk_posed *posed, const bk_pose *poses, uint32_t tool,
                                    double thickness) {
    bk_engine *engine = posed->topology->engine;
    const size_t count = posed->topology->object_count;
    if (!posed->tool_search && bk_is_ok(engine))
        posed->tool_search =
            bk_new(engine, 1, sizeof(bk_tool_search) + count * sizeof(bk_object_place));
    if (!bk_is_ok(engine)) return NULL;
    bk_tool_search *search = posed->tool_search;
    search->has_last &= search->tool == tool && search->thickness == thickness;
    for (size_t k = 0; k < count; k++) {
        const bk_placing placing = bk_read_pose(poses + k, "pose", "object", k, &engine->error);
        search->has_last &= are_equal(placing, search->objects[k].placing);
        search->objects[k].placing = placing;
    }
    search->posed = posed;
    search->tool = tool;
    search->thickness = thickness;
    search->steps = 0;
    return search;
}

/// If there is no room, it takes the place of the farthest.
static void collect(bk_contact_set *set, bk_tool_contact contact) {
    int at = set->count;
    if (at == BK_MOST_TOOL_CONTACTS) {
        at = 0;
        for (int k = 1; k < set->count; k++)
            if (set->contacts[k].gap > set->contacts[at].gap) at = k;
        if (set->contacts[at].gap <= contact.gap) return;
    }
    set->count += at == set->count;
    set->contacts[at] = contact;
}

static void search_object(bk_tool_search *search, bk_placed_pair pair, const bk_placing *end,
                          double limit, bk_tool_contacts *found) {
    const bk_posed *posed = search->posed;
    bk_engine *engine = posed->topology->engine;
    const bk_buffer room = {.storage.host = found};
#define ARGUMENTS \
    &posed->nodes, &posed->topology->primitives, &posed->rest, \
        bk_most_pair_steps(posed->topology), &room, pair, limit
    if (end)
        engine->cpu.methods->launch(
            engine, &bk_sweep_tool_kernel, 0, 1,
            &(bk_sweep_tool_call){
                ARGUMENTS, bk_seen_from(search->objects[pair.objects.second].placing, *end)});
    else
        engine->cpu.methods->launch(
            engine, &bk_touch_tool_kernel, 0, 1,
            &(bk_touch_tool_call){ARGUMENTS, BAND * search->thickness, SHARE});
    if (found->is_unfinished) bk_refuse_crowded_pair(posed->topology, pair.objects);
    search->steps += found->steps;
}

static void search_all(bk_tool_search *search, bk_placing start, const bk_placing *end,
                       double limit, bk_contact_set *set) {
    const bk_topology *topology = search->posed->topology;
    const bk_spread *spreads = bk_stored(&search->posed->spreads), *tool = spreads + search->tool;
    const bk_vec centre = bk_placed(start, tool->centre);
    const double range =
        limit + tool->reach + (end ? bk_vec_distance(bk_placed(*end, tool->centre), centre) : 0);
    *set = (bk_contact_set){.gap = limit, .time = 1};
    for (uint32_t object = 0; object < topology->object_count && bk_is_ok(topology->engine);
         object++) {
        const bk_placing other = search->objects[object].placing;
        const double apart = bk_vec_distance(bk_placed(other, spreads[object].centre), centre);
        if (object == search->tool || apart > (range + spreads[object].reach) * 1.001) continue;
        bk_tool_contacts found;
        search_object(search, (bk_placed_pair){bk_seen_from(other, start), {search->tool, object}},
                      end, limit, &found);
        if (!found.count || (end && found.time > set->time)) continue;
        if (end) *set = (bk_contact_set){.gap = INFINITY, .time = found.time};
        if (found.contacts->distance <= set->gap) set->object = object;
        set->gap = bk_min(set->gap, found.contacts->distance);
        for (const bk_approach *c = found.contacts; c < found.contacts + found.count; c++)
            collect(set,
                    (bk_tool_contact){c->distance, c->points[0], bk_placed(other, c->points[1]),
                                      bk_rotate(other.rotation, c->normal)});
    }
}

void bk_touch_with_tool(bk_tool_search *search, bk_placing at, double limit, bk_contact_set *set) {
    bk_placing *last = &search->objects[search->tool].placing;
    if (!search->has_last || limit != search->last_limit || !are_equal(at, *last))
        search_all(search, at, NULL, limit, &search->last);
    search->has_last = bk_is_ok(search->posed->topology->engine);
    search->last_limit = limit;
    *last = at;
    *set = search->last;
}

void bk_sweep_with_tool(bk_tool_search *search, bk_placing start, bk_placing end, double limit,
                        bk_contact_set *set) {
    search_all(search, start, &end, limit, set);
}
