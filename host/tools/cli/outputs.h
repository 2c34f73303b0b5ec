/// The files that commands write, as far as several commands have them in common.
#ifndef BK_CLI_OUTPUTS_H
#define BK_CLI_OUTPUTS_H

#include "claims.h"
#include "host/io/output_file.h"

#define FRAME_PREFIX "frame_"

typedef struct frame_name {
    char text[40];
} frame_name;

frame_name name_of_frame(size_t frame);

/// The number in a name such as STEM0012.ply, as Buckram numbers its files, or -1.
long number_in_name(const char *name, const char *stem, const char *extension);

/// Whether a process that has died left a file of this name half written.
bool is_abandoned(const char *name);

/// A file that is not there is no failure. False leaves an errno value.
bool remove_from(const char *folder, const char *name);

/// Deletes such files from the folder that `path` is named in, as far as it can.
void remove_abandoned_beside(const char *path);

/// A file in the folder of -o. The invocation owns the path; NULL if memory runs out.
const char *output_path(invocation *call, const char *name);

/// Writes a mesh of this name into the folder of -o, which must exist.
bk_status write_into_folder(invocation *call, const char *name, bk_view positions,
                            bk_triangles triangles, const uint32_t *edges, size_t edge_count);

/// Whether a point cache at `path` is to get its mesh beside it. In the folder of the input's
/// frames, the mesh would be taken for one of them from then on.
bk_status cache_wants_mesh(invocation *call, const char *path, bool *wants);

/// Finishes open files, of which any may be NULL, unless `status` is a failure. What is written
/// after that fails before any of them replaces its target.
bk_status finish_files(bk_output_file *const *files, size_t count, bk_status status,
                       bk_error *error);

/// As bk_output_file_close, for files that appear together or not at all.
bk_status close_files(bk_output_file *const *files, size_t count, bk_status status,
                      bk_error *error);

/// Checks, if the option is given, that its table can be written.
bk_status check_table_output(invocation *call, option_id id);

#endif
