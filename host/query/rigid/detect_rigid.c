// A rigid step: each piece is searched in turn, and a pair keeps its first hit.
#include "moves.h"
#include "pieces.h"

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

static void search_piece(bk_pieces *pieces, uint32_t piece, uint64_t flags) {
    bk_scene *scene = pieces->scene;
    bk_load_piece(pieces, piece);
    bk_update_trees(scene, (bk_window){0, 1, 1});
    bk_find_hits(scene, (bk_hit_search){0});
    const bk_follow_screws_call call = {.rest = &pieces->rest,
                                        .riders = &pieces->riders,
                                        .screws = &pieces->screws,
                                        .hits = &scene->hits.records,
                                        .from_time = bk_piece_time(pieces, piece),
                                        .to_time = bk_piece_time(pieces, piece + 1),
                                        .skips_joints = (flags & BK_RIGID_SKIP_JOINTS) != 0};
    for (uint32_t first = 0; first < scene->hits.count; first += FOLLOW_BATCH)
        bk_launch_kernel(scene->engine, &bk_follow_screws_kernel, first,
                         BK_MIN(first + FOLLOW_BATCH, scene->hits.count), &call);
}

/// Adds those of the scene's hits that are real and new.
static void merge_hits(bk_scene *scene, found_hits *found) {
    bk_hits *hits = &scene->hits;
    bk_sort_hits(scene);
    const uint32_t *order =
        bk_download(scene->engine, &hits->sorter.values, hits->count * sizeof *order);
    const bk_hit *records =
        bk_download(scene->engine, &hits->records, hits->count * sizeof *records);
    if (!order || !records) return;
    bk_check_machine(scene, found->count + hits->count, 3 * sizeof(bk_hit), "collisions");
    if (!bk_check_crowd(scene, BK_COLLISIONS, found->count)) return;
    bk_hit *merged = bk_new(scene->engine, found->count + hits->count, sizeof *merged);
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
    bk_free(scene->engine->heap, found->rows);
    *found = (found_hits){merged, count};
}

static void fill_result(bk_scene *scene, found_hits found, bool is_earliest) {
    size_t first = 0;
    for (size_t k = 1; k < found.count; k++)
        if (found.rows[k].time < found.rows[first].time) first = k;
    if (found.count) scene->result.earliest = found.rows[first].time;
    if (found.count && is_earliest) found = (found_hits){found.rows + first, 1};

    bk_hits *hits = &scene->hits;
    hits->count = (uint32_t)found.count;
    hits->vertex_face_count = hits->capped_count = 0;
    for (size_t k = 0; k < found.count; k++) {
        hits->vertex_face_count += !bk_is_between_edges(found.rows + k);
        hits->capped_count += found.rows[k].is_capped;
    }
    bk_write(&scene->workspace, &hits->records, found.rows, found.count * sizeof(bk_hit));
    bk_count_hits(scene);
    bk_sort_hits(scene);
    bk_describe(scene);
    scene->result.has_all_pairs = !is_earliest;
}

static void detect(bk_scene *scene, const bk_screw *screws, const bk_rigid_options *options) {
    const bool is_earliest = options->flags & BK_RIGID_EARLIEST;
    bk_pieces pieces;
    bk_buffer rules = {0};
    found_hits found = {0};
    bk_open_pieces(&pieces, scene, screws, options->thickness);
    bk_store_rules_between_objects(scene, &pieces.workspace, &rules);
    bk_swap_storage(&scene->rules, &rules);
    for (uint32_t piece = 0; piece < pieces.count && bk_is_ok(scene->engine); piece++) {
        search_piece(&pieces, piece, options->flags);
        merge_hits(scene, &found);
        if (is_earliest && found.count) break;
    }
    bk_swap_storage(&scene->rules, &rules);
    fill_result(scene, found, is_earliest);
    bk_close_pieces(&pieces);
    bk_free(scene->engine->heap, found.rows);
}

bk_status bk_detect_rigid(bk_scene *scene, const bk_move *moves, size_t move_count,
                          const bk_rigid_options *options, bk_error *error) {
    if (!scene) return bk_refuse_null("scene", error);
    bk_begin_step(scene);
    bk_error *failure = &scene->engine->error;
    bk_rigid_options own;
    bk_read_options(options, &own, sizeof own, failure);
    bk_check_flags(own.flags, BK_RIGID_EARLIEST | BK_RIGID_SKIP_JOINTS, failure);
    bk_check_range(own.thickness, "thickness", BK_LARGEST_COORDINATE, failure);
    if (move_count != scene->object_count)
        bk_fail(failure, BK_ERROR_INPUT, "there are %zu moves, but the scene has %zu objects",
                move_count, scene->object_count);
    bk_screw *screws = bk_screws_of(scene->engine, moves, move_count);
    if (screws && scene->vertex_count) do
            detect(scene, screws, &own);
        while (bk_retry_step(scene));
    bk_free(scene->engine->heap, screws);
    return bk_end_step(scene, error);
}
