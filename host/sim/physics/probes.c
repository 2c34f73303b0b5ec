// Every free vertex probes a field. An edge or a face does so only where the field dips between its
// corners, as over a ridge or a tip. All of this happens where the obstacle stood in frame 0.
#include "contacts.h"

#include <stdlib.h>

#define DIP 0.2           ///< Of the thickness: how far below its corners a primitive must reach.
#define LEAST_WEIGHT 0.02 ///< Nearer to its rim, a primitive leaves the contact to what is there.
#define TRUSTED 0.8       ///< Of a distance, since a field is rough far from the surface.
#define DEEPEST 4         ///< Thicknesses. What starts deeper inside is left to bk_resolve.

enum { SLIDES = 3, ADVANCES = 8 };

typedef struct {
    uint32_t v[3], count, face; ///< A vertex, an edge or a face.
    double weights[3];          ///< Of its corners, in the point that is sampled.
    double time;                ///< Within the step, from 0 to 1.
    double thickness;
    double ceiling;       ///< An edge or a face counts only if its distance is below this.
    size_t origin;        ///< The index of the contact that it was made from, if any.
    bk_vec point, normal; ///< Where it was sampled, and the field's unit gradient there,
    double distance;      ///< and its value.
} probe;

typedef struct {
    const bk_world *world;
    const bk_proxy *proxy;
    uint32_t object;
    bk_rigid_frame start, end; ///< Of the obstacle, before and after the step.
    BK_LIST(probe) probes;
    BK_LIST(double) values; ///< Room for the distances and gradients of one sampling.
} proxy_search;

static proxy_search search_of(const bk_world *world, uint32_t object) {
    const bk_proxy *proxy = &world->proxies[object];
    return (proxy_search){.world = world,
                          .proxy = proxy,
                          .object = object,
                          .start = bk_rigid_frame_of(proxy->anchors, world->scripted_start),
                          .end = bk_rigid_frame_of(proxy->anchors, world->scripted_end)};
}

static bk_vec place_of(const proxy_search *s, uint32_t v, bool is_end) {
    return bk_transfer_point(is_end ? &s->end : &s->start, &s->proxy->first,
                             is_end ? s->world->end[v] : s->world->start[v]);
}

static bk_vec point_of(const proxy_search *s, const probe *p, bool is_end) {
    bk_vec point = {0, 0, 0};
    for (uint32_t k = 0; k < p->count; k++)
        point = bk_vec_step(point, place_of(s, p->v[k], is_end), p->weights[k]);
    return point;
}

static bk_vec touch_of(const probe *p) {
    return bk_vec_step(p->point, p->normal, -p->distance);
}

static bool add_probe(proxy_search *s, probe p) {
    const double *thickness = s->world->body.thickness;
    for (uint32_t k = 0; k < p.count; k++) p.thickness = bk_max(p.thickness, thickness[p.v[k]]);
    p.thickness = (p.thickness + thickness[s->proxy->anchors[0]]) / 2;
    return BK_PUSH(&s->probes, p);
}

/// Samples the field at the probes from `first` on, each at its time.
static bk_status sample(proxy_search *s, size_t first, bk_error *error) {
    const size_t count = s->probes.count - first;
    if (count == 0) return BK_OK;
    if (!BK_MAKE_ROOM(&s->values, 4 * count)) return BK_NO_MEMORY(error, NULL);
    probe *probes = s->probes.items + first;
    for (probe *p = probes; p < probes + count; p++) {
        p->point = point_of(s, p, p->time == 1);
        if (p->time > 0 && p->time < 1)
            p->point = bk_vec_step(p->point, bk_vec_sub(point_of(s, p, true), p->point), p->time);
    }
    double *distances = s->values.items, *gradients = distances + count;
    BK_TRY(bk_field_sample(s->proxy->field, bk_doubles(&probes->point, count, sizeof *probes),
                           distances, gradients, error));
    for (size_t k = 0; k < count; k++) {
        probes[k].distance = distances[k];
        probes[k].normal = bk_vec_unit(bk_vec_at(gradients + 3 * k));
    }
    return BK_OK;
}

