/// The frames in a folder.
#ifndef BK_IO_FOLDER_H
#define BK_IO_FOLDER_H

#include "host/base/array.h"
#include "path.h"

/// Orders two names as strcmp does, but runs of digits as numbers. After `.` or `_`, a minus is the
/// number's sign.
int bk_compare_frame_names(const char *a, const char *b);

/// Appends the paths of the folder's mesh files, of which there must be one, to an array of
/// `char *`, in that order. The caller frees each path, also on failure.
bk_status bk_folder_frames(const char *folder, bk_array *paths, bk_error *error);

#endif
