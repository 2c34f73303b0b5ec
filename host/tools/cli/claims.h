/// Keeps a command from replacing or deleting its own inputs, and from writing one file twice.
///
/// Every path that a command reads or writes is claimed here before any work is done. Claims are
/// compared by the file that they lead to, so no spelling or link hides a clash.
#ifndef BK_CLI_CLAIMS_H
#define BK_CLI_CLAIMS_H

#include "commands.h"

/// Claims and checks all that the command line names. It runs before each command.
bk_status claim_arguments(invocation *call, const command *chosen);

// A command that finds more paths, as in a scene file, claims them and then calls check_claims.

/// A file, or a folder of frames. The path is copied, here and below.
bk_status claim_input(invocation *call, const char *path);

/// `option` is the one that asks for the output. The file need not exist.
bk_status claim_output(invocation *call, const char *path, option_id option);

/// The same for a file in the folder that the option names.
bk_status claim_output_in(invocation *call, option_id option, const char *name);

// These three come after the command's other outputs.

/// Claims PREFIX0000.ply and so on, from `first` up to `end`, in the folder that the option names.
bk_status claim_meshes_in(invocation *call, option_id option, const char *prefix, size_t first,
                          size_t end);

/// The same for all numbers, with another extension.
bk_status claim_files_in(invocation *call, option_id option, const char *prefix,
                         const char *extension);

/// If `path` is a .pvd, claims the files of its frames.
bk_status claim_sequence_frames(invocation *call, const char *path, size_t count);

/// Fails, naming both paths, if an output is an input or another output.
bk_status check_claims(invocation *call);

void claims_free(bk_array *claims);

/// Whether both paths exist, and lead to one file.
bool is_same_file(const char *path, const char *other);

#endif
