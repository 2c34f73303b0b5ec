// The scene's rules on what collides, as the collision library takes them.
#include "body.h"

enum { OBSTACLES = 1, OTHERS = 2 };

static bool rule_objects(const bk_sim_model *model, bk_arena *arena, bk_scene_options *options) {
    uint32_t *groups, *masks;
    uint8_t *self_collision;
    BK_TAKE(arena, groups, model->object_count);
    BK_TAKE(arena, masks, model->object_count);
    BK_TAKE(arena, self_collision, model->object_count);
    if (arena->has_failed) return false;
    for (uint32_t o = 0; o < model->object_count; o++) {
        const bool is_obstacle = model->objects[o].kind == BK_SIM_OBSTACLE;
        groups[o] = is_obstacle ? OBSTACLES : OTHERS;
        masks[o] = is_obstacle ? OTHERS : OBSTACLES | OTHERS;
        self_collision[o] = model->objects[o].self_collision && !is_obstacle;
    }
    options->object_count = model->object_count;
    options->groups = groups;
    options->masks = masks;
    options->self_collision = self_collision;
    return true;
}

/// Returns the count of the pairs of rules that ignore each other, and lists them if it can.
static size_t find_excluded(const bk_sim_rule *rules, uint32_t count, uint32_t (*excluded)[2]) {
    size_t total = 0;
    for (uint32_t a = 0; a < count; a++)
        for (uint32_t b = a; b < count; b++) {
            if (bk_sim_rules_collide(rules[a], rules[b])) continue;
            if (excluded) memcpy(excluded[total], (const uint32_t[]){a, b}, sizeof *excluded);
            total++;
        }
    return total;
}

/// Vertices that have the same rule are one group of the library's.
bool bk_set_filters(const bk_sim_model *model, const bk_sim_surface *surfaces, uint32_t count,
                    bk_arena *arena, bk_scene_options *options) {
    bk_sim_rule *rules;
    uint32_t *groups, (*excluded)[2], rule_count = 0;
    BK_TAKE(arena, rules, count);
    BK_TAKE(arena, groups, count);
    if (!rule_objects(model, arena, options)) return false;
    for (uint32_t v = 0; v < count; v++) {
        const bk_sim_rule own = bk_sim_rule_of(&surfaces[v]);
        uint32_t k = 0;
        while (k < rule_count && memcmp(&rules[k], &own, sizeof own) != 0) k++;
        if (k == rule_count) rules[rule_count++] = own;
        groups[v] = k;
    }
    options->excluded_count = find_excluded(rules, rule_count, NULL);
    if (options->excluded_count == 0) return true;
    if (!BK_TAKE(arena, excluded, options->excluded_count)) return false;
    find_excluded(rules, rule_count, excluded);
    options->vertex_groups = groups;
    options->excluded = excluded[0];
    return true;
}
