#include "run_folder.h"

#include "host/io/sequence.h"
#include "outputs.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define CHECKPOINT_NAME "buckram-checkpoint"

static bk_status disk_failure(const run_folder *folder, const char *action) {
    return BK_FAIL(&folder->call->error, BK_ERROR_DISK, folder->path, "cannot %s: %s", action,
                   bk_errno_text_of(errno).text);
}

enum { REMOVE_ABANDONED = 1, REMOVE_FRAMES = 2 };

/// Finds the greatest frame in the folder, or -1, and removes what the REMOVE_ bits say.
static bk_status scan(const run_folder *folder, unsigned removals, long *greatest) {
    bk_listing *listing = bk_listing_open(folder->path);
    if (!listing) return disk_failure(folder, "list");
    bk_status status = BK_OK;
    *greatest = -1;
    for (const char *name; status == BK_OK && (name = bk_listing_next(listing));) {
        const long frame = number_in_name(name, FRAME_PREFIX, ".ply");
        const bool removes = frame >= 0 ? removals & REMOVE_FRAMES
                                        : removals & REMOVE_ABANDONED && is_abandoned(name);
        if (!removes && frame > *greatest) *greatest = frame;
        if (removes && !remove_from(folder->path, name))
            status = disk_failure(folder, "remove its earlier frames");
    }
    bk_listing_close(listing);
    return status;
}

static bk_status lock(run_folder *folder) {
    BK_TRY(bk_output_directory_create(folder->path, &folder->call->error));
    folder->descriptor = bk_lock_folder(folder->path);
    if (folder->descriptor >= 0) return BK_OK;
    if (errno != EWOULDBLOCK) return disk_failure(folder, "open");
    return BK_BAD_INPUT(&folder->call->error, folder->path,
                        "another simulation is writing to this folder");
}

// The record goes last, so that a run that is killed here leaves no old frame under a new record.
static bk_status start_afresh(run_folder *folder) {
    long greatest = -1;
    if (!bk_remove(folder->checkpoint) && errno != ENOENT)
        return disk_failure(folder, "remove its checkpoint");
    BK_TRY(scan(folder, REMOVE_ABANDONED | REMOVE_FRAMES, &greatest));
    return run_record_write(folder->record, folder->sim, &folder->call->error);
}

static bk_status read_back(const run_folder *folder, size_t frame, bool *is_whole) {
    char *path = bk_path_join(folder->path, name_of_frame(frame).text);
    bk_mesh *mesh = NULL;
    const bk_status status = path ? bk_mesh_read(path, &mesh, NULL) : BK_ERROR_MEMORY;
    *is_whole =
        status == BK_OK && bk_mesh_positions(mesh).count == bk_sim_positions(folder->sim).count;
    bk_mesh_destroy(mesh);
    free(path);
    return status == BK_ERROR_MEMORY ? BK_NO_MEMORY(&folder->call->error, folder->path) : BK_OK;
}

/// The first of the frames up to `last` that is missing or, as after a power cut, damaged. Only one
/// whose size differs from the one before is read: another release may write another header.
static bk_status find_bad_frame(const run_folder *folder, size_t last, size_t *bad) {
    uint64_t size = UINT64_MAX;
    for (*bad = 0; *bad <= last; ++*bad) {
        char *path = bk_path_join(folder->path, name_of_frame(*bad).text);
        if (!path) return BK_NO_MEMORY(&folder->call->error, folder->path);
        bk_file_status about;
        const bool is_there = bk_examine(path, &about);
        free(path);
        if (!is_there) break;
        bool is_whole = about.size == size;
        if (!is_whole) BK_TRY(read_back(folder, *bad, &is_whole));
        if (!is_whole) break;
        size = about.size;
    }
    return BK_OK;
}

static bk_status restore(const run_folder *folder) {
    bk_error cause = {0}, *error = &folder->call->error;
    bk_text file;
    BK_TRY(bk_text_load_bytes(folder->checkpoint, SIZE_MAX, &file, error));
    const bk_status status =
        bk_sim_restore(folder->sim, file.rest.begin, bk_span_length(file.rest), &cause);
    bk_text_free(&file);
    if (status == BK_OK) return BK_OK;
    return BK_FAIL(error, status, folder->checkpoint, "%s%s", cause.message,
                   status == BK_ERROR_INPUT ? "; --overwrite starts again" : "");
}

/// Goes on from the checkpoint if the frames up to it are whole. Otherwise they are computed again.
static bk_status continue_run(run_folder *folder, size_t last_frame) {
    invocation *call = folder->call;
    const void *start = NULL;
    size_t start_size = 0;
    BK_TRY(bk_sim_save(folder->sim, &start, &start_size, &call->error));
    BK_TRY(restore(folder));
    const size_t saved = bk_sim_count(folder->sim, BK_SIM_COUNT_FRAME);
    size_t bad = 0;
    BK_TRY(find_bad_frame(folder, saved, &bad));
    folder->saved_frame = saved;
    if (bad > saved && (saved < last_frame || call->args.given[OPTION_RESUME])) return BK_OK;
    if (bad <= saved) {
        char message[120];
        snprintf(message, sizeof message, "%s is missing or damaged, so the run starts again",
                 name_of_frame(bad).text);
        warnings_keep(&call->warned, BK_LOG_WARNING, message);
    }
    return bk_sim_restore(folder->sim, start, start_size, &call->error);
}

