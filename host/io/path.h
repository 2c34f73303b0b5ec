/// How to name one folder from another. Folders here are absolute, free of links, and end in '/'.
#ifndef BUCKRAM_IO_PATH_H
#define BUCKRAM_IO_PATH_H

#include <buckram/buckram.h>

/// The folder that `path` is named in, which the caller frees. NULL where there is none to speak
/// of, as for a pipe.
bk_status bk_path_real_folder(const char *path, char **folder, bk_error *error);

/// What to put before a name in `to` to find it from `from`, such as "../a/". The caller frees it.
/// NULL if memory runs out.
char *bk_path_between(const char *from, const char *to);

#endif
