// Getting a scene ready for walks over its trees.
#include "nearest.h"

#include "host/pipeline/adjacency.h"

enum { LARGEST_BATCH = 1 << 16, LEAST_BATCH = 256 };

/// Bounds a launch, for a GPU's watchdog.
enum { MOST_LAPS = 1 << 15 };

static const bk_window whole_step = {0, 1, 1};

bool bk_check_points(bk_view *view, const char *name, size_t count, bk_error *error) {
    return error->status == BK_OK && bk_check_view(view, name, count, error) &&
           bk_check_coordinates(*view, name, error);
}

double bk_limit_of(double max_distance, bk_error *error) {
    if (!(max_distance >= 0))
        bk_fail(error, BK_ERROR_INPUT, "options.max_distance is %g; it must not be negative",
                max_distance);
    return max_distance == 0 ? INFINITY : max_distance;
}

uint32_t bk_object_of(const bk_scene *scene, uint32_t option) {
    if (option > scene->object_count)
        bk_fail(&scene->engine->error, BK_ERROR_INPUT,
                "object %u is asked for, but there are %zu objects", option - 1,
                scene->object_count);
    return option ? option - 1 : BK_NONE;
}

void bk_place_mesh(bk_scene *scene, bk_motion_input input, bool needs_edges) {
    if (!bk_check_points(&input.start, "positions", scene->vertex_count, &scene->engine->error))
        return;
    input.end = input.start;
    bk_load_step(scene, &input);
    if (needs_edges) bk_update_trees(scene, whole_step);
    else bk_update_face_tree(scene, whole_step);
    scene->nearest.object = BK_NONE;
    scene->nearest.limits_visits = false;
}

void bk_keep_mesh(bk_scene *scene) {
    if (!scene->trees.is_built) bk_update_face_tree(scene, whole_step);
}

void bk_limit_visits(bk_scene *scene, bool is_between_objects) {
    scene->nearest.is_between_objects = is_between_objects;
    scene->nearest.limits_visits = true;
    scene->nearest.visits = 0;
}

void bk_choose_object(bk_scene *scene, uint32_t object) {
    bk_nearest *nearest = &scene->nearest;
    if (!scene->objects || object == nearest->object) return;
    if (!nearest->objects.is_filled)
        bk_store(&scene->workspace, &nearest->objects, scene->objects,
                 scene->vertex_count * sizeof *scene->objects);
    nearest->objects.is_filled |= bk_is_ok(scene->engine);
    BK_RUN(scene->engine, select_object, scene->vertex_count, .objects = &nearest->objects,
           .states = &scene->states, .object = object);
    scene->trees.is_fresh = false;
    bk_refit_trees(scene, whole_step);
    nearest->object = object;
}

static void find_loose_edges(bk_scene *scene) {
    bk_nearest *nearest = &scene->nearest;
    bk_switch_stage(scene, BK_STAGE_SETUP);
    const bk_elements mesh = bk_elements_of(scene);
    uint8_t *is_loose = bk_new(scene->engine, mesh.edge_count, 1);
    if (!is_loose) return;
    memset(is_loose, 1, mesh.edge_count);
    for (uint32_t f = 0; f < mesh.face_count; f++)
        for (int c = 0; c < 3; c++) {
            const uint32_t from = mesh.faces[f].corner[c], to = mesh.faces[f].corner[(c + 1) % 3];
            if (from != to) is_loose[bk_find_edge(&mesh, from, to)] = 0;
        }
    nearest->has_loose = memchr(is_loose, 1, mesh.edge_count) != NULL;
    if (nearest->has_loose)
        bk_store(&scene->workspace, &nearest->is_loose, is_loose, mesh.edge_count);
    nearest->is_loose.is_filled = bk_is_ok(scene->engine);
    bk_free(scene->engine->heap, is_loose);
}