/// Moves the probes from `first` on, which are edges and faces at one end of the step, towards
/// their deepest points: each goes to where it is closest to what it last touched.
static bk_status slide(proxy_search *s, size_t first, bk_error *error) {
    for (int round = 0; round < SLIDES; round++) {
        BK_TRY(sample(s, first, error));
        for (size_t i = first; i < s->probes.count; i++) {
            probe *p = &s->probes.items[i];
            bk_vec x[4] = {touch_of(p)};
            for (uint32_t k = 0; k < 3; k++)
                x[1 + k] = place_of(s, p->v[k < p->count ? k : 0], p->time == 1);
            bk_closest_pair nearest = {.v = {0, 1, 2, 3}};
            bk_measure_pair(&nearest, x);
            for (uint32_t k = 0; k < 3; k++) p->weights[k] = -nearest.weights[1 + k];
            if (p->count == 2) p->weights[0] = 1 - p->weights[1];
        }
    }
    return sample(s, first, error);
}

static bool is_within_rim(const probe *p) {
    for (uint32_t k = 0; k < p->count; k++)
        if (!(p->weights[k] >= LEAST_WEIGHT)) return false;
    return true;
}

static bool is_in_reach(const probe *p) {
    return p->distance <= BK_CONTACT_REACH * p->thickness;
}

/// Sets a contact's pair and what follows from it. Its age and forces stay.
static void make_contact(const proxy_search *s, const probe *p, bk_sim_contact *c) {
    const bk_world *world = s->world;
    const uint32_t anchor = s->proxy->anchors[0];
    const double *w = p->weights, sense = p->count == 3 ? -1 : 1;
    const bk_vec normal =
        bk_vec_scale(bk_transfer_vector(&s->proxy->first, &s->end, p->normal), sense);
    if (p->count == 1)
        c->pair = (bk_closest_pair){{p->v[0], anchor, anchor, anchor},
                                    world->model->objects[s->object].first_triangle,
                                    {1, -1, 0, 0},
                                    normal};
    else if (p->count == 2)
        c->pair = (bk_closest_pair){
            {p->v[0], p->v[1], anchor, anchor}, BK_NONE, {w[0], w[1], -1, 0}, normal};
    else
        c->pair = (bk_closest_pair){
            {anchor, p->v[0], p->v[1], p->v[2]}, p->face, {1, -w[0], -w[1], -w[2]}, normal};
    bk_contact_describe(c, world);
    const bk_vec touch = touch_of(p), gap = bk_vec_sub(point_of(s, p, false), touch);
    c->start = bk_vec_scale(bk_transfer_vector(&s->proxy->first, &s->end, gap), sense);
    c->offset = bk_vec_scale(
        bk_vec_sub(s->end.origin, bk_transfer_point(&s->proxy->first, &s->end, touch)), sense);
    if (!is_in_reach(p) || !is_within_rim(p) || bk_vec_square(normal) == 0 ||
        bk_vec_dot(gap, p->normal) < -DEEPEST * p->thickness)
        c->mass = 0;
}

static probe probe_of(const proxy_search *s, const bk_closest_pair *pair, size_t origin) {
    probe p = {.face = pair->face, .origin = origin};
    for (int c = 0; c < 4; c++) {
        if (s->world->body.objects[pair->v[c]] == s->object) continue;
        p.v[p.count] = pair->v[c];
        p.weights[p.count++] = fabs(pair->weights[c]);
    }
    return p;
}

