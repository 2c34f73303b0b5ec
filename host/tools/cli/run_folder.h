/// The folder of a simulation: its frames, a record of the scene that made them, and a checkpoint.
#ifndef BK_CLI_RUN_FOLDER_H
#define BK_CLI_RUN_FOLDER_H

#include "commands.h"

typedef struct run_folder {
    invocation *call;
    bk_sim *sim;
    const char *path;
    const char *record, *checkpoint; ///< Their paths.
    const char *export;              ///< That of --export, or NULL.
    int descriptor;                  ///< Holds the lock; -1 if there is none.
    size_t saved_frame;              ///< The frame of the checkpoint on disk.
    size_t pinched_frame;            ///< The first with pinched vertices, or SIZE_MAX.
} run_folder;

/// Frames a second.
static inline double run_folder_rate(const run_folder *folder) {
    return 1 / bk_sim_seconds(folder->sim, BK_SIM_SECONDS_FRAME);
}

/// Locks the folder and takes the simulation to the frame from which a run to `last_frame` goes
/// on, which is then on disk. It refuses to mix scenes. Close the folder even if this fails.
bk_status run_folder_open(invocation *call, bk_sim *sim, size_t last_frame, run_folder *folder);

/// Writes the simulation's present frame.
bk_status run_folder_write_frame(const run_folder *folder);

/// Records the present frame if it is the first with pinched vertices, so that a resumed run ends
/// with the exit code of a whole one.
bk_status run_folder_note_pinch(run_folder *folder);

/// Writes a checkpoint, unless a later one is there.
bk_status run_folder_save(run_folder *folder);

/// Writes the frames up to `last_frame` in the forms that --export asks for.
bk_status run_folder_export(const run_folder *folder, size_t last_frame);

void run_folder_close(run_folder *folder);

// run_objects.c: the files of each object by itself, which --export asks for.

bk_status run_objects_claim(const run_folder *folder);

bk_status run_objects_write(const run_folder *folder, size_t last_frame);

// run_record.c: buckram-run.json says which scene made the frames, and lists each object's
// vertices.

#define RECORD_NAME "buckram-run.json"

typedef enum record_owner {
    RECORD_ABSENT, ///< Or unreadable.
    RECORD_OTHER_SCENE,
    RECORD_OTHER_VERSION,
    RECORD_SAME,
} record_owner;

/// Fails for a record of a later format.
bk_status run_record_compare(const char *path, const bk_sim *sim, record_owner *owner,
                             bk_error *error);

bk_status run_record_write(const char *path, const bk_sim *sim, bk_error *error);

/// The first pinched frame, or SIZE_MAX if the record names none.
bk_status run_record_read_pinch(const char *path, size_t *frame, bk_error *error);

bk_status run_record_add_pinch(const char *path, size_t frame, bk_error *error);

/// The frames a second of the run in `folder`. Without a record there, `rate` is left alone.
bk_status run_record_read_rate(const char *folder, bk_arena *memory, double *rate, bk_error *error);

/// The obstacles and pins of the run in `folder`, in `memory`. Without a record there, `roles` is
/// left alone.
bk_status run_record_read_roles(const char *folder, bk_arena *memory, bk_mesh_roles *roles,
                                bk_error *error);

#endif
