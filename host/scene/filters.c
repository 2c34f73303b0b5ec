// Who collides with whom: the objects' rules, and the excluded pairs of groups.
#include "topology.h"

static void store_rules(bk_topology *topology, const bk_scene_options *options) {
    if (!options->groups && !options->masks && !options->self_collision && !options->rigid_count)
        return;
    bk_rule *rules = bk_new(topology->engine, topology->vertex_count, sizeof *rules);
    if (!rules) return;
    const uint32_t *body_of = bk_stored(&topology->bodies.body_of);
    for (uint32_t v = 0; v < topology->vertex_count; v++) {
        const uint32_t object = options->objects ? options->objects[v] : 0;
        rules[v] = (bk_rule){object, options->groups ? options->groups[object] : UINT32_MAX,
                             options->masks ? options->masks[object] : UINT32_MAX,
                             options->self_collision ? options->self_collision[object] : 1};
        if (body_of && body_of[bk_leader_of(topology->leaders, v)] != BK_NONE)
            rules[v].collides_with_itself = false;
    }
    bk_store(&topology->workspace, &topology->rules, rules, topology->vertex_count * sizeof *rules);
    bk_free(topology->engine->heap, rules);
}

/// How many of the ascending keys have a high word below `group`.
static uint32_t count_below(const uint64_t *keys, uint32_t count, uint64_t group) {
    uint32_t low = 0;
    while (low < count) {
        const uint32_t middle = low + (count - low) / 2;
        if (keys[middle] >> 32 < group) low = middle + 1;
        else count = middle;
    }
    return low;
}

/// `keys` has each excluded pair in both orders, ascending.
static void store_exclusions(bk_topology *topology, const uint32_t *groups, const uint64_t *keys,
                             uint32_t key_count) {
    const uint32_t lists = BK_EXCLUSION_WORDS * topology->vertex_count;
    uint32_t *words = bk_new(topology->engine, (size_t)lists + key_count, sizeof *words);
    if (!words) return;
    for (uint32_t v = 0; v < topology->vertex_count; v++) {
        uint32_t *own = words + (size_t)BK_EXCLUSION_WORDS * v;
        const uint32_t group = own[BK_OWN_GROUP] = groups ? groups[v] : v;
        own[BK_FIRST_EXCLUDED] = lists + count_below(keys, key_count, group);
        own[BK_END_EXCLUDED] = lists + count_below(keys, key_count, (uint64_t)group + 1);
    }
    for (uint32_t k = 0; k < key_count; k++) words[lists + k] = (uint32_t)keys[k];
    bk_store(&topology->workspace, &topology->exclusions, words,
             ((size_t)lists + key_count) * sizeof *words);
    bk_free(topology->engine->heap, words);
}

void bk_store_filters(bk_topology *topology, const bk_scene_options *options) {
    store_rules(topology, options);
    const uint32_t count = 2 * (uint32_t)options->excluded_count;
    if (count == 0) return;
    bk_engine host = bk_cpu_engine(&topology->context->cpu);
    bk_workspace workspace = {.engine = &host};
    bk_sorter sorter = {0};
    bk_sorter_grow(&workspace, &sorter, count);
    uint64_t *keys = bk_host_memory(&host, &sorter.keys);
    // Where the groups are vertices, a welded one is known by its leader.
    const uint32_t *leaders = options->vertex_groups ? NULL : topology->leaders;
    for (uint32_t k = 0; keys && k < count; k++)
        keys[k] = (uint64_t)bk_leader_of(leaders, options->excluded[k]) << 32 |
                  bk_leader_of(leaders, options->excluded[k ^ 1]);
    bk_clear(&host, &sorter.values, 0, count * sizeof(uint32_t));
    bk_sort(&host, &sorter, count, 64);
    if (bk_is_ok(&host))
        store_exclusions(topology, options->vertex_groups, sorter.keys.storage.host, count);
    else bk_fail(&topology->engine->error, host.error.status, "%s", host.error.message);
    bk_workspace_release(&workspace);
}

bool bk_may_collide(const bk_topology *topology, const bk_primitive *p, const bk_primitive *q) {
    const bk_rule *rules = bk_stored(&topology->rules);
    const uint32_t *exclusions = bk_stored(&topology->exclusions);
    if (rules && !bk_rules_allow(rules[p->corner[0]], rules[q->corner[0]])) return false;
    for (int c = 0; exclusions && c < 9; c++)
        if (bk_are_excluded(exclusions, p->corner[c / 3], q->corner[c % 3])) return false;
    return true;
}
