#include "run_folder.h"

#include "host/sim/scene/node.h"
#include "host/sim/simulation.h"
#include "host/tools/verify/json.h"

#include <stdlib.h>
#include <string.h>

#define PINCH_KEY "first_pinched_frame"

enum { FORMAT = 1 };

bk_status run_record_compare(const char *path, const bk_sim *sim, record_owner *owner,
                             bk_error *error) {
    json_t *record = NULL;
    if (bk_document_load(path, &record, NULL) == BK_ERROR_MEMORY) return BK_NO_MEMORY(error, path);
    const double format = json_number_value(json_object_get(record, "format"));
    const char *version = json_string_value(json_object_get(record, "version"));
    const char *fingerprint = json_string_value(json_object_get(record, "fingerprint"));
    if (format != FORMAT || !version || !fingerprint) *owner = RECORD_ABSENT;
    else if (strtoull(fingerprint, NULL, 16) != sim->fingerprint) *owner = RECORD_OTHER_SCENE;
    else *owner = strcmp(version, bk_version()) ? RECORD_OTHER_VERSION : RECORD_SAME;
    json_decref(record);
    if (format <= FORMAT) return BK_OK;
    return BK_BAD_INPUT(
        error, path,
        "the run is of format %g, and this Buckram reads format %d; --overwrite starts again",
        format, FORMAT);
}

static json_t *range_json(size_t first, size_t count) {
    return json_pack("[II]", (json_int_t)first, (json_int_t)count);
}

static json_t *objects_json(const bk_sim *sim) {
    json_t *list = json_array();
    for (size_t i = 0; list && i < bk_sim_count(sim, BK_SIM_COUNT_OBJECTS); i++) {
        const bk_sim_object_info *object = bk_sim_object_at(sim, i);
        list = bk_json_append(
            list, json_pack("{so ss sf so so so}", "name", bk_json_text(object->name), "kind",
                            object->kind, "thickness", object->thickness, "vertices",
                            range_json(object->first_vertex, object->vertex_count), "triangles",
                            range_json(object->first_triangle, object->triangle_count), "edges",
                            range_json(object->first_edge, object->edge_count)));
    }
    return list;
}

static json_t *prescribed_json(const bk_sim *sim) {
    const uint8_t *prescribed = bk_sim_prescribed(sim);
    const size_t count = bk_sim_positions(sim).count;
    json_t *list = json_array();
    for (size_t v = 0; list && v < count; v++) {
        const size_t first = v;
        while (v < count && prescribed[v]) v++;
        if (v > first) list = bk_json_append(list, range_json(first, v - first));
    }
    return list;
}

/// Takes the record over.
static bk_status store_record(const char *path, json_t *record, bk_error *error) {
    char *text = bk_json_print(record, 0);
    if (!text) return BK_NO_MEMORY(error, path);
    bk_output_file *file = NULL;
    const bk_status status = bk_output_file_open(path, &file, error);
    if (status == BK_OK) bk_output_file_print(file, "%s\n", text);
    free(text);
    return bk_output_file_close(file, status, error);
}

bk_status run_record_write(const char *path, const bk_sim *sim, bk_error *error) {
    json_t *record = json_pack("{si ss so sf so so}", "format", FORMAT, "version", bk_version(),
                               "fingerprint", bk_json_digest(sim->fingerprint), "frame_seconds",
                               bk_sim_seconds(sim, BK_SIM_SECONDS_FRAME), "objects",
                               objects_json(sim), "prescribed", prescribed_json(sim));
    return store_record(path, record, error);
}

bk_status run_record_read_pinch(const char *path, size_t *frame, bk_error *error) {
    json_t *record = NULL;
    BK_TRY(bk_document_load(path, &record, error));
    const double stored = json_number_value(json_object_get(record, PINCH_KEY));
    *frame = stored >= 1 && stored <= UINT32_MAX ? (size_t)stored : SIZE_MAX;
    json_decref(record);
    return BK_OK;
}

bk_status run_record_add_pinch(const char *path, size_t frame, bk_error *error) {
    // Not bk_document_load, which turns integers into reals.
    json_error_t problem;
    json_t *record = json_load_file(path, 0, &problem);
    if (!record) return BK_FAIL(error, BK_ERROR_DISK, path, "cannot update: %s", problem.text);
    return store_record(path, bk_json_join(record, json_pack("{sI}", PINCH_KEY, (json_int_t)frame)),
                        error);
}
