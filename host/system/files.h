// Files and folders. Paths are UTF-8 on Windows, and any bytes elsewhere. A descriptor is the C
// library's: read, write, lseek and close take it, and it passes every byte unchanged.
//
// A failure gives -1, false or NULL, and leaves an errno value.
#ifndef BK_SYSTEM_FILES_H
#define BK_SYSTEM_FILES_H

#include <errno.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <unistd.h>

// ---- Names -------------------------------------------------------------------------------------

/// In bytes, with the NUL.
enum { BK_PATH_SIZE = 4096 };

/// Every system takes '/'.
bool bk_is_separator(char character);

/// The length of the "/", "C:", "C:\" or "\\server\share\" that `path` begins with. It is 0 for a
/// path that can be put after a folder's.
size_t bk_root_length(const char *path);

/// As strcmp, but equal for names that differ in case if the system's usual volumes ignore it.
int bk_compare_names(const char *a, const char *b);

/// Whether a file of this name, with any extension, would be a device, as "aux" is on Windows.
bool bk_is_device_name(const char *name);

/// As realpath, for a path whose last parts need not exist yet. All separators become '/', and a
/// root ends with one. The caller frees it.
char *bk_path_resolve(const char *path);

/// The file that a symbolic link leads to, which need not exist. The caller frees it.
char *bk_path_follow_links(const char *path);

// ---- Looking -----------------------------------------------------------------------------------

typedef enum bk_file_kind {
    BK_KIND_FILE,
    BK_KIND_FOLDER,
    BK_KIND_PIPE,
    BK_KIND_DEVICE
} bk_file_kind;

typedef struct bk_file_status {
    bk_file_kind kind;
    uint64_t size;
    uint64_t volume, number; ///< Together they tell one file from all others.
} bk_file_status;

/// Follows links. A failure leaves `*about` as it is.
bool bk_examine(const char *path, bk_file_status *about);
bool bk_examine_open(int descriptor, bk_file_status *about);

bool bk_exists(const char *path);

/// True also for a link that leads nowhere.
bool bk_name_is_taken(const char *path);

bool bk_may_read(const char *path);
bool bk_may_write(const char *path);
bool bk_may_add_to_folder(const char *path);

/// Whether a file of this size stays within the process's limit, which a signal enforces.
bool bk_may_write_bytes(uint64_t size);

typedef struct bk_listing bk_listing;

bk_listing *bk_listing_open(const char *folder);

/// A name, valid until the next call. After the last it is NULL, and errno is 0.
const char *bk_listing_next(bk_listing *listing);

void bk_listing_close(bk_listing *listing);

// ---- Open files --------------------------------------------------------------------------------

typedef enum bk_open_mode {
    BK_OPEN_READ,
    BK_OPEN_READ_NOW, ///< Does not wait for a pipe's writer.
    BK_OPEN_STREAM,   ///< To write to a pipe or a device.
    BK_OPEN_UPDATE,   ///< To read and write. It is created if it is missing.
    BK_OPEN_NEW,      ///< To write. It must not exist.
    BK_OPEN_PRIVATE,  ///< The same, for a file that others are not to read yet.
} bk_open_mode;

/// No child process inherits the descriptors that these return.
int bk_open(const char *path, bk_open_mode mode);
int bk_duplicate(int descriptor);

/// As pread and pwrite, but the descriptor's position may change.
ssize_t bk_read_at(int descriptor, void *bytes, size_t size, uint64_t offset);
ssize_t bk_write_at(int descriptor, const void *bytes, size_t size, uint64_t offset);

bool bk_set_file_size(int descriptor, uint64_t size);

/// Waits for the disk, on a file system that can.
bool bk_sync(int descriptor);

// A lock lasts until its descriptor is closed, or its process dies. One that another holds fails
// with EWOULDBLOCK. A file system without locks is no failure.

bool bk_lock_file(int descriptor);

/// Returns the descriptor that holds the lock.
int bk_lock_folder(const char *path);

// ---- Making and replacing ----------------------------------------------------------------------

/// Creates a file without a name, which leaves nothing behind when the process is killed. Not every
/// system has such files. `mode` is BK_OPEN_NEW or BK_OPEN_PRIVATE.
int bk_open_nameless(const char *folder, bk_open_mode mode);

bool bk_name_nameless(int descriptor, const char *path);

/// Gives a BK_OPEN_PRIVATE file the rights of the one that it will replace, as far as this user
/// may.
void bk_inherit_rights(int descriptor, const char *earlier);

/// Renames, and takes the place of a file that is there.
bool bk_replace(const char *from, const char *to);

bool bk_remove(const char *path);

/// A folder that exists already fails with EEXIST.
bool bk_make_folder(const char *path, bool is_private);

/// Makes the missing folders before each separator of `path`, which is changed only meanwhile.
static inline bool bk_make_parents(char *path, bool is_private) {
    for (char *at = path + bk_root_length(path); *at; at++) {
        const char separator = *at;
        if (!bk_is_separator(separator)) continue;
        *at = '\0';
        const bool is_there = bk_make_folder(path, is_private) || errno == EEXIST;
        *at = separator;
        if (!is_there) return false;
    }
    return true;
}

#endif
