#include "json.h"

#include "host/io/unicode.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define REPLACEMENT_CHARACTER "\xef\xbf\xbd"

json_t *bk_json_append(json_t *list, json_t *item) {
    if (json_array_append_new(list, item) == 0) return list;
    json_decref(list);
    return NULL;
}

json_t *bk_json_join(json_t *object, json_t *more) {
    const bool is_joined = json_object_update_recursive(object, more) == 0;
    json_decref(more);
    if (is_joined) return object;
    json_decref(object);
    return NULL;
}

typedef struct printing {
    bk_array text;
    bool lacks_memory;
} printing;

// Jansson ignores a failure within a key, and would go on to a text that lacks a piece.
static int keep_piece(const char *piece, size_t size, void *data) {
    printing *out = data;
    out->lacks_memory |= size > 0 && !bk_array_append(&out->text, piece, size, 1);
    return out->lacks_memory ? -1 : 0;
}

char *bk_json_print(json_t *value, size_t flags) {
    printing out = {0};
    const bool is_whole =
        json_dump_callback(value, keep_piece, &out, flags) == 0 && keep_piece("", 1, &out) == 0;
    json_decref(value);
    if (is_whole) return out.text.data;
    free(out.text.data);
    return NULL;
}

// The length of the UTF-8 character at `text`, or 0 if there is none.
static size_t character_length(const char *text) {
    bk_span rest = {text, text + strnlen(text, 4)};
    return bk_utf8_take(&rest, &(uint32_t){0}) ? (size_t)(rest.begin - text) : 0;
}

json_t *bk_json_text(const char *bytes) {
    const size_t mark_length = strlen(REPLACEMENT_CHARACTER);
    char *clean = malloc(mark_length * strlen(bytes) + 1);
    if (!clean) return NULL;
    size_t used = 0;
    while (*bytes) {
        const size_t length = character_length(bytes);
        memcpy(clean + used, length ? bytes : REPLACEMENT_CHARACTER, length ? length : mark_length);
        used += length ? length : mark_length;
        bytes += length ? length : 1;
    }
    json_t *text = json_stringn(clean, used);
    free(clean);
    return text;
}

json_t *bk_json_digest(uint64_t digest) {
    return json_sprintf("%016" PRIx64, digest);
}

json_t *bk_json_device(const bk_device_info *device) {
    return json_pack("{sI so so so so sI sI sI sb sb so}", "index", (json_int_t)device->index,
                     "name", bk_json_text(device->name), "platform", bk_json_text(device->platform),
                     "driver", bk_json_text(device->driver), "locality",
                     bk_json_text(device->locality), "memory", (json_int_t)device->memory, "cache",
                     (json_int_t)device->cache, "threads", (json_int_t)device->threads, "is_gpu",
                     device->is_gpu != 0, "has_doubles", device->has_doubles != 0, "defect",
                     bk_json_text(device->defect));
}

json_t *bk_json_stages(const bk_device_info *device) {
    json_t *stages = json_object();
    for (int stage = BK_STAGE_REFIT; stage < BK_STAGE_COUNT; stage++)
        stages = bk_json_join(stages, json_pack("{ss}", bk_stage_label((bk_stage)stage),
                                                bk_stage_placement(device, (bk_stage)stage)));
    return stages;
}

static json_t *hex_value(const bk_difference *difference, size_t index, bk_side side) {
    return json_sprintf("0x%0*" PRIx64, 2 * (int)difference->value_size,
                        difference->values[index].bits[side]);
}

static json_t *difference_json(const bk_difference *difference) {
    if (!difference->array) return json_null();
    json_t *values = json_array();
    for (size_t i = 0; i < difference->count && i < BK_LISTED_DIFFERENCES; i++)
        values = bk_json_append(values, json_pack("{sI sI so so}", "row",
                                                  (json_int_t)difference->values[i].row, "column",
                                                  (json_int_t)difference->values[i].column, "cpu",
                                                  hex_value(difference, i, BK_SIDE_CPU), "opencl",
                                                  hex_value(difference, i, BK_SIDE_DEVICE)));
    return json_pack("{ss ss sI sI sI so}", "stage", bk_stage_label(difference->stage), "array",
                     difference->array, "cpu_rows", (json_int_t)difference->rows[BK_SIDE_CPU],
                     "opencl_rows", (json_int_t)difference->rows[BK_SIDE_DEVICE], "count",
                     (json_int_t)difference->count, "values", values);
}

json_t *bk_json_verdict(const bk_case *input, const bk_verdict *verdict) {
    return json_pack("{so sb sI so so so so}", "name", bk_json_text(input->name), "identical",
                     bk_verdict_passes(verdict), "hits", (json_int_t)verdict->hits, "cpu_digest",
                     bk_json_digest(verdict->digests[BK_SIDE_CPU]), "opencl_digest",
                     bk_json_digest(verdict->digests[BK_SIDE_DEVICE]), "recorded_digest",
                     input->has_recorded_digest ? bk_json_digest(input->recorded_digest)
                                                : json_null(),
                     "difference", difference_json(&verdict->difference));
}
