#include "contacts.h"

#include <stdlib.h>

/// Of the thickness. A closer pair has no side that could be trusted, and is left to bk_resolve.
#define TOUCHING 1e-6

/// An obstacle that squeezes cloth gives way at the force that would stretch it by this much.
#define CRUSHING_STRAIN 0.02

enum { GRAIN = 512 };

bk_status bk_contacts_create(bk_contact_cache *contacts, bk_world *world, bk_error *error) {
    BK_TAKE(&world->arena, contacts->orphaned, world->body.count);
    BK_TAKE(&world->arena, contacts->pressures, world->body.count);
    BK_TAKE(&world->arena, contacts->planes, world->body.count);
    return world->arena.has_failed ? BK_NO_MEMORY(error, NULL) : BK_OK;
}

void bk_contacts_destroy(bk_contact_cache *contacts) {
    free(contacts->kept.items);
    free(contacts->now.items);
    free(contacts->found.items);
    free(contacts->slid.items);
}

void bk_contacts_accept(bk_contact_cache *contacts) {
    const bk_sim_contact_list spare = contacts->kept;
    contacts->kept = contacts->now;
    contacts->now = spare;
}

void bk_contacts_forget_slid(bk_contact_cache *contacts, const bk_world *world) {
    bk_sim_contact_list *slid = &contacts->slid;
    size_t staying = 0;
    for (size_t k = 0; k < slid->count; k++)
        if (bk_island_of_contact(&slid->items[k], world)->is_settled)
            slid->items[staying++] = slid->items[k];
    slid->count = staying;
}

static void report_forces(const bk_sim_contact_list *list, bk_world *world) {
    for (size_t k = 0; k < list->count; k++) {
        const bk_sim_contact *c = &list->items[k];
        bk_add_contact_force(world, c->pair.v, c->pair.weights, c->offset, c->applied);
    }
}

void bk_contacts_report(const bk_contact_cache *contacts, bk_world *world) {
    report_forces(&contacts->now, world);
    report_forces(&contacts->slid, world);
    world->report->contacts += (uint32_t)contacts->now.count;
}

static double strength_of(const bk_world *world, uint32_t vertex) {
    const uint32_t o = world->body.objects[vertex];
    const bk_sim_object *object = &world->model->objects[o];
    return CRUSHING_STRAIN * object->material.stretch *
           (object->kind == BK_SIM_ROD ? 1 : world->body.mean_edges[o]);
}

/// Whether a contact within a tangle still acts. That of a free vertex with a face does, and keeps
/// the tangle from spreading, unless it would hold the vertex inside an obstacle.
static bool holds_in_tangle(const bk_closest_pair *pair, const bk_world *world) {
    if (pair->face == BK_NONE || bk_is_obstacle(world, pair->v[0])) return false;
    if (!bk_is_obstacle(world, pair->v[1]) || bk_has_proxy(world, pair->v[1])) return true;
    const uint32_t *corners = world->body.triangles[pair->face];
    const bk_vec *x = world->start;
    return bk_vec_dot(bk_vec_cross(bk_vec_sub(x[corners[1]], x[corners[0]]),
                                   bk_vec_sub(x[corners[2]], x[corners[0]])),
                      pair->normal) > 0;
}

void bk_contact_describe(bk_sim_contact *c, const bk_world *world) {
    const bk_body *body = &world->body;
    const uint32_t *v = c->pair.v;
    const int split = bk_split_of(&c->pair);
    double thickness[2] = {0, 0}, inverse_mass = bk_rigid_yield(world, &c->pair);
    unsigned tangles[2] = {0, 0};
    for (int k = 0; k < 4; k++) {
        thickness[k >= split] = bk_max(thickness[k >= split], body->thickness[v[k]]);
        tangles[k >= split] |= world->is_tangled[v[k]];
        if (!body->is_rigid[v[k]])
            inverse_mass += c->pair.weights[k] * c->pair.weights[k] * body->inverse_masses[v[k]];
    }
    c->thickness = (thickness[0] + thickness[1]) / 2;
    c->friction = bk_pair_friction(body, &c->pair);
    c->start = bk_weighted_sum(&c->pair, world->start);
    c->friction_force = bk_vec_across(c->friction_force, c->pair.normal);
    c->strength = strength_of(world, v[bk_is_obstacle(world, v[0]) ? 3 : 0]);
    c->is_tangled = tangles[0] && tangles[1];
    c->mass = (!c->is_tangled || holds_in_tangle(&c->pair, world)) &&
                      bk_free_weight(body, &c->pair) >= BK_LEAST_FREE_WEIGHT
                  ? 1 / inverse_mass
                  : 0;
    if (c->is_tangled) c->friction = 0;
    // A field is probed whatever the groups are.
    if (bk_is_ignored(body, &c->pair)) c->mass = 0;
}

