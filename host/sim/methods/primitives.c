#include "primitives.h"

#include <string.h>

/// A walk crosses a hub, such as a sphere's pole, by a few of its spokes.
enum { MOST_AT_CORNER = 8 };

static void add(bk_family *family, const uint32_t *corners, double size) {
    memcpy(family->corners[family->count], corners, family->width * sizeof *corners);
    family->sizes[family->count++] = size;
}

static void add_object(bk_family *families, const bk_world *world, const bk_sim_object *object) {
    const bk_body *body = &world->body;
    const v3 *x = world->start;
    for (uint32_t m = object->first_vertex; m < object->first_vertex + object->vertex_count; m++) {
        const uint32_t v = body->of_model[m];
        if (body->sources[v] != m) continue;
        double longest = 0;
        for (uint32_t k = body->graph.starts[v]; k < body->graph.starts[v + 1]; k++) {
            const uint32_t ends[2] = {v, body->graph.neighbours[k].vertex};
            longest = greater(longest, v3_distance(x[v], x[ends[1]]));
            if (v < ends[1]) add(&families[BK_SEGMENTS], ends, v3_distance(x[v], x[ends[1]]));
        }
        add(&families[BK_POINTS], &v, longest);
    }
    for (uint32_t t = 0; t < object->triangle_count; t++) {
        const uint32_t *v = body->triangles[object->first_triangle + t];
        add(&families[BK_FACES], v,
            greater(v3_distance(x[v[0]], x[v[1]]),
                    greater(v3_distance(x[v[1]], x[v[2]]), v3_distance(x[v[2]], x[v[0]]))));
    }
}

typedef struct {
    uint32_t count, members[MOST_AT_CORNER];
} star;

/// Lists the neighbours of one member from `used` on, or only counts them. Returns where they end.
static uint32_t gather(bk_family *family, const star *stars, const bk_graph *graph, uint32_t member,
                       uint32_t used) {
    uint32_t found[3 * MOST_AT_CORNER], count = 0;
    const uint32_t *corners = family->corners[member];
    const uint32_t first = graph->starts[*corners], degree = graph->starts[*corners + 1] - first;
    for (uint32_t k = 0; family->width == 1 && k < degree && k < MOST_AT_CORNER; k++)
        found[count++] = stars[graph->neighbours[first + k].vertex].members[0];
    for (uint32_t c = 0; c < family->width; c++)
        for (uint32_t k = 0; k < stars[corners[c]].count; k++) {
            const uint32_t other = stars[corners[c]].members[k];
            bool is_new = other != member;
            for (uint32_t i = 0; i < count; i++) is_new &= found[i] != other;
            if (is_new) found[count++] = other;
        }
    if (family->neighbours) memcpy(family->neighbours + used, found, count * sizeof *found);
    return used + count;
}

static bool link_neighbours(bk_family *family, bk_world *world) {
    bk_arena scratch = {0};
    star *stars;
    bool is_linked = BK_TAKE(&scratch, stars, world->body.count) &&
                     BK_TAKE(&world->arena, family->starts, family->count + 1);
    for (uint32_t i = 0; is_linked && i < family->count; i++)
        for (uint32_t c = 0; c < family->width; c++) {
            star *at = &stars[family->corners[i][c]];
            if (at->count < MOST_AT_CORNER) at->members[at->count++] = i;
        }
    for (int pass = 0; is_linked && pass < 2; pass++) {
        for (uint32_t i = 0; i < family->count; i++)
            family->starts[i + 1] = gather(family, stars, &world->body.graph, i, family->starts[i]);
        if (pass == 0)
            is_linked = BK_TAKE(&world->arena, family->neighbours, family->starts[family->count]);
    }
    bk_arena_free(&scratch);
    return is_linked;
}

bool bk_families_build(bk_family families[BK_FAMILIES], bk_world *world) {
    const bk_sim_model *model = world->model;
    const bk_body *body = &world->body;
    const uint32_t counts[BK_FAMILIES] = {body->count, body->graph.starts[body->count] / 2,
                                          model->triangle_count};
    for (uint32_t kind = 0; kind < BK_FAMILIES; kind++) {
        bk_family *family = &families[kind];
        *family = (bk_family){.width = kind + 1};
        BK_TAKE(&world->arena, family->corners, counts[kind]);
        BK_TAKE(&world->arena, family->sizes, counts[kind]);
        BK_TAKE(&world->arena, family->object_starts, model->object_count + 1);
        BK_TAKE(&world->arena, family->objects, model->object_count);
    }
    if (world->arena.has_failed) return false;
    for (uint32_t o = 0; o < model->object_count; o++) {
        add_object(families, world, &model->objects[o]);
        for (bk_family *family = families; family < families + BK_FAMILIES; family++) {
            family->object_starts[o + 1] = family->count;
            if (family->count > family->object_starts[o])
                family->objects[family->object_count++] = o;
        }
    }
    return link_neighbours(&families[BK_POINTS], world) &&
           link_neighbours(&families[BK_SEGMENTS], world) &&
           link_neighbours(&families[BK_FACES], world);
}
