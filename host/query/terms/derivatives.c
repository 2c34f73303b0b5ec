// The gradient and the Hessian of contact terms.
#include "terms.h"

/// A pair's Hessian, its sixteen entries in a sorter, and as many blocks as are usual.
enum { HESSIAN_BYTES = 1536 };

static void copy_sums(bk_terms *terms, bk_output output) {
    const bk_vec *sums = bk_download(terms->engine, &terms->sums, output.count * sizeof *sums);
    bk_finish(terms->engine);
    if (!bk_is_ok(terms->engine)) return;
    for (size_t v = 0; v < output.count; v++) bk_set_point(output, v, sums[v]);
}

void bk_run_gradient(bk_terms *terms, bk_output gradient) {
    const uint32_t count = terms->topology->vertex_count;
    bk_check_output(&gradient, "gradient", count, &terms->engine->error);
    bk_ready_terms(terms);
    bk_reserve(&terms->workspace, &terms->sums, count * sizeof(bk_vec));
    BK_LAUNCH(terms->engine, sum_gradients, count, .starts = &terms->slot_starts,
              .slots = &terms->slots.values, .gradients = &terms->gradients, .sums = &terms->sums);
    copy_sums(terms, gradient);
}

static void find_pair_hessians(bk_terms *terms, bk_hessian_kind kind) {
    bk_engine *engine = terms->engine;
    if (kind != BK_HESSIAN_PROJECTED && kind != BK_HESSIAN_EXACT)
        bk_fail(&engine->error, BK_ERROR_INPUT,
                "kind is %d, neither BK_HESSIAN_PROJECTED nor BK_HESSIAN_EXACT", (int)kind);
    bk_ready_terms(terms);
    if (!bk_is_ok(engine) || (terms->stage >= BK_TERMS_PER_PAIR && kind == terms->kind)) return;
    terms->stage = BK_TERMS_READY;
    terms->kind = kind;
    const size_t count = terms->info.pair_count;
    bk_check_machine(terms->topology->context, count, HESSIAN_BYTES, "Hessians of pairs");
    bk_grow(&terms->workspace, &terms->hessians, count * sizeof(bk_term_hessian), 0);
    if (terms->is_friction)
        BK_LAUNCH(engine, friction_hessians, count, BK_FRICTION_ARGUMENTS(terms),
                  .hessians = &terms->hessians);
    else
        BK_LAUNCH(engine, barrier_hessians, count, .terms = &terms->records,
                  .positions = &terms->positions, .hessians = &terms->hessians,
                  .is_projected = kind == BK_HESSIAN_PROJECTED);
    bk_reach_stage(terms, BK_TERMS_PER_PAIR);
}

/// The last of the rows' starts, which is their total; 0 after a failure.
static uint32_t total_of(bk_terms *terms, bk_buffer *starts) {
    const uint32_t rows = terms->topology->vertex_count;
    const uint32_t *words = bk_download(terms->engine, starts, (rows + 1) * sizeof *words);
    return words ? words[rows] : 0;
}

static void assemble(bk_terms *terms, bk_hessian_kind kind) {
    find_pair_hessians(terms, kind);
    bk_engine *engine = terms->engine;
    if (!bk_is_ok(engine) || terms->stage == BK_TERMS_ASSEMBLED) return;
    bk_workspace *workspace = &terms->workspace;
    bk_sorter *entries = &terms->entries;
    const uint32_t rows = terms->topology->vertex_count;
    const uint32_t slots = total_of(terms, &terms->slot_starts), count = 4 * slots;
    bk_sorter_grow(workspace, entries, count);
    bk_grow(workspace, &terms->places, ((size_t)count + 1) * sizeof(uint32_t), 0);
    bk_reserve(workspace, &terms->starts, (rows + 1) * sizeof(uint32_t));
    BK_LAUNCH(engine, list_entries, slots, .slots = &terms->slots.values, .terms = &terms->records,
              .keys = &entries->keys, .entries = &entries->values, .vertex_count = rows);
    bk_sort(engine, entries, count, bk_bit_width(rows));
    BK_LAUNCH(engine, mark_matrix_blocks, count + 1, .keys = &entries->keys,
              .places = &terms->places, .key_count = count);
    bk_scan(engine, &terms->places, count + 1);
    BK_LAUNCH(engine, find_row_starts, rows + 1, .keys = &entries->keys, .places = &terms->places,
              .starts = &terms->starts, .key_count = count, .is_mapped = true);
    terms->block_count = total_of(terms, &terms->starts);
    bk_grow(workspace, &terms->columns, terms->block_count * sizeof(uint32_t), 0);
    bk_grow(workspace, &terms->blocks, terms->block_count * sizeof(bk_matrix_block), 0);
    BK_LAUNCH(engine, sum_matrix_blocks, count, .keys = &entries->keys, .entries = &entries->values,
              .places = &terms->places, .hessians = &terms->hessians, .columns = &terms->columns,
              .blocks = &terms->blocks, .key_count = count, .block_count = terms->block_count);
    bk_reach_stage(terms, BK_TERMS_ASSEMBLED);
}