typedef struct {
    const bk_world *world;
    const bk_sim_contact_list *from;
    bk_sim_contact *to;
    const bk_result *hits;
} measuring_job;

static void level(bk_sim_contact *c, const bk_world *world, const bk_one_rings *rings) {
    bk_level_pair(&world->body, &c->pair, rings, c->thickness, c->start,
                  bk_weighted_sum(&c->pair, world->end), bk_is_slippery(c));
    c->friction_force = bk_vec_across(c->friction_force, c->pair.normal);
}

static void measure_again(void *data, size_t begin, size_t end) {
    const measuring_job *job = data;
    const bk_world *world = job->world;
    const bk_one_rings rings = bk_world_rings(world, 0);
    for (size_t k = begin; k < end; k++) {
        const bk_sim_contact *old = &job->from->items[k];
        bk_sim_contact *c = &job->to[k];
        *c = (bk_sim_contact){old->pair, BK_CONTACT_KEPT, .normal_force = old->normal_force,
                              .friction_force = old->friction_force};
        if (bk_is_probed(world, &c->pair)) continue;
        const double distance = bk_measure_pair(&c->pair, world->start);
        bk_contact_describe(c, world);
        if (distance <= TOUCHING * c->thickness) c->mass = 0;
        else if (distance > BK_CONTACT_REACH * c->thickness ||
                 !bk_is_lasting_contact(&world->body, &c->pair, &rings)) {
            *c = (bk_sim_contact){old->pair, BK_CONTACT_SLID_OFF, .normal_force = old->normal_force,
                                  .friction_force = old->friction_force};
            if (c->normal_force > 0) bk_contact_describe(c, world);
        } else level(c, world, &rings);
    }
}

bk_status bk_contacts_carry(bk_contact_cache *contacts, const bk_world *world, bk_error *error) {
    bk_sim_contact_list *now = &contacts->now;
    if (!BK_MAKE_ROOM(now, contacts->kept.count)) return BK_NO_MEMORY(error, NULL);
    bk_world_trace(world);
    bk_context_parallel_for(world->context, contacts->kept.count, GRAIN, measure_again,
                            &(measuring_job){world, &contacts->kept, now->items, NULL});
    now->count = contacts->kept.count;
    contacts->slid.count = 0;
    BK_TRY(bk_probes_carry(now, world, error));
    now->count = 0;
    for (size_t k = 0; k < contacts->kept.count; k++)
        if (now->items[k].mass > 0) now->items[now->count++] = now->items[k];
    bk_level_layers(contacts, world);
    return BK_OK;
}

int bk_compare_pairs(const bk_closest_pair *a, const bk_closest_pair *b) {
    const bool is_edges = a->face == BK_NONE;
    if (is_edges != (b->face == BK_NONE)) return is_edges ? 1 : -1;
    for (int c = 0; c < (is_edges ? 4 : 1); c++)
        if (a->v[c] != b->v[c]) return a->v[c] < b->v[c] ? -1 : 1;
    return (a->face > b->face) - (a->face < b->face);
}

static void examine_hits(void *data, size_t begin, size_t end) {
    const measuring_job *job = data;
    const bk_world *world = job->world;
    const uint32_t *vertices = bk_result_vertices(job->hits), *faces = bk_result_faces(job->hits);
    const double *times = bk_result_times(job->hits), *weights = bk_result_weights(job->hits),
                 *normals = bk_result_normals(job->hits);
    for (size_t k = begin; k < end; k++) {
        bk_closest_pair pair = {.face = faces[k] == BK_NONE ? BK_NONE
                                                            : world->contact_part.faces[faces[k]],
                                .normal = bk_vec_at(normals + 3 * k)};
        for (int c = 0; c < 4; c++) {
            pair.v[c] = world->contact_part.vertices[vertices[4 * k + c]];
            pair.weights[c] = weights[4 * k + c];
        }
        bk_sim_contact *c = &job->to[k];
        c->mass = 0;
        const bk_one_rings rings = bk_world_rings(world, times[k]);
        if (!bk_is_lasting_contact(&world->body, &pair, &rings)) continue;
        *c = (bk_sim_contact){.pair = pair, .age = BK_CONTACT_NEW};
        bk_contact_describe(c, world);
        const double first = bk_vec_dot(pair.normal, c->start);
        const double gap = first + times[k] * (bk_contact_gap(c, world->end) - first);
        // A pair that is close along its surface is only reported where it touches.
        if (gap <= c->thickness * (times[k] > 0 ? 0.5 : TOUCHING)) c->mass = 0;
        else level(c, world, &rings);
    }
}

