// The collision library has rules for each object, so panels with rules of their own are objects.
#include "body.h"

/// Each of the scene's groups has two bits, for its obstacles and for the rest, since obstacles
/// ignore each other.
#define FREE_BITS 0xaaaaaaaaU

typedef struct {
    uint32_t *groups, *masks;
    uint8_t *self_collision;
    uint32_t count, first; ///< `first` is where those of the present object begin.
} rule_table;

static uint32_t find_or_add(rule_table *table, const bk_sim_object *object,
                            const bk_sim_surface *surface) {
    const bool is_obstacle = object->kind == BK_SIM_OBSTACLE;
    const uint32_t group = (is_obstacle ? 1U : 2U) << 2 * surface->group;
    uint32_t mask = is_obstacle ? FREE_BITS : UINT32_MAX;
    for (uint32_t g = 0; surface->ignores >> g; g++)
        if (surface->ignores >> g & 1) mask &= ~(3U << 2 * g);
    for (uint32_t k = table->count; k-- > table->first;)
        if (table->groups[k] == group && table->masks[k] == mask) return k;
    table->groups[table->count] = group;
    table->masks[table->count] = mask;
    table->self_collision[table->count] = object->self_collision && (group & mask);
    return table->count++;
}

uint32_t *bk_group_vertices(const bk_sim_model *model, bk_arena *arena, bk_scene_options *options) {
    rule_table table = {0};
    uint32_t *objects;
    BK_TAKE(arena, objects, model->vertex_count);
    BK_TAKE(arena, table.groups, model->vertex_count);
    BK_TAKE(arena, table.masks, model->vertex_count);
    BK_TAKE(arena, table.self_collision, model->vertex_count);
    if (arena->has_failed) return NULL;
    for (uint32_t o = 0, v = 0; o < model->object_count; o++) {
        const bk_sim_object *object = &model->objects[o];
        for (table.first = table.count; v < object->first_vertex + object->vertex_count; v++)
            objects[v] = find_or_add(&table, object, &model->surfaces[v]);
    }
    options->object_count = table.count;
    options->groups = table.groups;
    options->masks = table.masks;
    options->self_collision = table.self_collision;
    return objects;
}
