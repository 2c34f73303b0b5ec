/// Where a repaired animation goes: into a folder, under the input's names, or into one cache.
#ifndef BK_CLI_ANIMATION_OUTPUT_H
#define BK_CLI_ANIMATION_OUTPUT_H

#include "commands.h"
#include "host/io/sequence.h"

typedef struct animation_output {
    invocation *call;
    bool is_cache;       ///< One file, of floats.
    bool adds_mesh;      ///< As bk_sequence_add_mesh.
    const char **paths;  ///< In a folder: each frame's.
    const char *journal; ///< The path for the run's progress.
    bk_sequence *cache;
} animation_output;

/// Checks and claims all paths, and touches none. The invocation owns them.
bk_status animation_output_plan(invocation *call, animation_output *output);

/// Makes the folder, if the output is one.
bk_status animation_output_make_folder(const animation_output *output);

/// Clears away what a killed run left half written, and begins the cache.
bk_status animation_output_open(animation_output *output);

/// A frame that `may_exist` from an earlier run is left alone if its file has these positions.
bk_status animation_output_add(const animation_output *output, size_t frame,
                               const bk_mesh_parts *parts, bool may_exist);

/// As bk_output_file_close.
bk_status animation_output_close(animation_output *output, bk_status status);

#endif
