/// The frames in a folder.
#ifndef BK_IO_FOLDER_H
#define BK_IO_FOLDER_H

#include "host/base/heap.h"
#include "path.h"
#include "step.h"

/// Orders two names as strcmp does, but runs of digits as numbers. After `.` or `_`, a minus is the
/// number's sign.
int bk_compare_frame_names(const char *a, const char *b);

/// Lists the folder's mesh files, of which there must be one, in that order. `memory` owns the
/// list.
bk_status bk_folder_frames(const char *folder, bk_arena *memory, bk_frame_files *frames,
                           bk_error *error);

/// A shell expands f_*.ply to f_1, f_10, f_2, which nobody means. So if three or more paths differ
/// only in one number, and are in the order of its digits but not of its value, this sorts them by
/// value and returns true. Any other order is taken to be meant.
bool bk_fix_frame_order(const char **paths, size_t count);

#endif
