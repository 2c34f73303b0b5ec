/// The files that commands write, as far as several commands have them in common.
#ifndef BUCKRAM_CLI_OUTPUTS_H
#define BUCKRAM_CLI_OUTPUTS_H

#include "commands.h"

#define FRAME_PREFIX "frame_"

typedef struct frame_name {
    char text[40];
} frame_name;

frame_name name_of_frame(size_t frame);

/// Writes a mesh of this name into the folder of -o, which must exist.
bk_status write_into_folder(invocation *call, const char *name, bk_view positions,
                            bk_triangles triangles, const uint32_t *edges, size_t edge_count);

/// Checks, if the option is given, that its table can be written and would replace no other file
/// of this command line.
bk_status check_table_output(invocation *call, option_id id);

#endif
