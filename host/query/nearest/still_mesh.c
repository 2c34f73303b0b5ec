// Getting a scene ready for walks over its trees.
#include "nearest.h"

enum { LARGEST_BATCH = 1 << 16, LEAST_BATCH = 256 };

/// Bounds a launch, for a GPU's watchdog.
enum { MOST_LAPS = 1 << 15 };

static const bk_window whole_step = {0, 1, 1};

void bk_open_nearest(bk_nearest *nearest, bk_detector *detector) {
    *nearest = (bk_nearest){.topology = detector->topology,
                            .context = detector->context,
                            .engine = detector->engine,
                            .detector = detector,
                            .step = detector->step,
                            .workspace.engine = detector->engine,
                            .distances.is_result = true,
                            .ends.is_result = true};
}

double bk_limit_of(double max_distance, bk_error *error) {
    if (!(max_distance >= 0))
        bk_fail(error, BK_ERROR_INPUT, "options.max_distance is %g; it must not be negative",
                max_distance);
    return max_distance == 0 ? INFINITY : max_distance;
}

uint32_t bk_object_of(const bk_topology *topology, uint32_t option) {
    if (option > topology->object_count)
        bk_fail(&topology->engine->error, BK_ERROR_INPUT,
                "object %u is asked for, but there are %zu objects", option - 1,
                topology->object_count);
    return option ? option - 1 : BK_NONE;
}

void bk_place_mesh(bk_nearest *nearest, bk_step *step, bk_motion_input input, bool needs_edges) {
    if (!bk_check_points(&input.start, "positions", nearest->topology->vertex_count,
                         &nearest->engine->error))
        return;
    input.end = input.start;
    nearest->step = step;
    bk_load_step(nearest->step, &input);
    if (needs_edges) bk_update_trees(nearest->detector, nearest->step, whole_step);
    else bk_update_face_tree(nearest->detector, nearest->step, whole_step, false);
    nearest->object = BK_NONE;
    nearest->limits_visits = false;
    nearest->solid.is_fitted = false;
}

void bk_keep_mesh(bk_nearest *nearest) {
    if (nearest->detector->trees.is_built) return;
    bk_update_face_tree(nearest->detector, nearest->step, whole_step, false);
    nearest->object = BK_NONE;
}

void bk_limit_visits(bk_nearest *nearest, bool is_between_objects) {
    nearest->is_between_objects = is_between_objects;
    nearest->limits_visits = true;
    nearest->visits = 0;
}

void bk_choose_object(bk_nearest *nearest, uint32_t object) {
    if (!nearest->topology->objects || object == nearest->object) return;
    if (!nearest->objects.is_filled)
        bk_store(&nearest->workspace, &nearest->objects, nearest->topology->objects,
                 nearest->topology->vertex_count * sizeof *nearest->topology->objects);
    nearest->objects.is_filled |= bk_is_ok(nearest->engine);
    BK_LAUNCH(nearest->engine, select_object, nearest->topology->vertex_count,
              .objects = &nearest->objects, .states = &nearest->step->states, .object = object);
    nearest->detector->trees.is_fresh = false;
    bk_refit_trees(nearest->detector, whole_step);
    nearest->object = object;
}

static void find_loose_edges(bk_nearest *nearest) {
    bk_switch_stage(nearest->context, BK_STAGE_SETUP);
    const bk_elements mesh = bk_elements_of(nearest->topology);
    uint8_t *is_loose = bk_flag_loose_edges(nearest->topology);
    if (!is_loose) return;
    nearest->has_loose = memchr(is_loose, 1, mesh.edge_count) != NULL;
    if (nearest->has_loose)
        bk_store(&nearest->workspace, &nearest->is_loose, is_loose, mesh.edge_count);
    nearest->is_loose.is_filled = bk_is_ok(nearest->engine);
    bk_free(nearest->engine->heap, is_loose);
}

void bk_prepare_loose_edges(bk_nearest *nearest) {
    if (!nearest->is_loose.is_filled) find_loose_edges(nearest);
    if (nearest->has_loose && nearest->detector->trees.has_only_faces)
        bk_update_trees(nearest->detector, nearest->step, whole_step);
}

size_t bk_batch_size(const bk_engine *engine, size_t count, size_t item_size) {
    const size_t room = engine->budget ? (engine->budget - engine->used) / 8 / item_size : count;
    const size_t size = BK_MAX(BK_MIN(room, LARGEST_BATCH), LEAST_BATCH);
    return BK_MIN(size, count);
}

static uint32_t root_of(const bk_tree *tree) {
    return tree->counts[0] ? tree->starts[tree->levels - 1] : BK_NONE;
}

/// Sound shapes can be concentric, as a ball in its socket is, so they get far more.
static void check_visits(bk_nearest *nearest) {
    if (nearest->visits <= bk_limit_on(nearest->topology, BK_VISITS)) return;
    const bool is_sound = nearest->is_between_objects && !bk_has_thin_faces(nearest->detector);
    bk_check_crowd(nearest->detector, is_sound ? BK_VISITS_BETWEEN_SOLIDS : BK_VISITS,
                   nearest->visits);
}

void bk_run_walks(bk_nearest *nearest, const bk_kernel_info *kernel, size_t count, const void *call,
                  bk_forest *forest) {
    const bk_trees *trees = &nearest->detector->trees;
    *forest = (bk_forest){.units = nearest->step->units,
                          .leaf_count = trees->leaf_count,
                          .face_root = root_of(&trees->of[BK_FACES]),
                          .edge_root = root_of(&trees->of[BK_EDGES]),
                          .first_edge = nearest->topology->starts[BK_EDGES],
                          .has_fans = trees->has_fans};
    for (uint32_t next = 0; next < count && bk_is_ok(nearest->engine);) {
        const uint32_t span =
            (uint32_t)BK_MIN((size_t)LARGEST_BATCH >> nearest->halvings, count - next);
        forest->most_laps = span > 1 ? MOST_LAPS : UINT32_MAX;
        bk_clear_counters(nearest->step, 0, BK_COUNTER_COUNT);
        bk_launch(nearest->engine, kernel, next, next + span, call);
        const uint32_t *counters = bk_read_counters(nearest->step);
        const uint32_t laps = counters[BK_COUNTER_LISTED], late_laps = counters[BK_COUNTER_OPEN];
        if (laps) bk_switch_stage(nearest->context, BK_STAGE_PAIRS);
        if (laps > forest->most_laps) {
            nearest->halvings = bk_bit_width(LARGEST_BATCH) - bk_bit_width(span / 32 + 1);
            continue;
        }
        if (laps < MOST_LAPS / 4 && nearest->halvings) nearest->halvings--;
        next += span;
        nearest->visits += (uint64_t)late_laps * BK_LAP;
        if (nearest->limits_visits && late_laps) check_visits(nearest);
    }
}
