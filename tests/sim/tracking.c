#include "tracking.h"

#include "host/sim/methods/tracker.h"
#include "host/sim/simulation.h"
#include "host/sim/stepper.h"

#include <string.h>

static bool has_vertex(const uint32_t *vertices, uint32_t v) {
    return vertices[0] == v || vertices[1] == v || vertices[2] == v || vertices[3] == v;
}

static bool is_tracked(const bk_tracker *tracker, const bk_closest_pair *pair) {
    for (size_t k = 0; k < tracker->contacts.count; k++) {
        const bk_closest_pair *other = &tracker->contacts.items[k].pair;
        bool is_same = other->face == pair->face;
        for (int a = 0; is_same && a < 4; a++) is_same = has_vertex(other->v, pair->v[a]);
        if (is_same) return true;
    }
    return false;
}

bk_status tally_tracking(bk_sim *sim, tracking_tally *tally, bk_error *error) {
    bk_world *world = &sim->stepper->world;
    bk_tracker *tracker = sim->stepper->state;
    memcpy(world->end, world->start, world->body.count * sizeof *world->end);
    BK_TRY(bk_tracker_update(tracker, world, error));
    const bk_view places = bk_world_view(world, world->start);
    BK_TRY(bk_detect(world->contact_scene, places, places, NULL, error));
    const bk_result *hits = bk_scene_result(world->contact_scene);
    const bk_one_rings rings = bk_world_rings(world, 0);
    for (size_t k = 0; k < bk_result_count(hits, BK_COUNT_PAIRS); k++) {
        bk_closest_pair pair = {.face = bk_result_faces(hits)[k], .weights = {0.5, 0.5}};
        memcpy(pair.v, bk_result_vertices(hits) + 4 * k, sizeof pair.v);
        if (bk_measure_pair(&pair, world->start) >= bk_tracker_thickness(tracker, world, &pair) ||
            !bk_is_lasting_contact(&world->body, &pair, &rings))
            continue;
        const bk_sim_object *objects = world->model->objects;
        const bool has_rod = objects[world->body.objects[pair.v[0]]].kind == BK_SIM_ROD ||
                             objects[world->body.objects[pair.v[3]]].kind == BK_SIM_ROD;
        const bool is_missed = !is_tracked(tracker, &pair);
        tally->contacts++;
        tally->missed += is_missed;
        tally->rod_contacts += has_rod;
        tally->rod_missed += has_rod && is_missed;
    }
    return BK_OK;
}