static bk_status carry(proxy_search *s, bk_sim_contact_list *list, bk_error *error) {
    const uint32_t *objects = s->world->body.objects;
    for (int is_vertex = 0; is_vertex < 2; is_vertex++) {
        const size_t first = s->probes.count;
        for (size_t k = 0; k < list->count; k++) {
            const bk_closest_pair *pair = &list->items[k].pair;
            if (objects[pair->v[0]] != s->object && objects[pair->v[3]] != s->object) continue;
            if ((objects[pair->v[0]] == s->object) == (objects[pair->v[3]] == s->object)) continue;
            const probe p = probe_of(s, pair, k);
            // An edge or a face that bears nothing has to be found again.
            if (p.count == 1 ? !is_vertex : is_vertex || list->items[k].normal_force == 0) continue;
            if (p.count < 4 && !add_probe(s, p)) return BK_NO_MEMORY(error, NULL);
        }
        BK_TRY(is_vertex ? sample(s, first, error) : slide(s, first, error));
    }
    for (size_t i = 0; i < s->probes.count; i++) {
        const probe *p = &s->probes.items[i];
        make_contact(s, p, &list->items[p->origin]);
    }
    return BK_OK;
}

/// Adds a probe where the tangent planes of the field at a primitive's corners meet, if that is
/// clearly below the corners. The first probes are the free vertices at the end of the step.
static bool probe_if_dipping(proxy_search *s, probe p) {
    const probe *at[3];
    double lowest = INFINITY, thickness = 0, longest = 0;
    for (uint32_t k = 0; k < p.count; k++) {
        if (p.v[k] >= s->world->body.free_count) return true;
        at[k] = &s->probes.items[p.v[k]];
        lowest = bk_min(lowest, at[k]->distance);
        thickness = bk_max(thickness, at[k]->thickness);
        longest = bk_max(longest, bk_vec_square(bk_vec_sub(at[k]->point, at[0]->point)));
    }
    if (lowest > 2 * sqrt(longest) + BK_CONTACT_REACH * thickness) return true;
    // Row j has plane j's value at each corner.
    bk_vec rows[3];
    for (uint32_t j = 0; j < p.count; j++) {
        double row[3] = {0};
        for (uint32_t k = 0; k < p.count; k++)
            row[k] =
                at[j]->distance + bk_vec_dot(at[j]->normal, bk_vec_sub(at[k]->point, at[j]->point));
        rows[j] = bk_vec_at(row);
    }
    const bk_vec meeting =
        bk_vec_cross(bk_vec_sub(rows[1], rows[0]),
                     p.count == 3 ? bk_vec_sub(rows[2], rows[0]) : (bk_vec){0, 0, 1});
    const double sum = meeting.x + meeting.y + meeting.z;
    if (sum == 0) return true;
    p.weights[0] = meeting.x / sum;
    p.weights[1] = meeting.y / sum;
    p.weights[2] = meeting.z / sum;
    p.time = 1;
    p.ceiling = bk_min(lowest - DIP * thickness, BK_CONTACT_REACH * thickness);
    return !is_within_rim(&p) || bk_vec_dot(rows[0], bk_vec_at(p.weights)) > p.ceiling ||
           add_probe(s, p);
}

static bool probe_edges_and_faces(proxy_search *s) {
    const bk_body *body = &s->world->body;
    const bk_graph *graph = &body->graph;
    bool has_room = true;
    for (uint32_t v = 0; v < body->free_count; v++)
        for (uint32_t k = graph->starts[v]; has_room && k < graph->starts[v + 1]; k++)
            if (graph->neighbours[k].vertex > v)
                has_room =
                    probe_if_dipping(s, (probe){.v = {v, graph->neighbours[k].vertex}, .count = 2});
    for (uint32_t f = 0; has_room && f < s->world->model->triangle_count; f++) {
        const uint32_t *v = body->triangles[f];
        if (v[0] < body->free_count)
            has_room = probe_if_dipping(s, (probe){.v = {v[0], v[1], v[2]}, .count = 3, .face = f});
    }
    return has_room;
}

static double travel_of(const proxy_search *s, const probe *p) {
    return bk_vec_distance(point_of(s, p, false), point_of(s, p, true));
}

