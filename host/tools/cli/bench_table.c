#include "bench.h"

#include <string.h>

static const struct {
    const char *name;
    bk_count count;
} columns[BENCH_COUNT_COLUMNS] = {
    {"vertex_face", BK_COUNT_VERTEX_FACE},
    {"edge_edge", BK_COUNT_EDGE_EDGE},
    {"rounds", BK_COUNT_ROUNDS},
    {"sweeps", BK_COUNT_SWEEPS},
    {"legs", BK_COUNT_LEGS},
    {"zones", BK_COUNT_ZONES},
    {"moved_vertices", BK_COUNT_MOVED},
    {"rigid_vertices", BK_COUNT_RIGID_VERTICES},
    {"pinched", BK_COUNT_PINCHED},
    {"tangled", BK_COUNT_TANGLED},
};

void bench_step_count(const bk_result *result, bench_step *step) {
    for (int k = 0; k < BENCH_COUNT_COLUMNS; k++)
        step->counts[k] = bk_result_count(result, columns[k].count);
}

/// A comma and the text, quoted as in RFC 4180 where it has to be.
static void write_text_cell(bk_output_file *file, const char *text) {
    const char *quote = strpbrk(text, ",\"\r\n") ? "\"" : "";
    bk_output_file_print(file, ",%s", quote);
    for (; *text; text++) {
        if (*text == '"') bk_output_file_write(file, text, 1);
        bk_output_file_write(file, text, 1);
    }
    bk_output_file_text(file, quote);
}

void bench_table_write(const bench_replay *replay, bk_output_file *file) {
    bk_output_file_text(file, "step,from,to");
    for (int k = 0; k < BENCH_COUNT_COLUMNS; k++) write_text_cell(file, columns[k].name);
    for (int stage = BK_STAGE_TOTAL; stage < BK_STAGE_COUNT; stage++)
        bk_output_file_print(file, ",%s_seconds", bk_stage_label((bk_stage)stage));
    bk_output_file_text(file, "\n");
    for (size_t i = 0; i < replay->count; i++) {
        const bench_step *step = &replay->steps[i];
        bk_output_file_print(file, "%zu", i);
        write_text_cell(file, replay->frames[i]);
        write_text_cell(file, replay->frames[i + 1]);
        for (int k = 0; k < BENCH_COUNT_COLUMNS; k++)
            bk_output_file_print(file, ",%zu", step->counts[k]);
        bk_output_file_cells(file, step->seconds + BK_STAGE_TOTAL, BK_STAGE_COUNT - BK_STAGE_TOTAL);
        bk_output_file_text(file, "\n");
    }
}
