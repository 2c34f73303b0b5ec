#include "outcome.h"

#include <string.h>
#include <xxhash.h>

void bk_outcome_add(bk_outcome *outcome, bk_outcome_array array) {
    outcome->arrays[outcome->array_count++] = array;
}

static void add(bk_outcome *outcome, bk_stage stage, const char *name, const void *data,
                size_t rows, size_t width, size_t value_size) {
    bk_outcome_add(outcome, (bk_outcome_array){stage, name, data, rows, width, value_size, false});
}

void bk_outcome_add_words(bk_outcome *outcome, bk_stage stage, const char *name,
                          const uint32_t *values, size_t rows, size_t width) {
    add(outcome, stage, name, values, rows, width, sizeof *values);
}

void bk_outcome_add_doubles(bk_outcome *outcome, bk_stage stage, const char *name,
                            const double *values, size_t rows, size_t width) {
    add(outcome, stage, name, values, rows, width, sizeof *values);
}

void bk_outcome_add_statistics(bk_outcome *outcome, bk_stage stage, size_t count) {
    bk_outcome_add(outcome, (bk_outcome_array){stage, "counts", outcome->statistics, count, 1,
                                               sizeof(uint64_t), true});
}

void bk_outcome_add_counts(bk_outcome *outcome, bk_stage stage, const bk_result *result,
                           bk_count last) {
    for (unsigned what = 0; what <= last; what++)
        outcome->statistics[what] =
            what == BK_COUNT_MEMORY ? 0 : bk_result_count(result, (bk_count)what);
    bk_outcome_add_statistics(outcome, stage, last + 1);
}

bk_pair_rows bk_result_pair_rows(const bk_result *result) {
    return (bk_pair_rows){.count = bk_result_count(result, BK_COUNT_PAIRS),
                          .vertices = bk_result_vertices(result),
                          .faces = bk_result_faces(result),
                          .times = bk_result_times(result),
                          .normals = bk_result_normals(result),
                          .weights = bk_result_weights(result),
                          .points = bk_result_points(result),
                          .impulses = bk_result_impulses(result)};
}

void bk_outcome_of_detect(const bk_result *result, bk_outcome *outcome) {
    *outcome = (bk_outcome){.earliest = bk_result_earliest(result)};
    const bk_pair_rows pairs = bk_result_pair_rows(result);
    add(outcome, BK_STAGE_PAIRS, "vertices", pairs.vertices, pairs.count, 4, sizeof(uint32_t));
    add(outcome, BK_STAGE_PAIRS, "faces", pairs.faces, pairs.count, 1, sizeof(uint32_t));
    add(outcome, BK_STAGE_CCD, "times", pairs.times, pairs.count, 1, sizeof(double));
    add(outcome, BK_STAGE_CCD, "normals", pairs.normals, pairs.count, 3, sizeof(double));
    add(outcome, BK_STAGE_CCD, "weights", pairs.weights, pairs.count, 4, sizeof(double));
    add(outcome, BK_STAGE_CCD, "points", pairs.points, pairs.count, 3, sizeof(double));
    add(outcome, BK_STAGE_CCD, "earliest", &outcome->earliest, 1, 1, sizeof(double));
    bk_outcome_add_counts(outcome, BK_STAGE_CCD, result, BK_COUNT_CAPPED);
}

static void add_contacts(bk_outcome *outcome, const bk_pair_rows *contacts) {
    const size_t rows = contacts->count;
    add(outcome, BK_STAGE_RESPONSE, "vertices", contacts->vertices, rows, 4, sizeof(uint32_t));
    add(outcome, BK_STAGE_RESPONSE, "faces", contacts->faces, rows, 1, sizeof(uint32_t));
    add(outcome, BK_STAGE_RESPONSE, "normals", contacts->normals, rows, 3, sizeof(double));
    add(outcome, BK_STAGE_RESPONSE, "weights", contacts->weights, rows, 4, sizeof(double));
    add(outcome, BK_STAGE_RESPONSE, "points", contacts->points, rows, 3, sizeof(double));
    add(outcome, BK_STAGE_RESPONSE, "impulses", contacts->impulses, rows, 3, sizeof(double));
}