/// Also copies those that slid off to `slid`. False if memory ran out.
static bool collect_orphaned_loads(bk_contact_cache *contacts, const bk_world *world) {
    bk_orphaned_load *orphaned = contacts->orphaned;
    const bk_sim_contact_list *now = &contacts->now;
    for (uint32_t v = 0; v < world->body.count; v++) orphaned[v] = (bk_orphaned_load){{0, 0, 0}, 0};
    for (size_t k = 0; k < now->count; k++) {
        const bk_sim_contact *c = &now->items[k];
        if (c->age != BK_CONTACT_SLID_OFF) continue;
        if (!BK_PUSH(&contacts->slid, *c)) return false;
        const bk_vec force = bk_vec_step(c->friction_force, c->pair.normal, c->normal_force);
        for (int a = 0; a < 4; a++)
            orphaned[c->pair.v[a]].force =
                bk_vec_step(orphaned[c->pair.v[a]].force, force, c->pair.weights[a]);
    }
    return true;
}

/// Warm-starts a new contact with its share of its vertices' orphaned loads, within Coulomb's cone.
static void adopt_orphaned_load(bk_sim_contact *c, const bk_orphaned_load *orphaned,
                                const bk_body *body) {
    bk_vec force = {0, 0, 0};
    double weight = 0;
    for (int a = 0; a < 4; a++) {
        const uint32_t v = c->pair.v[a];
        if (v >= body->free_count || c->pair.weights[a] == 0) continue;
        force = bk_vec_step(force, orphaned[v].force,
                            c->pair.weights[a] / bk_max(orphaned[v].shares, 0.5));
        weight += fabs(c->pair.weights[a]);
    }
    force = bk_vec_scale(force, 1 / weight);
    c->normal_force = bk_max(bk_vec_dot(force, c->pair.normal), 0);
    c->friction_force =
        bk_vec_capped(bk_vec_across(force, c->pair.normal), c->friction * c->normal_force);
}

/// Leaves in `found` the pairs that `now` lacks, and takes those that slid off out of `now`.
static void keep_new_pairs(bk_contact_cache *contacts) {
    bk_sim_contact_list *now = &contacts->now, *found = &contacts->found;
    size_t staying = 0, new_count = 0;
    for (size_t k = 0; k < now->count; k++) {
        if (now->items[k].age == BK_CONTACT_SLID_OFF) continue;
        if (staying != k) now->items[staying] = now->items[k];
        now->items[staying++].is_fresh = false;
    }
    now->count = staying;
    for (size_t k = 0, old = 0; k < found->count; k++) {
        const bk_sim_contact *c = &found->items[k];
        if (c->mass == 0) continue;
        while (old < staying && bk_compare_pairs(&now->items[old].pair, &c->pair) < 0) old++;
        if (old == staying || bk_compare_pairs(&now->items[old].pair, &c->pair) > 0)
            found->items[new_count++] = *c;
    }
    found->count = new_count;
}

static void merge(bk_sim_contact_list *now, const bk_sim_contact_list *found) {
    size_t old = now->count, new_count = found->count;
    now->count += new_count;
    while (new_count > 0) {
        bk_sim_contact *last = &now->items[old + new_count - 1];
        if (old > 0 &&
            bk_compare_pairs(&now->items[old - 1].pair, &found->items[new_count - 1].pair) > 0)
            *last = now->items[--old];
        else *last = found->items[--new_count];
    }
}

bk_status bk_contacts_search(bk_contact_cache *contacts, const bk_world *world, size_t *deep,
                             bk_error *error) {
    BK_TRY(bk_world_detect_contacts(world, error));
    const bk_result *hits = bk_scene_result(world->contact_scene);
    bk_world_count_time(world, hits);
    bk_sim_contact_list *found = &contacts->found;
    const size_t count = bk_result_count(hits, BK_COUNT_PAIRS);
    if (!BK_MAKE_ROOM(found, count)) return BK_NO_MEMORY(error, NULL);
    found->count = count;
    bk_world_trace(world);
    bk_context_parallel_for(world->context, count, GRAIN, examine_hits,
                            &(measuring_job){world, NULL, found->items, hits});
    BK_TRY(bk_probes_search(found, world, error));
    if (!collect_orphaned_loads(contacts, world)) return BK_NO_MEMORY(error, NULL);
    keep_new_pairs(contacts);
    if (!BK_MAKE_ROOM(&contacts->now, contacts->now.count + found->count))
        return BK_NO_MEMORY(error, NULL);

    *deep = 0;
    for (size_t k = 0; k < found->count; k++)
        for (int a = 0; a < 4; a++)
            contacts->orphaned[found->items[k].pair.v[a]].shares +=
                fabs(found->items[k].pair.weights[a]);
    for (size_t k = 0; k < found->count; k++) {
        bk_sim_contact *c = &found->items[k];
        adopt_orphaned_load(c, contacts->orphaned, &world->body);
        c->is_fresh = true;
        *deep += bk_is_deep(c, world->end);
    }
    merge(&contacts->now, found);
    bk_level_layers(contacts, world);
    return BK_OK;
}
