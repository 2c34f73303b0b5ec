/// The folder of `resolve --path`: a mesh for T0, and one for the end of each leg.
#ifndef BK_CLI_LEG_FILES_H
#define BK_CLI_LEG_FILES_H

#include "job.h"

/// Starts zeroed, and stays so without --path. The invocation owns its memory.
typedef struct leg_files {
    bk_output_file **staged;
    size_t count;
} leg_files;

/// Claims every leg's name in the folder, and checks that those that exist can be replaced.
bk_status leg_files_check(invocation *call);

/// Writes the path of the job's last resolution, but replaces nothing yet. Close the files even if
/// this fails.
bk_status leg_files_stage(const job *work, leg_files *legs);

/// As close_files. If they appear, the further legs of an earlier path go.
bk_status leg_files_close(invocation *call, const leg_files *legs, bk_status status);

#endif
