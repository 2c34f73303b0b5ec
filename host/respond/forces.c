// The contact force and torque on each object. The contacts' impulses alone would be wrong wherever
// the solver has lent mass or the fail-safe has moved a zone. So a free vertex counts the momentum
// that it really got, less what tethers gave it. What that changes in a zone goes, reversed, to the
// prescribed vertices that bear the zone, in proportion to their loads.
#include "response.h"

/// Gives a share to supports that all bear nothing.
#define LEAST_LOAD 0x1p-400

/// Impulses, in units of the heaviest mass times a length, with their moments about `point`.
typedef struct {
    bk_vec point, sum, moment;
} wrench;

typedef struct {
    wrench unexplained;
    double load; ///< On its prescribed vertices.
} zone_balance;

typedef struct {
    const bk_topology *topology;
    const bk_contact *contacts;
    uint32_t contact_count;
    const bk_path *paths;
    const uint32_t *zone_of;
    bk_vec *unexplained; ///< For each vertex.
    zone_balance *zones;
    wrench *objects;
} force_sums;

static void add_impulse(wrench *to, bk_vec point, bk_vec impulse) {
    to->sum = bk_vec_add(to->sum, impulse);
    to->moment = bk_vec_add(to->moment, bk_vec_cross(bk_vec_sub(point, to->point), impulse));
}

static wrench *object_at(const force_sums *t, uint32_t vertex) {
    return t->objects + bk_object_of_vertex(t->topology, vertex);
}

/// `masses` has room for two numbers an object.
static void find_centres(const force_sums *t, double *masses) {
    const bk_topology *topology = t->topology;
    const double *inverse_masses = bk_stored(&topology->inverse_masses);
    double *totals = masses + topology->object_count;
    for (uint32_t v = 0; v < topology->vertex_count; v++)
        masses[bk_object_of_vertex(topology, v)] += inverse_masses[v];
    for (uint32_t v = 0; v < topology->vertex_count; v++) {
        const uint32_t object = bk_object_of_vertex(topology, v);
        const bool is_free = masses[object] > 0;
        if (is_free && (inverse_masses[v] == 0 || bk_leader_of(topology->leaders, v) != v))
            continue;
        const double mass = is_free ? 1 / inverse_masses[v] : 1;
        bk_vec *centre = &t->objects[object].point;
        totals[object] += mass;
        *centre = bk_vec_step(*centre, bk_vec_sub(t->paths[v].end, *centre), mass / totals[object]);
    }
}

/// The zone of its free vertices, or NULL.
static zone_balance *zone_at(const force_sums *t, const bk_contact *contact) {
    for (int c = 0; c < 4; c++) {
        const uint32_t zone = t->zone_of[contact->vertices.index[c]];
        if ((contact->free_corners >> c & 1) && zone != BK_NONE) return t->zones + zone;
    }
    return NULL;
}

static double load_on(const bk_contact *contact, int corner) {
    if (contact->free_corners >> corner & 1) return 0;
    return fabs(contact->weights[corner]) * (bk_vec_length(contact->impulse) + LEAST_LOAD);
}

static void add_contacts(const force_sums *t) {
    for (uint32_t k = 0; k < t->contact_count; k++) {
        const bk_contact *contact = t->contacts + k;
        zone_balance *zone = zone_at(t, contact);
        for (int c = 0; c < 4 && contact->status != BK_DROPPED; c++) {
            const uint32_t v = contact->vertices.index[c];
            const bk_vec impulse = bk_vec_scale(contact->impulse, contact->weights[c]);
            t->unexplained[v] = bk_vec_sub(t->unexplained[v], impulse);
            if (contact->kind < BK_TETHER) add_impulse(object_at(t, v), t->paths[v].end, impulse);
            if (zone) zone->load += load_on(contact, c);
        }
    }
}

