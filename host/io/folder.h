/// The frames in a folder.
#ifndef BUCKRAM_IO_FOLDER_H
#define BUCKRAM_IO_FOLDER_H

#include "array.h"

#include <buckram/buckram.h>

bool bk_path_is_folder(const char *path);

/// Appends the paths of the folder's mesh files, of which there must be one, to an array of
/// `char *`. Digits in names sort as numbers. The caller frees each path, also on failure.
bk_status bk_folder_frames(const char *folder, bk_io_array *paths, bk_error *error);

#endif
