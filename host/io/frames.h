/// The frames of one mesh, which lie in a file each or in one point cache (.pc2).
#ifndef BK_IO_FRAMES_H
#define BK_IO_FRAMES_H

#include "host/base/heap.h"
#include "mesh.h"

/// A path for each frame, or, for an obstacle that stands still, one for all. A point cache is the
/// path of each of its frames.
typedef struct bk_frame_files {
    const char *const *paths;
    size_t count;
    /// Gives the frames their faces, texture coordinates and materials. Only a cache needs one.
    const char *mesh;
} bk_frame_files;

/// Reads a frame as bk_mesh_load does. `first` is NULL, or a frame that this has read before.
bk_status bk_frames_load(bk_frame_files frames, size_t index, const bk_mesh *first, bk_file_log log,
                         bk_mesh **mesh, bk_error *error);

// point_cache.c

bool bk_is_point_cache(const char *path);

/// Lists the frames of a cache, and refuses one that is not as long as its header says. If `mesh`
/// is NULL, it is NAME.obj or NAME.ply beside NAME.pc2. Both paths must outlive the list, which
/// `memory` owns. bk_frames_load refuses a mesh of another size.
bk_status bk_cache_frames(const char *path, const char *mesh, bk_arena *memory,
                          bk_frame_files *frames, bk_error *error);

/// When a cache's samples play. Buckram takes each for a frame, and only passes this on.
typedef struct bk_cache_timing {
    double first_frame, frames_a_sample;
} bk_cache_timing;

/// Leaves `timing` as it is if the header's numbers make no sense.
bk_status bk_cache_read_timing(const char *path, bk_cache_timing *timing, bk_error *error);

/// Replaces the positions of `mesh`, which came from `frames.mesh`, by a frame's floats.
bk_status bk_cache_load(bk_frame_files frames, size_t index, bk_mesh *mesh, bk_error *error);

/// The path with another extension of three letters. The caller frees it; NULL if memory runs out.
char *bk_cache_companion(const char *path, const char extension[static 4]);

#endif
