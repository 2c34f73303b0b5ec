// Layers sink unevenly into their thickness, and without friction they would slide off the slopes
// that this leaves. So each vertex that lies on an obstacle, or on a flat layer that does, gets the
// plane in which it would lie at its full thickness. What lies flat on such a plane takes the
// plane's normal, whatever its slope.
#include "contacts.h"

/// Of the thickness: corners whose heights differ by less lie flat, whatever bears them.
#define UNEVEN 0.5

enum { MOST_LAYERS = 64 };

static bool has_plane(const bk_rest_plane *plane) {
    return bk_vec_square(plane->normal) > 0;
}

static double height_over(const bk_rest_plane *plane, bk_vec point) {
    return bk_vec_dot(plane->normal, bk_vec_sub(point, plane->point));
}

/// Whether the other corners of a side are as high along `normal` as the one given: they are so
/// now, or they would be at full thickness.
static bool is_flat(const bk_sim_contact *c, int corner, bk_vec normal, const bk_rest_plane *planes,
                    const bk_world *world) {
    const int split = bk_split_of(&c->pair), first = corner < split ? 0 : split;
    const uint32_t base = c->pair.v[corner];
    // At a solid's rim the pair may be with an upright face, but its normal is the top's.
    if (world->body.is_rigid[base])
        return bk_vec_length(bk_vec_cross(c->pair.normal, normal)) *
                   world->body.sizes[world->body.objects[base]] <
               c->thickness;
    for (int k = first; k < (first ? 4 : split); k++) {
        const uint32_t v = c->pair.v[k];
        if (fabs(bk_vec_dot(normal, bk_vec_sub(world->start[v], world->start[base]))) <
            UNEVEN * c->thickness)
            continue;
        if (bk_vec_dot(planes[v].normal, planes[base].normal) < 1 - BK_LEVEL * BK_LEVEL ||
            fabs(height_over(&planes[base], planes[v].point)) > BK_LEVEL * c->thickness)
            return false;
    }
    return true;
}

/// The plane of a side that lies flat, and on which the other side lies flat; or NULL.
static const bk_rest_plane *bearing_plane(const bk_sim_contact *c, const bk_rest_plane *planes,
                                          const bk_world *world, int side) {
    const int split = bk_split_of(&c->pair);
    int corner = -1;
    for (int k = side ? split : 0; k < (side ? 4 : split); k++)
        if (has_plane(&planes[c->pair.v[k]]) &&
            (corner < 0 || fabs(c->pair.weights[k]) > fabs(c->pair.weights[corner])))
            corner = k;
    if (corner < 0) return NULL;
    const bk_rest_plane *plane = &planes[c->pair.v[corner]];
    return bk_lies_above(plane->normal, bk_vec_scale(c->start, side ? 1 : -1), c->thickness) &&
                   is_flat(c, corner, plane->normal, planes, world) &&
                   is_flat(c, side ? 0 : 3, plane->normal, planes, world)
               ? plane
               : NULL;
}

/// Gives the vertex of a contact a plane on the face's. Returns whether that changed anything.
static bool lay_down(const bk_sim_contact *c, bk_rest_plane *planes, const bk_world *world) {
    const uint32_t v = c->pair.v[0];
    if (c->pair.face == BK_NONE || v >= world->body.free_count || world->body.is_rigid[v])
        return false;
    const bk_rest_plane obstacle = {c->pair.normal, bk_vec_sub(world->start[v], c->start)};
    const bk_rest_plane *below = bk_first_free(&world->body, c->pair.v + 1, 3) == BK_NONE
                                     ? &obstacle
                                     : bearing_plane(c, planes, world, 1);
    if (!below) return false;
    const bk_vec point = bk_vec_step(world->start[v], below->normal,
                                     c->thickness - height_over(below, world->start[v]));
    // What falls has contacts with every layer on its path, and lands on the highest.
    if (has_plane(&planes[v]) && height_over(&planes[v], point) < c->thickness / 2) return false;
    planes[v] = (bk_rest_plane){below->normal, point};
    return true;
}

/// A rigid object that lies on something bears others with any of its faces, so all its vertices
/// get planes along that one. Returns whether the object on this side of a contact has got them.
static bool lay_down_rigid(const bk_sim_contact *c, int side, bk_rest_plane *planes,
                           const bk_world *world) {
    const uint32_t own = c->pair.v[side ? 3 : 0], other = c->pair.v[side ? 0 : 3];
    if (!world->body.is_rigid[own] || has_plane(&planes[own])) return false;
    const bk_rest_plane obstacle = {.normal = bk_vec_scale(c->pair.normal, side ? -1 : 1)};
    const bk_rest_plane *below =
        bk_is_obstacle(world, other) ? &obstacle : bearing_plane(c, planes, world, !side);
    if (!below || bk_vec_dot(below->normal, bk_vec_at(world->model->gravity)) >= 0) return false;
    const bk_rigid_object *object = &world->rigid_objects[world->body.objects[own]];
    for (uint32_t v = object->first; v < object->end; v++)
        planes[v] = (bk_rest_plane){below->normal, world->start[v]};
    return true;
}

static bool is_between_slippery_layers(const bk_sim_contact *c, const bk_body *body) {
    return bk_is_slippery(c) && c->pair.v[0] < body->free_count && c->pair.v[3] < body->free_count;
}

void bk_level_layers(bk_contact_cache *contacts, const bk_world *world) {
    const bk_sim_contact_list *list = &contacts->now;
    bool has_spread = false;
    for (size_t k = 0; k < list->count; k++)
        has_spread |= is_between_slippery_layers(&list->items[k], &world->body);
    if (!has_spread) return;
    memset(contacts->planes, 0, world->body.count * sizeof *contacts->planes);
    for (int layer = 0; has_spread && layer < MOST_LAYERS; layer++) {
        has_spread = false;
        for (size_t k = 0; k < list->count; k++) {
            has_spread |= lay_down(&list->items[k], contacts->planes, world);
            for (int side = 0; side < 2; side++)
                has_spread |= lay_down_rigid(&list->items[k], side, contacts->planes, world);
        }
    }
    for (size_t k = 0; k < list->count; k++) {
        bk_sim_contact *c = &list->items[k];
        if (!is_between_slippery_layers(c, &world->body)) continue;
        for (int side = 0; side < 2; side++) {
            const bk_rest_plane *plane = bearing_plane(c, contacts->planes, world, side);
            if (!plane) continue;
            c->pair.normal = bk_vec_scale(plane->normal, side ? 1 : -1);
            bk_island_of(&world->system, c->pair.v[0])->is_slippery = true;
            c->friction_force = bk_vec_across(c->friction_force, c->pair.normal);
        }
    }
}