/// `motions` is NULL if the positions count, and not the velocities.
static void add_unexplained(const force_sums *t, const bk_path *wanted, const bk_vec *motions) {
    const bk_topology *topology = t->topology;
    const double *inverse_masses = bk_stored(&topology->inverse_masses);
    for (uint32_t v = 0, zones = 0; v < topology->vertex_count; v++) {
        if (t->zone_of[v] == zones) t->zones[zones++].unexplained.point = t->paths[v].end;
        // A guide takes up a part of the push, so there the contacts know better.
        if (topology->states[v] != BK_IS_FREE || bk_leader_of(topology->leaders, v) != v) continue;
        const bk_vec change =
            motions ? bk_vec_sub(motions[v], bk_vec_sub(wanted[v].end, wanted[v].start))
                    : bk_vec_sub(t->paths[v].end, wanted[v].end);
        const bk_vec impulse = bk_vec_step(t->unexplained[v], change, 1 / inverse_masses[v]);
        add_impulse(object_at(t, v), t->paths[v].end, impulse);
        if (t->zone_of[v] != BK_NONE)
            add_impulse(&t->zones[t->zone_of[v]].unexplained, t->paths[v].end, impulse);
    }
}

static void add_reactions(const force_sums *t) {
    for (uint32_t k = 0; k < t->contact_count; k++) {
        const bk_contact *contact = t->contacts + k;
        const zone_balance *zone = zone_at(t, contact);
        if (!zone || contact->status == BK_DROPPED || contact->kind >= BK_TETHER) continue;
        for (int c = 0; c < 4; c++) {
            if (load_on(contact, c) == 0) continue;
            const double share = -load_on(contact, c) / zone->load;
            wrench *object = object_at(t, contact->vertices.index[c]);
            add_impulse(object, zone->unexplained.point,
                        bk_vec_scale(zone->unexplained.sum, share));
            object->moment = bk_vec_step(object->moment, zone->unexplained.moment, share);
        }
    }
}

void bk_report_forces(const bk_resolution *job) {
    bk_responder *r = job->responder;
    const bk_topology *topology = r->topology;
    const size_t count = topology->vertex_count, objects = topology->object_count;
    bk_result *result = job->result;
    force_sums t = {.topology = topology,
                    .contacts = bk_fetch(r->engine, &r->contacts.records,
                                         r->contacts.count * sizeof(bk_contact)),
                    .contact_count = r->contacts.count,
                    .paths = bk_fetch(r->engine, &r->step->paths, count * sizeof(bk_path)),
                    .zone_of = result->lists[BK_ZONE_LIST]};
    const bk_path *wanted = bk_fetch(r->engine, &r->legs.wanted, count * sizeof *wanted);
    const bk_vec *motions =
        job->velocities.scalar ? bk_fetch(r->engine, &r->motions, count * sizeof *motions) : NULL;
    bk_finish(r->engine);
    if (!result->force_memory)
        result->force_memory = bk_new(r->engine, 2 * objects, sizeof(bk_vec));
    bk_arena memory = bk_arena_on(r->engine);
    BK_TAKE(&memory, t.unexplained, count);
    BK_TAKE(&memory, t.zones, result->counts[BK_COUNT_ZONES]);
    BK_TAKE(&memory, t.objects, objects);
    double *masses = bk_arena_take(&memory, 2 * objects, sizeof *masses);
    if (bk_is_ok(r->engine)) {
        find_centres(&t, masses);
        add_contacts(&t);
        add_unexplained(&t, wanted, motions);
        add_reactions(&t);
        const double factor = topology->mass_unit / job->options.duration / job->options.duration;
        bk_vec *forces = result->force_memory, *torques = forces + objects;
        for (size_t k = 0; k < objects; k++) {
            forces[k] = bk_vec_scale(t.objects[k].sum, factor);
            torques[k] = bk_vec_scale(t.objects[k].moment, factor);
        }
        result->forces = (const double *)forces, result->torques = (const double *)torques;
    }
    bk_arena_free(&memory);
}
