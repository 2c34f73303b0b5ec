// A rigid step: each piece is searched in turn, and a pair keeps its first hit.
#include "sweep.h"

/// Pairs in one launch of follow_screws, each of which may take thousands of chords.
enum { FOLLOW_BATCH = 1 << 14 };

/// Hits in host memory, in canonical order.
typedef struct {
    bk_hit *rows;
    size_t count;
} found_hits;

static uint64_t key_of(const bk_hit *hit) {
    return bk_pair_key(hit->pair, 32);
}

static void search_piece(bk_detector *d, bk_pieces *pieces, uint32_t piece, uint64_t flags) {
    bk_load_piece(pieces, piece);
    bk_update_trees(d, &pieces->step, (bk_window){0, 1, 1});
    bk_find_hits(d, (bk_hit_search){0});
    const bk_follow_screws_call call = {.rest = &pieces->rest,
                                        .riders = &pieces->riders,
                                        .screws = &pieces->screws,
                                        .hits = &d->hits.records,
                                        .from_time = bk_piece_time(pieces, piece),
                                        .to_time = bk_piece_time(pieces, piece + 1),
                                        .skips_joints = (flags & BK_RIGID_SKIP_JOINTS) != 0};
    for (uint32_t first = 0; first < d->hits.count; first += FOLLOW_BATCH)
        bk_launch(d->engine, &bk_follow_screws_kernel, first,
                  BK_MIN(first + FOLLOW_BATCH, d->hits.count), &call);
}

/// Adds those of the scene's hits that are real and new.
static void merge_hits(bk_detector *d, found_hits *found) {
    bk_hits *hits = &d->hits;
    bk_sort_hits(d);
    const uint32_t *order =
        bk_download(d->engine, &hits->sorter.values, hits->count * sizeof *order);
    const bk_hit *records = bk_download(d->engine, &hits->records, hits->count * sizeof *records);
    if (!order || !records) return;
    bk_check_machine(d->context, found->count + hits->count, 3 * sizeof(bk_hit), "collisions");
    if (!bk_check_crowd(d, BK_COLLISIONS, found->count)) return;
    bk_hit *merged = bk_new(d->engine, found->count + hits->count, sizeof *merged);
    if (!merged) return;
    size_t count = 0, old = 0;
    for (uint32_t k = 0; k < hits->count; k++) {
        const bk_hit *hit = records + order[k];
        while (old < found->count && key_of(found->rows + old) <= key_of(hit))
            merged[count++] = found->rows[old++];
        const bool is_known = count > 0 && key_of(merged + count - 1) == key_of(hit);
        if (hit->time <= 1 && !is_known) merged[count++] = *hit;
    }
    while (old < found->count) merged[count++] = found->rows[old++];
    bk_free(d->engine->heap, found->rows);
    *found = (found_hits){merged, count};
}

static void fill_result(bk_detector *d, found_hits found, bool is_earliest, bk_result *result) {
    size_t first = 0;
    for (size_t k = 1; k < found.count; k++)
        if (found.rows[k].time < found.rows[first].time) first = k;
    if (found.count) result->earliest = found.rows[first].time;
    if (found.count && is_earliest) found = (found_hits){found.rows + first, 1};

    bk_hits *hits = &d->hits;
    hits->count = (uint32_t)found.count;
    hits->vertex_face_count = hits->capped_count = 0;
    for (size_t k = 0; k < found.count; k++) {
        hits->vertex_face_count += !bk_is_between_edges(found.rows + k);
        hits->capped_count += found.rows[k].is_capped;
    }
    bk_write(&d->workspace, &hits->records, found.rows, found.count * sizeof(bk_hit));
    bk_count_hits(d, result);
    bk_sort_hits(d);
    bk_describe(d, result);
    result->has_all_pairs = !is_earliest;
}

static void detect(bk_detector *d, const bk_screw *screws, const bk_rigid_options *options,
                   bk_result *result) {
    const bool is_earliest = options->flags & BK_RIGID_EARLIEST;
    bk_pieces pieces;
    found_hits found = {0};
    bk_open_pieces(&pieces, d->topology, screws, options->thickness);
    for (uint32_t piece = 0; piece < pieces.count && bk_is_ok(d->engine); piece++) {
        search_piece(d, &pieces, piece, options->flags);
        merge_hits(d, &found);
        if (is_earliest && found.count) break;
    }
    fill_result(d, found, is_earliest, result);
    bk_close_pieces(&pieces);
    bk_free(d->engine->heap, found.rows);
}

void bk_run_sweep(bk_detector *d, const bk_move *moves, size_t move_count,
                  const bk_rigid_options *options, bk_result *result) {
    bk_error *failure = &d->engine->error;
    bk_rigid_options own;
    bk_read_options(options, &own, sizeof own, failure);
    bk_check_flags(own.flags, BK_RIGID_EARLIEST | BK_RIGID_SKIP_JOINTS, failure);
    bk_check_range(own.thickness, "thickness", BK_LARGEST_COORDINATE, failure);
    if (move_count != d->topology->object_count)
        bk_fail(failure, BK_ERROR_INPUT, "there are %zu moves, but the scene has %zu objects",
                move_count, d->topology->object_count);
    bk_screw *screws = bk_screws_of(d->engine, moves, move_count);
    if (screws && d->topology->vertex_count) detect(d, screws, &own, result);
    bk_free(d->engine->heap, screws);
}
