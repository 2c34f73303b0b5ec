#define _GNU_SOURCE      // For O_TMPFILE.
#define _DARWIN_C_SOURCE // For flock.
#include "../files.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>

// ---- Looking -----------------------------------------------------------------------------------

static bk_file_status status_of(const struct stat *about) {
    bk_file_kind kind = BK_KIND_DEVICE;
    if (S_ISREG(about->st_mode)) kind = BK_KIND_FILE;
    if (S_ISDIR(about->st_mode)) kind = BK_KIND_FOLDER;
    if (S_ISFIFO(about->st_mode) || S_ISSOCK(about->st_mode)) kind = BK_KIND_PIPE;
    return (bk_file_status){kind, (uint64_t)about->st_size, (uint64_t)about->st_dev, about->st_ino};
}

bool bk_examine(const char *path, bk_file_status *about) {
    struct stat found;
    if (stat(path, &found) != 0) return false;
    *about = status_of(&found);
    return true;
}

bool bk_examine_open(int descriptor, bk_file_status *about) {
    struct stat found;
    if (fstat(descriptor, &found) != 0) return false;
    *about = status_of(&found);
    return true;
}

bool bk_exists(const char *path) {
    return access(path, F_OK) == 0;
}

bool bk_name_is_taken(const char *path) {
    struct stat about;
    return lstat(path, &about) == 0;
}

bool bk_may_read(const char *path) {
    return access(path, R_OK) == 0;
}

bool bk_may_write(const char *path) {
    return access(path, W_OK) == 0;
}

bool bk_may_add_to_folder(const char *path) {
    return access(path, W_OK | X_OK) == 0;
}

bool bk_may_write_bytes(uint64_t size) {
    struct rlimit limit;
    return getrlimit(RLIMIT_FSIZE, &limit) == 0 &&
           (limit.rlim_cur == RLIM_INFINITY || size <= limit.rlim_cur);
}

bk_listing *bk_listing_open(const char *folder) {
    return (bk_listing *)opendir(folder);
}

const char *bk_listing_next(bk_listing *listing) {
    errno = 0;
    const struct dirent *entry = readdir((DIR *)listing);
    return entry ? entry->d_name : NULL;
}

void bk_listing_close(bk_listing *listing) {
    closedir((DIR *)listing);
}

// ---- Open files --------------------------------------------------------------------------------

static mode_t rights_of(bk_open_mode mode) {
    return mode == BK_OPEN_PRIVATE ? 0600 : 0666;
}

int bk_open(const char *path, bk_open_mode mode) {
    static const int flags[] = {[BK_OPEN_READ] = O_RDONLY,
                                [BK_OPEN_READ_NOW] = O_RDONLY | O_NONBLOCK,
                                [BK_OPEN_STREAM] = O_WRONLY,
                                [BK_OPEN_UPDATE] = O_RDWR | O_CREAT,
                                [BK_OPEN_NEW] = O_WRONLY | O_CREAT | O_EXCL,
                                [BK_OPEN_PRIVATE] = O_WRONLY | O_CREAT | O_EXCL};
    return open(path, flags[mode] | O_CLOEXEC | O_NOCTTY, rights_of(mode));
}

int bk_duplicate(int descriptor) {
    return fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
}

/// macOS refuses 2 GiB at once.
static size_t at_once(size_t size) {
    return size < 1 << 30 ? size : 1 << 30;
}

ssize_t bk_read_at(int descriptor, void *bytes, size_t size, uint64_t offset) {
    return pread(descriptor, bytes, at_once(size), (off_t)offset);
}

ssize_t bk_write_at(int descriptor, const void *bytes, size_t size, uint64_t offset) {
    return pwrite(descriptor, bytes, at_once(size), (off_t)offset);
}

bool bk_set_file_size(int descriptor, uint64_t size) {
    return ftruncate(descriptor, (off_t)size) == 0;
}

bool bk_sync(int descriptor) {
    return fsync(descriptor) == 0 || errno == EINVAL || errno == ENOTSUP;
}

bool bk_lock_file(int descriptor) {
    return flock(descriptor, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
}

int bk_lock_folder(const char *path) {
    const int descriptor = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor < 0 || bk_lock_file(descriptor)) return descriptor;
    close(descriptor);
    errno = EWOULDBLOCK;
    return -1;
}

// ---- Making and replacing ----------------------------------------------------------------------

typedef struct descriptor_path {
    char text[32];
} descriptor_path;

static descriptor_path path_of(int descriptor) {
    descriptor_path path;
    snprintf(path.text, sizeof path.text, "/proc/self/fd/%d", descriptor);
    return path;
}

int bk_open_nameless(const char *folder, bk_open_mode mode) {
#ifdef O_TMPFILE
    const int descriptor = open(folder, O_WRONLY | O_TMPFILE | O_CLOEXEC, rights_of(mode));
    // Without /proc there is no way to name it later.
    if (descriptor < 0 || bk_exists(path_of(descriptor).text)) return descriptor;
    close(descriptor);
#endif
    (void)folder, (void)mode;
    errno = ENOTSUP;
    return -1;
}

bool bk_name_nameless(int descriptor, const char *path) {
    return linkat(AT_FDCWD, path_of(descriptor).text, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0;
}

void bk_inherit_rights(int descriptor, const char *earlier) {
    struct stat about;
    if (stat(earlier, &about) != 0) return;
    const bool has_group = fchown(descriptor, about.st_uid, about.st_gid) == 0 ||
                           fchown(descriptor, (uid_t)-1, about.st_gid) == 0;
    // Another group gets no more than everybody had.
    const mode_t group = has_group ? S_IRWXG : (about.st_mode & S_IRWXO) << 3;
    fchmod(descriptor, about.st_mode & (S_IRWXU | group | S_IRWXO));
}

bool bk_replace(const char *from, const char *to) {
    return rename(from, to) == 0;
}

bool bk_remove(const char *path) {
    return unlink(path) == 0;
}

bool bk_make_folder(const char *path, bool is_private) {
    return mkdir(path, is_private ? 0700 : 0777) == 0;
}
