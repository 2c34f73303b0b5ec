// What denting needs to know of each object.
#include "denting.h"
#include "host/base/hash.h"

enum { FIRST_DEFAULT_LEVEL = 3, DEFAULT_LEVELS = 3 };

static void read_settings(bk_dent_object *settings, size_t object, bk_error *error) {
    if (!(settings->rigidity >= 0))
        bk_fail(error, BK_ERROR_INPUT, "the rigidity of object %zu is %g; it must not be negative",
                object, settings->rigidity);
    if ((unsigned)settings->side > BK_DENT_SIDE_BACK)
        bk_fail(error, BK_ERROR_INPUT, "the side of object %zu is %d, which is no bk_dent_side",
                object, (int)settings->side);
    if (settings->rigidity == 0) settings->rigidity = 1;

    double *kinds[3] = {settings->deform, settings->translate, settings->rotate}, sum = 0;
    for (int k = 0; k < 3 * BK_DENT_LEVELS; k++) {
        const double weight = kinds[k % 3][k / 3];
        if (!(weight >= 0 && weight <= BK_LARGEST_COORDINATE))
            bk_fail(error, BK_ERROR_INPUT,
                    "a weight of object %zu on level %d is %g; it must be from 0 to %g", object,
                    k / 3, weight, BK_LARGEST_COORDINATE);
        sum += weight;
    }
    for (int k = 0; sum > 0 && k < 3 * BK_DENT_LEVELS; k++) kinds[k % 3][k / 3] /= sum;
    for (int k = 0; sum == 0 && k < DEFAULT_LEVELS; k++)
        settings->deform[FIRST_DEFAULT_LEVEL + k] = 1.0 / DEFAULT_LEVELS;
}

static void list_members(bk_denting *d) {
    const bk_topology *topology = d->topology;
    for (uint32_t v = 0; v < topology->vertex_count; v++)
        d->bodies[bk_object_of_vertex(topology, v)].vertex_count++;
    const uint32_t *next = d->members;
    for (bk_dented_body *body = d->bodies; body < d->bodies + topology->object_count; body++) {
        body->vertices = next;
        next += body->vertex_count;
        body->vertex_count = 0;
        body->box = bk_no_bounds();
    }
    for (uint32_t v = 0; v < topology->vertex_count; v++) {
        bk_dented_body *body = d->bodies + bk_object_of_vertex(topology, v);
        d->members[body->vertices - d->members + body->vertex_count++] = v;
        bk_include_point(&body->box, topology->rest[v]);
        body->size = bk_vec_largest(bk_vec_sub(body->box.high, body->box.low));
    }
}

/// Of a directed side, by the places of its ends, so that seams need no welding.
static uint64_t hash_of_side(bk_vec from, bk_vec to) {
    const double axes[6] = {from.x, from.y, from.z, to.x, to.y, to.z};
    uint64_t hash = 1;
    for (int k = 0; k < 6; k++) bk_hash_word(&hash, bk_double_bits(axes[k] + 0));
    return hash;
}

/// An object is closed if its faces' sides cancel in pairs. Its volume then tells its outside.
static void find_fronts(bk_denting *d, const bk_elements *mesh) {
    const bk_topology *topology = d->topology;
    const bk_vec *rest = topology->rest;
    struct {
        uint64_t rim;
        double volume;
    } *sums = bk_new(d->engine, topology->object_count, sizeof *sums);
    if (!sums) return;
    for (const bk_primitive *face = mesh->faces; face < mesh->faces + mesh->face_count; face++) {
        const uint32_t *v = face->corner, object = bk_object_of_vertex(topology, v[0]);
        const double scale = bk_unit_scale(d->bodies[object].size);
        const bk_vec arm = bk_vec_scale(bk_vec_sub(rest[v[0]], d->bodies[object].box.low), scale);
        sums[object].volume += bk_vec_dot(bk_area_of(rest, v, scale), arm);
        for (int c = 0; c < 3; c++)
            sums[object].rim += hash_of_side(rest[v[c]], rest[v[(c + 1) % 3]]) -
                                hash_of_side(rest[v[(c + 1) % 3]], rest[v[c]]);
    }
    for (size_t k = 0; k < topology->object_count; k++) {
        bk_dented_body *body = d->bodies + k;
        const bk_dent_side side = body->settings.side;
        if (side != BK_DENT_SIDE_AUTO) body->front = side == BK_DENT_SIDE_FRONT ? 1 : -1;
        else if (sums[k].rim == 0) body->front = sums[k].volume < 0 ? -1 : 1;
        body->is_closed = sums[k].rim == 0 && body->front * sums[k].volume > 0;
    }
    bk_free(d->engine->heap, sums);
}

void bk_describe_bodies(bk_denting *d, const bk_dent_options *options) {
    const bk_topology *topology = d->topology;
    for (size_t k = 0; k < topology->object_count; k++) {
        if (options->objects) d->bodies[k].settings = options->objects[k];
        read_settings(&d->bodies[k].settings, k, &d->engine->error);
    }
    list_members(d);
    for (uint32_t v = 0; v < topology->vertex_count; v++)
        d->is_free[v] = topology->states[v] & BK_IS_FREE;
    const bk_elements mesh = bk_elements_of(topology);
    for (uint32_t f = 0; f < topology->triangle_count; f++) d->triangles[f].face = BK_NONE;
    for (uint32_t f = 0; f < mesh.face_count; f++) d->triangles[mesh.faces[f].face] = mesh.faces[f];
    find_fronts(d, &mesh);
}

bk_vec bk_centre_of(const bk_dented_body *body, const bk_vec *places) {
    const bk_vec anchor = places[body->vertices[0]];
    bk_vec sum = {0, 0, 0};
    for (uint32_t k = 1; k < body->vertex_count; k++)
        sum = bk_vec_add(sum, bk_vec_sub(places[body->vertices[k]], anchor));
    return bk_vec_step(anchor, sum, 1.0 / body->vertex_count);
}
