/// Names of files and folders.
#ifndef BK_IO_PATH_H
#define BK_IO_PATH_H

#include "host/base/error.h"
#include "host/system/files.h"

/// The descriptor that a name such as /dev/stdout or /dev/fd/3 stands for, or -1.
int bk_path_descriptor(const char *path);

/// Whether `path` is a pipe, a device or the name of a descriptor.
bool bk_path_is_stream(const char *path);

bool bk_path_is_folder(const char *path);

/// What follows the last separator, or the root.
const char *bk_path_name(const char *path);

/// As dirname, but a bare name leaves "".
void bk_path_cut_name(char *path);

// The caller frees what the rest return, which is NULL if memory runs out.

/// "directory/name".
char *bk_path_join(const char *directory, const char *name);

/// `name` in the folder that `file` is named in, unless it is absolute.
char *bk_path_beside(const char *file, const char *name);

/// What bk_path_join takes to name a file beside `path`.
char *bk_path_folder(const char *path);

/// What to put before a name in the real folder `to` to find it from `from`, such as "../a/".
/// On another drive that is `to` itself.
char *bk_path_between(const char *from, const char *to);

/// The folder that `path` is named in: absolute, free of links, and ending in '/'. NULL where there
/// is none to speak of, as for a pipe.
bk_status bk_path_real_folder(const char *path, char **folder, bk_error *error);

/// Reports "cannot ACTION" for an input. Only a lack of memory is not the input's fault.
#define BK_CANNOT(error, path, action, number) \
    ((number) == ENOMEM \
         ? BK_NO_MEMORY(error, path) \
         : BK_BAD_INPUT(error, path, "cannot " action ": %s", bk_errno_text_of(number).text))

#endif