void bk_prepare_loose_edges(bk_scene *scene) {
    if (!scene->nearest.is_loose.is_filled) find_loose_edges(scene);
    if (scene->nearest.has_loose && scene->trees.has_only_faces) bk_update_trees(scene, whole_step);
}

void bk_prepare_senses(bk_scene *scene) {
    if (!scene->originals || scene->nearest.senses.is_filled) return;
    bk_engine *engine = scene->engine;
    bk_switch_stage(scene, BK_STAGE_SETUP);
    const bk_elements mesh = bk_elements_of(scene);
    int32_t *votes = bk_new(engine, scene->triangle_count, sizeof *votes);
    int32_t *senses = bk_new(engine, mesh.face_count, sizeof *senses);
    bool *has_front = bk_new(engine, scene->object_count, sizeof *has_front);
    if (votes && senses && has_front) {
        for (uint32_t t = 0; t < scene->triangle_count; t++)
            votes[scene->originals[t]] += scene->is_reversed[t] ? -1 : 1;
        for (uint32_t f = 0; f < mesh.face_count; f++) {
            senses[f] = BK_MAX(BK_MIN(votes[mesh.faces[f].face], 1), -1);
            has_front[bk_object_of_vertex(scene, mesh.faces[f].corner[0])] |= senses[f] != 0;
        }
        // An object that is all walls is one surface, which was given from both sides.
        for (uint32_t f = 0; f < mesh.face_count; f++)
            if (!has_front[bk_object_of_vertex(scene, mesh.faces[f].corner[0])]) senses[f] = 1;
        bk_store(&scene->workspace, &scene->nearest.senses, senses,
                 mesh.face_count * sizeof *senses);
    }
    scene->nearest.senses.is_filled = bk_is_ok(engine);
    bk_free(engine->heap, has_front);
    bk_free(engine->heap, senses);
    bk_free(engine->heap, votes);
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
static void check_visits(bk_scene *scene) {
    const bk_nearest *nearest = &scene->nearest;
    if (nearest->visits <= bk_limit_on(scene, BK_VISITS)) return;
    const bool is_sound = nearest->is_between_objects && !bk_has_thin_faces(scene);
    bk_check_crowd(scene, is_sound ? BK_VISITS_BETWEEN_SOLIDS : BK_VISITS, nearest->visits);
}

void bk_run_walks(bk_scene *scene, const bk_kernel_info *kernel, size_t count, const void *call,
                  bk_forest *forest) {
    const bk_trees *trees = &scene->trees;
    bk_nearest *nearest = &scene->nearest;
    *forest = (bk_forest){.units = scene->units,
                          .leaf_count = trees->leaf_count,
                          .face_root = root_of(&trees->of[BK_FACES]),
                          .edge_root = root_of(&trees->of[BK_EDGES]),
                          .first_edge = scene->starts[BK_EDGES],
                          .has_fans = trees->has_fans};
    for (uint32_t next = 0; next < count && bk_is_ok(scene->engine);) {
        const uint32_t span =
            (uint32_t)BK_MIN((size_t)LARGEST_BATCH >> nearest->halvings, count - next);
        forest->most_laps = span > 1 ? MOST_LAPS : UINT32_MAX;
        bk_clear_counters(scene, 0, BK_COUNTER_COUNT);
        bk_launch_kernel(scene->engine, kernel, next, next + span, call);
        const uint32_t *counters = bk_read_counters(scene);
        const uint32_t laps = counters[BK_COUNTER_LISTED], late_laps = counters[BK_COUNTER_OPEN];
        if (laps) bk_switch_stage(scene, BK_STAGE_PAIRS);
        if (laps > forest->most_laps) {
            nearest->halvings = bk_bit_width(LARGEST_BATCH) - bk_bit_width(span / 32 + 1);
            continue;
        }
        if (laps < MOST_LAPS / 4 && nearest->halvings) nearest->halvings--;
        next += span;
        nearest->visits += (uint64_t)late_laps * BK_LAP;
        if (nearest->limits_visits && late_laps) check_visits(scene);
    }
}