void bk_run_hessian(bk_terms *terms, bk_hessian_kind kind, bk_block_matrix *hessian) {
    assemble(terms, kind);
    bk_engine *engine = terms->engine;
    const size_t rows = terms->topology->vertex_count, count = terms->block_count;
    bk_block_matrix matrix = {rows, count, NULL, NULL, NULL};
    matrix.starts = bk_fetch(engine, &terms->starts, (rows + 1) * sizeof(uint32_t));
    matrix.columns = bk_fetch(engine, &terms->columns, count * sizeof(uint32_t));
    matrix.blocks = bk_fetch(engine, &terms->blocks, count * sizeof(bk_matrix_block));
    bk_finish(engine);
    if (bk_is_ok(engine)) *hessian = matrix;
}

void bk_run_hessian_product(bk_terms *terms, bk_hessian_kind kind, bk_view vector,
                            bk_output product) {
    bk_engine *engine = terms->engine;
    const uint32_t count = terms->topology->vertex_count;
    bk_check_output(&product, "product", count, &engine->error);
    if (!bk_check_points(&vector, "vector", count, &engine->error)) return;
    assemble(terms, kind);
    bk_upload_points(&terms->workspace, &terms->vector, vector, 0, count);
    bk_reserve(&terms->workspace, &terms->sums, count * sizeof(bk_vec));
    BK_LAUNCH(engine, multiply_hessian, count, .starts = &terms->starts, .columns = &terms->columns,
              .blocks = &terms->blocks, .vector = &terms->vector, .product = &terms->sums);
    copy_sums(terms, product);
}

static void spread_hessian(const bk_term *term, const bk_term_hessian *hessian, uint32_t *vertices,
                           double *matrix) {
    for (uint32_t i = 0; i < 4; i++) {
        vertices[i] = term->vertices.index[i < term->count ? i : 0];
        for (uint32_t j = 0; j < 4; j++) {
            bk_matrix_block block = {{0}};
            if (i < term->count && j < term->count) bk_add_term_block(&block, hessian, i, j);
            for (uint32_t e = 0; e < 9; e++)
                matrix[12 * (3 * i + e / 3) + 3 * j + e % 3] = block.at[e];
        }
    }
}

void bk_run_pair_hessians(bk_terms *terms, bk_hessian_kind kind, size_t pair_count,
                          uint32_t *vertices, double *hessians) {
    bk_engine *engine = terms->engine;
    if (terms->has_input && pair_count != terms->info.pair_count)
        bk_fail(&engine->error, BK_ERROR_INPUT, "pair_count is %zu, but the terms have %zu pairs",
                pair_count, terms->info.pair_count);
    find_pair_hessians(terms, kind);
    const bk_term *records = bk_fetch(engine, &terms->records, pair_count * sizeof *records);
    const bk_term_hessian *own = bk_fetch(engine, &terms->hessians, pair_count * sizeof *own);
    bk_finish(engine);
    for (size_t k = 0; k < pair_count && bk_is_ok(engine); k++)
        spread_hessian(records + k, own + k, vertices + 4 * k, hessians + 144 * k);
}
