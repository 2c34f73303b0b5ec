// The gradient and the Hessian of contact terms.
#include "terms.h"

/// A term's factors and its share of the blocks, as they usually are; or its 12 by 12 matrix.
enum { HESSIAN_BYTES = 1200 };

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
    const size_t count = terms->count;
    const size_t factors = terms->is_friction ? 2 * count
                                              : BK_PLAIN_ORDER * (count - terms->mollified) +
                                                    BK_LARGEST_ORDER * (size_t)terms->mollified;
    bk_check_machine(terms->topology->context, count, HESSIAN_BYTES, "Hessians of pairs");
    bk_grow(&terms->workspace, &terms->hessians, count * sizeof(bk_term_hessian), 0);
    bk_grow(&terms->workspace, &terms->factors, factors * sizeof(bk_term_factor), 0);
    if (terms->is_friction) {
        BK_LAUNCH(engine, friction_hessians, count, BK_FRICTION_ARGUMENTS(terms),
                  .hessians = &terms->hessians, .factors = &terms->factors);
    } else {
        bk_clear_counters(terms->step, BK_COUNTER_LISTED, 1);
        BK_LAUNCH(engine, barrier_hessians, count, .terms = &terms->records,
                  .positions = &terms->positions, .hessians = &terms->hessians,
                  .factors = &terms->factors, .counters = &terms->step->counters,
                  .is_projected = kind == BK_HESSIAN_PROJECTED);
    }
    bk_reach_stage(terms, BK_TERMS_PER_PAIR);
}

/// Reads the total from the rows' starts.
static void reserve_blocks(bk_terms *terms) {
    const uint32_t rows = terms->topology->vertex_count;
    const uint32_t *starts =
        bk_download(terms->engine, &terms->starts, (rows + 1) * sizeof *starts);
    terms->block_count = starts ? starts[rows] : 0;
    bk_grow(&terms->workspace, &terms->columns, terms->block_count * sizeof(uint32_t), 0);
    bk_grow(&terms->workspace, &terms->blocks, terms->block_count * sizeof(bk_matrix_block), 0);
}

static void sum_by_rows(bk_terms *terms) {
    bk_engine *engine = terms->engine;
    const uint32_t rows = terms->topology->vertex_count;
#define ROW_ARGUMENTS \
    .slot_starts = &terms->slot_starts, .slots = &terms->slots.values, \
    .hessians = &terms->hessians, .scratch = &terms->scratch, .last_slot = 4 * terms->count - 1
    BK_LAUNCH(engine, find_columns, rows + 1, ROW_ARGUMENTS, .lengths = &terms->starts,
              .row_count = rows);
    bk_scan(engine, &terms->starts, rows + 1);
    reserve_blocks(terms);
    BK_LAUNCH(engine, sum_hessians, rows, ROW_ARGUMENTS, .factors = &terms->factors,
              .starts = &terms->starts, .columns = &terms->columns, .blocks = &terms->blocks);
}

static void sum_by_sorting(bk_terms *terms) {
    bk_engine *engine = terms->engine;
    bk_sorter *entries = &terms->entries;
    const uint32_t rows = terms->topology->vertex_count, count = 16 * terms->count;
    bk_sorter_grow(&terms->workspace, entries, count);
    BK_LAUNCH(engine, list_entries, count / 4, .slots = &terms->slots.values,
              .hessians = &terms->hessians, .keys = &entries->keys, .entries = &entries->values,
              .row_count = rows);
    bk_sort(engine, entries, count, bk_bit_width(rows));
#define KEY_ARGUMENTS .keys = &entries->keys, .places = &terms->scratch, .key_count = count
    BK_LAUNCH(engine, mark_first_entries, count + 1, KEY_ARGUMENTS, .row_count = rows);
    bk_scan(engine, &terms->scratch, count + 1);
    BK_LAUNCH(engine, find_block_starts, rows + 1, KEY_ARGUMENTS, .starts = &terms->starts);
    reserve_blocks(terms);
    BK_LAUNCH(engine, sum_entries, count, KEY_ARGUMENTS, .entries = &entries->values,
              .hessians = &terms->hessians, .factors = &terms->factors, .columns = &terms->columns,
              .blocks = &terms->blocks);
}

static void assemble(bk_terms *terms, bk_hessian_kind kind) {
    find_pair_hessians(terms, kind);
    const bk_engine *engine = terms->engine;
    if (!bk_is_ok(engine) || terms->stage == BK_TERMS_ASSEMBLED) return;
    const size_t word = sizeof(uint32_t);
    bk_grow(&terms->workspace, &terms->scratch, (16 * (size_t)terms->count + 1) * word, 0);
    bk_reserve(&terms->workspace, &terms->starts, (terms->topology->vertex_count + 1) * word);
    if (bk_is_on_device(engine) && engine->on.has_doubles) sum_by_sorting(terms);
    else sum_by_rows(terms);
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

void bk_run_pair_hessians(bk_terms *terms, bk_hessian_kind kind, bk_pair_blocks *blocks) {
    find_pair_hessians(terms, kind);
    bk_engine *engine = terms->engine;
    const size_t count = terms->count;
    const size_t vertices_size = count * sizeof(bk_quad),
                 matrices_size = count * sizeof(double[144]);
    bk_grow(&terms->workspace, &terms->vertices, vertices_size, 0);
    bk_grow(&terms->workspace, &terms->matrices, matrices_size, 0);
    BK_LAUNCH(engine, spread_hessians, 4 * count, .hessians = &terms->hessians,
              .factors = &terms->factors, .vertices = &terms->vertices,
              .matrices = &terms->matrices);
    bk_pair_blocks found = {count, NULL, NULL};
    found.vertices = bk_fetch(engine, &terms->vertices, vertices_size);
    found.blocks = bk_fetch(engine, &terms->matrices, matrices_size);
    bk_finish(engine);
    if (bk_is_ok(engine)) *blocks = found;
}
