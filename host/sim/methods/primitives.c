#include "tracker.h"

#include <stdlib.h>

/// A walk crosses a hub, such as a sphere's pole, by a few of its spokes.
enum { MOST_AT_CORNER = 8 };

static void add(bk_primitive_set *set, const uint32_t *corners, double size) {
    memcpy(set->corners[set->count], corners, set->width * sizeof *corners);
    set->sizes[set->count++] = size;
}

static void add_object(bk_primitive_set *sets, const bk_world *world, const bk_sim_object *object) {
    const bk_body *body = &world->body;
    const bk_vec *x = world->start;
    for (uint32_t m = object->first_vertex; m < object->first_vertex + object->vertex_count; m++) {
        const uint32_t v = body->of_model[m];
        if (body->sources[v] != m) continue;
        double longest = 0;
        for (uint32_t k = body->graph.starts[v]; k < body->graph.starts[v + 1]; k++) {
            const uint32_t ends[2] = {v, body->graph.neighbours[k].vertex};
            longest = bk_max(longest, bk_vec_distance(x[v], x[ends[1]]));
            if (v < ends[1]) add(&sets[BK_SEGMENTS], ends, bk_vec_distance(x[v], x[ends[1]]));
        }
        add(&sets[BK_POINTS], &v, longest);
    }
    for (uint32_t t = 0; t < object->triangle_count; t++) {
        const uint32_t *v = body->triangles[object->first_triangle + t];
        add(&sets[BK_FACES], v,
            bk_max(bk_vec_distance(x[v[0]], x[v[1]]),
                   bk_max(bk_vec_distance(x[v[1]], x[v[2]]), bk_vec_distance(x[v[2]], x[v[0]]))));
    }
}

typedef struct {
    uint32_t count, members[MOST_AT_CORNER];
} star;

typedef struct {
    const bk_primitive_set *set;
    const star *stars; ///< For each vertex.
    const bk_graph *graph;
} neighbourhood;

static void link_members(const void *source, bk_adjacency *links) {
    const neighbourhood *around = source;
    const bk_primitive_set *set = around->set;
    const star *stars = around->stars;
    for (uint32_t member = 0; member < set->count; member++) {
        uint32_t found[3 * MOST_AT_CORNER], count = 0;
        const uint32_t *corners = set->corners[member], *edges = around->graph->starts + *corners;
        for (uint32_t k = edges[0]; set->width == 1 && k < edges[1] && count < MOST_AT_CORNER; k++)
            found[count++] = stars[around->graph->neighbours[k].vertex].members[0];
        for (uint32_t c = 0; c < set->width; c++)
            for (uint32_t k = 0; k < stars[corners[c]].count; k++) {
                const uint32_t other = stars[corners[c]].members[k];
                bool is_new = other != member;
                for (uint32_t i = 0; i < count; i++) is_new &= found[i] != other;
                if (is_new) found[count++] = other;
            }
        while (count > 0) bk_add_link(links, member, found[--count], 0);
    }
}

static bool link_neighbours(bk_primitive_set *set, bk_world *world) {
    star *stars = calloc(world->body.count, sizeof *stars);
    if (!stars) return false;
    for (uint32_t i = 0; i < set->count; i++)
        for (uint32_t c = 0; c < set->width; c++) {
            star *at = &stars[set->corners[i][c]];
            if (at->count < MOST_AT_CORNER) at->members[at->count++] = i;
        }
    const neighbourhood around = {set, stars, &world->body.graph};
    set->neighbours = bk_arena_adjacency(&world->arena, &around, set->count, link_members);
    free(stars);
    return !world->arena.has_failed;
}

bool bk_primitive_sets_build(bk_primitive_set sets[BK_PRIMITIVE_SETS], bk_world *world) {
    const bk_sim_model *model = world->model;
    const bk_body *body = &world->body;
    const uint32_t counts[BK_PRIMITIVE_SETS] = {body->count, body->graph.starts[body->count] / 2,
                                                model->triangle_count};
    for (uint32_t kind = 0; kind < BK_PRIMITIVE_SETS; kind++) {
        bk_primitive_set *set = &sets[kind];
        *set = (bk_primitive_set){.width = kind + 1};
        BK_TAKE(&world->arena, set->corners, counts[kind]);
        BK_TAKE(&world->arena, set->sizes, counts[kind]);
        BK_TAKE(&world->arena, set->object_starts, model->object_count + 1);
        BK_TAKE(&world->arena, set->objects, model->object_count);
    }
    if (world->arena.has_failed) return false;
    for (uint32_t o = 0; o < model->object_count; o++) {
        add_object(sets, world, &model->objects[o]);
        for (bk_primitive_set *set = sets; set < sets + BK_PRIMITIVE_SETS; set++) {
            set->object_starts[o + 1] = set->count;
            if (set->count > set->object_starts[o]) set->objects[set->object_count++] = o;
        }
    }
    return link_neighbours(&sets[BK_POINTS], world) && link_neighbours(&sets[BK_SEGMENTS], world) &&
           link_neighbours(&sets[BK_FACES], world);
}
