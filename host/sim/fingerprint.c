// Checkpoints and run folders store this hash, so a scene keeps its value for ever. Only what a
// scene says goes into it, nothing of the solver's; a new key may enter only where it is not the
// default.
#include "simulation.h"

#include "host/base/hash.h"

#include <string.h>

static void add_numbers(uint64_t *hash, const void *doubles, size_t count) {
    bk_hash_word(hash, count);
    for (size_t i = 0; i < count; i++) {
        uint64_t bits;
        memcpy(&bits, (const double *)doubles + i, sizeof bits);
        bk_hash_word(hash, bits);
    }
}

static void add_indices(uint64_t *hash, const void *indices, size_t count) {
    bk_hash_word(hash, count);
    for (size_t i = 0; i < count; i++) bk_hash_word(hash, ((const uint32_t *)indices)[i]);
}

static void add_object(uint64_t *hash, const bk_sim_object *object) {
    const uint32_t shape[] = {object->kind, object->self_collision, object->vertex_count,
                              object->triangle_count, object->edge_count};
    add_indices(hash, shape, sizeof shape / sizeof *shape);
    if (object->contacts != BK_SIM_CONTACTS_MESH)
        add_numbers(hash, (const double[]){object->contacts, object->tolerance}, 2);
    // Zeros are left out, so that a new key that is off by default keeps old checkpoints good.
    for (const bk_sim_material_key *key = bk_sim_material_keys; key->key; key++) {
        const double *value = (const double *)((const char *)&object->material + key->offset);
        if (*value == 0) continue;
        for (const char *letter = key->key; *letter; letter++) bk_hash_word(hash, (uint8_t)*letter);
        add_numbers(hash, value, 1);
    }
}

static void add_motion(uint64_t *hash, const bk_sim_motion *motion) {
    add_indices(hash, motion->vertices, motion->vertex_count);
    add_numbers(hash, motion->poses, 3 * (size_t)motion->vertex_count * motion->pose_count);
    add_numbers(hash, (const double[]){motion->pose_rate, motion->spin, motion->smooth}, 3);
    add_numbers(hash, motion->pivot, 3);
    add_numbers(hash, motion->axis, 3);
    for (uint32_t i = 0; i < motion->key_count; i++) {
        const bk_sim_key *key = &motion->keys[i];
        add_numbers(hash, (const double[]){key->time, key->degrees}, 2);
        add_numbers(hash, key->translate, 3);
        add_numbers(hash, key->scale, 3);
    }
}

/// The released format ignored texture coordinates, so its scenes have none in the former hash.
static void add_weave(uint64_t *hash, const bk_sim_model *model, uint32_t index, bool is_former) {
    const bk_sim_object *object = &model->objects[index];
    const bool has_uv = object->uv && (object->rests_flat || !is_former);
    if (has_uv || object->grain == BK_SIM_GRAIN_KEY || object->forgoes_grain) {
        add_indices(hash, (const uint32_t[]){index, object->grain, object->rests_flat}, 3);
        add_numbers(hash, object->warp, 3);
    }
    if (has_uv) add_numbers(hash, object->uv, 6 * (size_t)object->triangle_count);
    for (uint32_t v = object->first_vertex; v < object->first_vertex + object->vertex_count; v++) {
        const bk_sim_surface *own = &model->surfaces[v];
        if (own->friction != object->material.friction || own->group || own->ignores)
            add_numbers(hash, (const double[]){v, own->friction, own->group, own->ignores}, 4);
    }
}

static uint64_t fingerprint_of(const bk_sim_model *model, bool is_former) {
    uint64_t hash = 0;
    const bk_sim_seam *seams = is_former ? model->former_seams : model->seams;
    const uint32_t seam_count = is_former ? model->former_seam_count : model->seam_count;
    const uint32_t settings[] = {model->substeps,     model->response, model->seed,
                                 model->object_count, seam_count,      model->motion_count};
    add_indices(&hash, settings, sizeof settings / sizeof *settings);
    add_numbers(&hash, &model->frame_rate, 1);
    add_numbers(&hash, model->gravity, 3);
    add_numbers(&hash, model->wind, 3);
    for (uint32_t i = 0; i < model->object_count; i++) add_object(&hash, &model->objects[i]);
    const size_t vertices = model->vertex_count;
    add_numbers(&hash, model->rest, 3 * vertices);
    add_numbers(&hash, model->start, 3 * vertices);
    add_numbers(&hash, model->velocity, 3 * vertices);
    add_numbers(&hash, model->added_mass, vertices);
    for (size_t v = 0; v < vertices; v++) bk_hash_word(&hash, model->prescribed[v]);
    add_indices(&hash, model->triangles, 3 * (size_t)model->triangle_count);
    add_indices(&hash, model->edges, 2 * (size_t)model->edge_count);
    for (uint32_t i = 0; i < seam_count; i++) {
        add_indices(&hash, seams[i].vertices, 2);
        add_numbers(&hash, &seams[i].length, 1);
        if (seams[i].share > 0)
            add_numbers(&hash, (const double[]){seams[i].toward, seams[i].share}, 2);
    }
    for (uint32_t i = 0; i < model->motion_count; i++) add_motion(&hash, &model->motions[i]);
    for (uint32_t i = 0; i < model->object_count; i++) add_weave(&hash, model, i, is_former);
    return hash;
}

uint64_t bk_sim_model_fingerprint(const bk_sim_model *model) {
    return fingerprint_of(model, false);
}

uint64_t bk_sim_model_former_fingerprint(const bk_sim_model *model) {
    return fingerprint_of(model, true);
}