void bk_outcome_of_resolve(const bk_result *result, const bk_resolved *resolved,
                           bk_outcome *outcome) {
    _Static_assert((int)BK_COUNT_LEGS < (int)BK_MOST_STATISTICS, "the statistics must fit");
    *outcome = (bk_outcome){.ending = bk_result_ending(result)};
    const bk_output positions = resolved->positions, velocities = resolved->velocities;
    add(outcome, BK_STAGE_RESPONSE, "positions", positions.data, positions.count, 3,
        positions.scalar == BK_FLOAT ? sizeof(float) : sizeof(double));
    add(outcome, BK_STAGE_RESPONSE, "touching", bk_result_touching(result),
        bk_result_count(result, BK_COUNT_TOUCHING), 1, sizeof(uint32_t));
    add(outcome, BK_STAGE_RESPONSE, "pinched", bk_result_pinched(result),
        bk_result_count(result, BK_COUNT_PINCHED), 1, sizeof(uint32_t));
    add(outcome, BK_STAGE_RESPONSE, "tangled", bk_result_tangled(result),
        bk_result_count(result, BK_COUNT_TANGLED), 1, sizeof(uint32_t));
    add(outcome, BK_STAGE_RESPONSE, "zones", bk_result_zones(result), positions.count, 1,
        sizeof(uint32_t));
    add(outcome, BK_STAGE_RESPONSE, "ending", &outcome->ending, 1, 1, sizeof(uint32_t));
    add(outcome, BK_STAGE_RESPONSE, "velocities", velocities.data, velocities.count, 3,
        sizeof(double));
    const bk_pair_rows contacts = bk_result_pair_rows(result);
    add_contacts(outcome, &contacts);
    for (unsigned what = 0; what <= BK_QUALITY_LEAST_GAP; what++)
        outcome->qualities[what] = bk_result_quality(result, (bk_quality)what);
    bk_outcome_add_doubles(outcome, BK_STAGE_RESPONSE, "qualities", outcome->qualities,
                           BK_QUALITY_LEAST_GAP + 1, 1);
    const double *path = bk_result_path(result);
    const size_t poses = path ? bk_result_count(result, BK_COUNT_LEGS) + 1 : 0;
    bk_outcome_add(outcome, (bk_outcome_array){BK_STAGE_RESPONSE, "path", path,
                                               poses * positions.count, 3, sizeof *path, true});
    bk_outcome_add_counts(outcome, BK_STAGE_RESPONSE, result, BK_COUNT_LEGS);
}

void bk_outcome_of_answers(const bk_answers *answers, bk_outcome *outcome) {
    *outcome = (bk_outcome){0};
    add(outcome, BK_STAGE_CCD, "times", answers->times, answers->count, 1, sizeof(double));
    add(outcome, BK_STAGE_CCD, "normals", answers->normals, answers->count, 3, sizeof(double));
    add(outcome, BK_STAGE_CCD, "weights", answers->weights, answers->count, 4, sizeof(double));
    add(outcome, BK_STAGE_CCD, "capped", answers->capped, answers->count, 1, sizeof(uint8_t));
}

uint64_t bk_outcome_digest(const bk_outcome *outcome, uint64_t seed) {
    for (size_t i = 0; i < outcome->array_count; i++) {
        const bk_outcome_array *array = &outcome->arrays[i];
        if (!array->is_statistic)
            seed = XXH3_64bits_withSeed(array->data, array->rows * array->width * array->value_size,
                                        seed);
    }
    return seed;
}

const char *bk_stage_label(bk_stage stage) {
    static const char *const labels[] = {"setup", "total", "refit", "pairs", "ccd", "response"};
    return labels[stage];
}

static uint64_t bits_at(const bk_outcome_array *array, size_t index) {
    const unsigned char *bytes = (const unsigned char *)array->data + index * array->value_size;
    if (array->value_size == sizeof(uint8_t)) return *bytes;
    if (array->value_size == sizeof(uint32_t)) {
        uint32_t narrow;
        memcpy(&narrow, bytes, sizeof narrow);
        return narrow;
    }
    uint64_t wide;
    memcpy(&wide, bytes, sizeof wide);
    return wide;
}

static bk_difference compare_arrays(const bk_outcome_array *cpu, const bk_outcome_array *device) {
    bk_difference difference = {
        .stage = cpu->stage, .value_size = cpu->value_size, .rows = {cpu->rows, device->rows}};
    const size_t rows = cpu->rows < device->rows ? cpu->rows : device->rows;
    for (size_t i = 0; i < rows * cpu->width; i++) {
        if (bits_at(cpu, i) == bits_at(device, i)) continue;
        const size_t slot = difference.count++;
        if (slot >= BK_LISTED_DIFFERENCES) continue;
        difference.values[slot].row = i / cpu->width;
        difference.values[slot].column = i % cpu->width;
        difference.values[slot].bits[0] = bits_at(cpu, i);
        difference.values[slot].bits[1] = bits_at(device, i);
    }
    if (difference.count || cpu->rows != device->rows) difference.array = cpu->name;
    return difference;
}

bk_difference bk_outcome_compare(const bk_outcome *cpu, const bk_outcome *device) {
    for (size_t i = 0; i < cpu->array_count; i++) {
        const bk_difference difference = compare_arrays(&cpu->arrays[i], &device->arrays[i]);
        if (difference.array) return difference;
    }
    return (bk_difference){0};
}