static bk_status take_over(run_folder *folder, size_t last_frame) {
    static const char *const origins[] = {
        [RECORD_ABSENT] = "unknown origin",
        [RECORD_OTHER_SCENE] = "another scene, or of this one before it was changed",
        [RECORD_OTHER_VERSION] = "another version of Buckram, which --resume continues"};
    invocation *call = folder->call;
    long greatest = -1;
    BK_TRY(scan(folder, 0, &greatest));
    if (greatest < 0 || call->args.given[OPTION_OVERWRITE]) return start_afresh(folder);
    record_owner owner = RECORD_ABSENT;
    BK_TRY(run_record_compare(folder->record, folder->sim, &owner, &call->error));
    if (owner != RECORD_SAME && !(owner == RECORD_OTHER_VERSION && call->args.given[OPTION_RESUME]))
        return BK_BAD_INPUT(&call->error, folder->path,
                            "it holds frames of %s; --overwrite replaces them", origins[owner]);
    if (bk_exists(folder->checkpoint)) BK_TRY(continue_run(folder, last_frame));
    if ((size_t)greatest > last_frame) {
        char message[120];
        snprintf(message, sizeof message,
                 "later frames of this scene, up to %s, stay in the folder",
                 name_of_frame((size_t)greatest).text);
        warnings_keep(&call->warned, BK_LOG_WARNING, message);
    }
    return scan(folder, REMOVE_ABANDONED, &greatest);
}

// Every frame is claimed, whatever the last: starting afresh deletes them all.
static bk_status claim_files(const run_folder *folder, size_t last_frame) {
    invocation *call = folder->call;
    BK_TRY(claim_output(call, folder->record, OPTION_OUTPUT));
    BK_TRY(claim_output(call, folder->checkpoint, OPTION_OUTPUT));
    if (folder->export) {
        BK_TRY(claim_output(call, folder->export, OPTION_OUTPUT));
        BK_TRY(claim_sequence_frames(call, folder->export, last_frame + 1));
    }
    if (call->args.object_extension) BK_TRY(run_objects_claim(folder));
    BK_TRY(claim_meshes_in(call, OPTION_OUTPUT, FRAME_PREFIX, 0, SIZE_MAX));
    return check_claims(call);
}

bk_status run_folder_open(invocation *call, bk_sim *sim, size_t last_frame, run_folder *folder) {
    const char *path = call->args.given[OPTION_OUTPUT], *export = call->args.export_name;
    *folder = (run_folder){.call = call,
                           .sim = sim,
                           .path = path,
                           .record = output_path(call, RECORD_NAME),
                           .checkpoint = output_path(call, CHECKPOINT_NAME),
                           .export = export ? output_path(call, export) : NULL,
                           .descriptor = -1};
    if (call->memory.has_failed) return BK_NO_MEMORY(&call->error, NULL);
    BK_TRY(claim_files(folder, last_frame));
    BK_TRY(lock(folder));
    BK_TRY(take_over(folder, last_frame));
    BK_TRY(run_record_read_pinch(folder->record, &folder->pinched_frame, &call->error));
    return bk_sim_count(sim, BK_SIM_COUNT_FRAME) ? run_folder_note_pinch(folder)
                                                 : run_folder_write_frame(folder);
}

bk_status run_folder_write_frame(const run_folder *folder) {
    const bk_sim *sim = folder->sim;
    size_t edge_count = 0;
    const uint32_t *edges = bk_sim_edges(sim, &edge_count);
    return write_into_folder(folder->call,
                             name_of_frame(bk_sim_count(sim, BK_SIM_COUNT_FRAME)).text,
                             bk_sim_positions(sim), bk_sim_triangles(sim), edges, edge_count);
}

bk_status run_folder_note_pinch(run_folder *folder) {
    const size_t frame = bk_sim_count(folder->sim, BK_SIM_COUNT_FRAME);
    if (!bk_sim_count(folder->sim, BK_SIM_COUNT_PINCHED) || frame >= folder->pinched_frame)
        return BK_OK;
    folder->pinched_frame = frame;
    return run_record_add_pinch(folder->record, frame, &folder->call->error);
}

bk_status run_folder_save(run_folder *folder) {
    const size_t frame = bk_sim_count(folder->sim, BK_SIM_COUNT_FRAME);
    if (frame <= folder->saved_frame) return BK_OK;
    bk_error *error = &folder->call->error;
    const void *bytes = NULL;
    size_t size = 0;
    BK_TRY(bk_sim_save(folder->sim, &bytes, &size, error));
    bk_output_file *file = NULL;
    BK_TRY(bk_output_file_open(folder->checkpoint, &file, error));
    bk_output_file_write(file, bytes, size);
    BK_TRY(bk_output_file_close(file, BK_OK, error));
    folder->saved_frame = frame;
    return BK_OK;
}

bk_status run_folder_export(const run_folder *folder, size_t last_frame) {
    invocation *call = folder->call;
    if (call->args.object_extension) return run_objects_write(folder, last_frame);
    const char **paths = bk_arena_take(&call->memory, last_frame + 1, sizeof *paths);
    for (size_t frame = 0; !call->memory.has_failed && frame <= last_frame; frame++)
        paths[frame] = output_path(call, name_of_frame(frame).text);
    if (call->memory.has_failed) return BK_NO_MEMORY(&call->error, folder->path);
    bk_mesh_size size;
    const bk_conversion from = {.frames = {paths, last_frame + 1, NULL},
                                .frame_rate = run_folder_rate(folder)};
    return bk_frames_convert(&from, folder->export, &size, &call->error);
}

void run_folder_close(run_folder *folder) {
    if (folder->descriptor >= 0) close(folder->descriptor);
}