/// Conservative advancement: moves each probe along its path as far as the field shows to be free,
/// until it is in reach. Those that never are get dropped.
static bk_status advance(proxy_search *s, bk_error *error) {
    size_t arrived = 0;
    for (int round = 0; round < ADVANCES; round++) {
        BK_TRY(sample(s, arrived, error));
        probe *probes = s->probes.items;
        size_t kept = arrived;
        for (size_t k = arrived; k < s->probes.count; k++) {
            probe p = probes[k];
            if (is_in_reach(&p)) {
                probes[kept++] = probes[arrived];
                probes[arrived++] = p;
            } else if (p.time < 1) {
                const double room = TRUSTED * (p.distance - p.thickness / 2),
                             travel = travel_of(s, &p);
                p.time = round + 2 < ADVANCES && room < (1 - p.time) * travel
                             ? p.time + room / travel
                             : 1;
                probes[kept++] = p;
            }
        }
        s->probes.count = kept;
    }
    return BK_OK;
}

static bk_status search(proxy_search *s, bk_sim_contact_list *list, bk_error *error) {
    const size_t vertices = s->world->body.free_count;
    for (uint32_t v = 0; v < vertices; v++)
        if (!add_probe(s, (probe){.v = {v}, .count = 1, .weights = {1}, .time = 1}))
            return BK_NO_MEMORY(error, NULL);
    BK_TRY(sample(s, 0, error));
    if (!probe_edges_and_faces(s)) return BK_NO_MEMORY(error, NULL);
    BK_TRY(slide(s, vertices, error));
    size_t kept = 0;
    for (size_t i = 0; i < s->probes.count; i++) {
        probe *p = &s->probes.items[i];
        p->time = 0;
        if (p->count == 1
                ? TRUSTED * p->distance <= BK_CONTACT_REACH * p->thickness + travel_of(s, p)
                : p->distance <= p->ceiling && is_within_rim(p))
            s->probes.items[kept++] = *p;
    }
    s->probes.count = kept;
    BK_TRY(advance(s, error));
    if (!BK_MAKE_ROOM(list, list->count + s->probes.count)) return BK_NO_MEMORY(error, NULL);
    for (size_t i = 0; i < s->probes.count; i++) {
        const probe *p = &s->probes.items[i];
        list->items[list->count] = (bk_sim_contact){.age = BK_CONTACT_NEW};
        make_contact(s, p, &list->items[list->count++]);
    }
    return BK_OK;
}

static bk_status for_each_proxy(bk_status (*job)(proxy_search *, bk_sim_contact_list *, bk_error *),
                                bk_sim_contact_list *list, const bk_world *world, bk_error *error) {
    bk_status status = BK_OK;
    for (uint32_t o = 0; status == BK_OK && o < world->model->object_count; o++) {
        if (!world->proxies[o].field) continue;
        proxy_search s = search_of(world, o);
        status = job(&s, list, error);
        free(s.probes.items);
        free(s.values.items);
    }
    return status;
}

bk_status bk_probes_carry(bk_sim_contact_list *list, const bk_world *world, bk_error *error) {
    return for_each_proxy(carry, list, world, error);
}

static int compare_contacts(const void *a, const void *b) {
    return bk_compare_pairs(&((const bk_sim_contact *)a)->pair, &((const bk_sim_contact *)b)->pair);
}

bk_status bk_probes_search(bk_sim_contact_list *list, const bk_world *world, bk_error *error) {
    const size_t before = list->count;
    BK_TRY(for_each_proxy(search, list, world, error));
    if (list->count == before) return BK_OK;
    // Those that are to be dropped have no pair to be sorted by.
    size_t kept = 0;
    for (size_t k = 0; k < list->count; k++)
        if (list->items[k].mass > 0) list->items[kept++] = list->items[k];
    list->count = kept;
    qsort(list->items, kept, sizeof *list->items, compare_contacts);
    return BK_OK;
}
