// The part of files.h that opens, makes and replaces.
#include "win32.h"

#include <aclapi.h>
#include <fcntl.h>
#include <io.h>
#include <stdio.h>

/// Stands in for a lock on its folder, which Windows does not have.
#define LOCK_NAME ".buckram-lock"

static bool is_folder(const bk_wide_path *path) {
    const DWORD attributes = GetFileAttributesW(path->text);
    return attributes != INVALID_FILE_ATTRIBUTES && attributes & FILE_ATTRIBUTE_DIRECTORY;
}

/// Takes over the result of a call that opens a handle.
static int descriptor_of(HANDLE handle) {
    if (handle == INVALID_HANDLE_VALUE) {
        bk_fail_as_windows();
        return -1;
    }
    const int descriptor = _open_osfhandle((intptr_t)handle, _O_BINARY | _O_NOINHERIT);
    if (descriptor < 0) CloseHandle(handle);
    return descriptor;
}

int bk_open(const char *path, bk_open_mode mode) {
    static const struct {
        DWORD access, creation;
    } ways[] = {[BK_OPEN_READ] = {GENERIC_READ, OPEN_EXISTING},
                [BK_OPEN_READ_NOW] = {GENERIC_READ, OPEN_EXISTING},
                [BK_OPEN_STREAM] = {GENERIC_WRITE, OPEN_EXISTING},
                [BK_OPEN_UPDATE] = {GENERIC_READ | GENERIC_WRITE, OPEN_ALWAYS},
                [BK_OPEN_NEW] = {GENERIC_WRITE, CREATE_NEW},
                [BK_OPEN_PRIVATE] = {GENERIC_WRITE, CREATE_NEW}};
    bk_wide_path wide;
    if (!bk_widen_path(path, &wide)) return -1;
    const int descriptor = descriptor_of(CreateFileW(wide.text, ways[mode].access, BK_SHARE_ALL,
                                                     NULL, ways[mode].creation, 0, NULL));
    if (descriptor < 0 && errno == EACCES && is_folder(&wide)) errno = EISDIR;
    return descriptor;
}

int bk_duplicate(int descriptor) {
    HANDLE self = GetCurrentProcess(), original = bk_handle_of(descriptor), copy = NULL;
    if (original == INVALID_HANDLE_VALUE) return -1;
    const bool is_made =
        DuplicateHandle(self, original, self, &copy, 0, FALSE, DUPLICATE_SAME_ACCESS);
    return descriptor_of(is_made ? copy : INVALID_HANDLE_VALUE);
}

static unsigned at_once(size_t size) {
    return size < 1 << 30 ? (unsigned)size : 1 << 30;
}

ssize_t bk_read_at(int descriptor, void *bytes, size_t size, uint64_t offset) {
    if (_lseeki64(descriptor, (int64_t)offset, SEEK_SET) < 0) return -1;
    return read(descriptor, bytes, at_once(size));
}

ssize_t bk_write_at(int descriptor, const void *bytes, size_t size, uint64_t offset) {
    if (_lseeki64(descriptor, (int64_t)offset, SEEK_SET) < 0) return -1;
    return write(descriptor, bytes, at_once(size));
}

bool bk_set_file_size(int descriptor, uint64_t size) {
    return _lseeki64(descriptor, (int64_t)size, SEEK_SET) >= 0 &&
           (SetEndOfFile(bk_handle_of(descriptor)) || bk_fail_as_windows());
}

bool bk_sync(int descriptor) {
    return FlushFileBuffers(bk_handle_of(descriptor)) || GetLastError() == ERROR_NOT_SUPPORTED ||
           GetLastError() == ERROR_INVALID_FUNCTION || bk_fail_as_windows();
}

// A lock here also bars others from reading its bytes, so it lies far past the file's end.
bool bk_lock_file(int descriptor) {
    OVERLAPPED place = {.OffsetHigh = 1 << 30};
    const DWORD how = LOCKFILE_EXCLUSIVE_LOCK | LOCKFILE_FAIL_IMMEDIATELY;
    errno = EWOULDBLOCK;
    return LockFileEx(bk_handle_of(descriptor), how, 0, 1, 0, &place) ||
           GetLastError() != ERROR_LOCK_VIOLATION;
}

int bk_lock_folder(const char *path) {
    char name[BK_PATH_SIZE + sizeof "/" LOCK_NAME];
    snprintf(name, sizeof name, "%s/" LOCK_NAME, path);
    bk_wide_path wide;
    if (!bk_widen_path(name, &wide)) return -1;
    const int descriptor =
        descriptor_of(CreateFileW(wide.text, GENERIC_WRITE, 0, NULL, OPEN_ALWAYS,
                                  FILE_ATTRIBUTE_HIDDEN | FILE_FLAG_DELETE_ON_CLOSE, NULL));
    if (descriptor < 0 && errno == EBUSY) errno = EWOULDBLOCK;
    return descriptor;
}

int bk_open_nameless(const char *folder, bk_open_mode mode) {
    (void)folder, (void)mode;
    errno = ENOTSUP;
    return -1;
}

bool bk_name_nameless(int descriptor, const char *path) {
    (void)descriptor, (void)path;
    errno = ENOTSUP;
    return false;
}

void bk_inherit_rights(int descriptor, const char *earlier) {
    bk_wide_path wide;
    PSECURITY_DESCRIPTOR rights = NULL;
    if (!bk_widen_path(earlier, &wide) ||
        GetNamedSecurityInfoW(wide.text, SE_FILE_OBJECT, DACL_SECURITY_INFORMATION, NULL, NULL,
                              NULL, NULL, &rights) != ERROR_SUCCESS)
        return;
    HANDLE handle = ReOpenFile(bk_handle_of(descriptor), WRITE_DAC, BK_SHARE_ALL, 0);
    if (handle != INVALID_HANDLE_VALUE) {
        SetKernelObjectSecurity(handle, DACL_SECURITY_INFORMATION, rights);
        CloseHandle(handle);
    }
    LocalFree(rights);
}

/// Virus scanners and indexers hold a new file for a moment. This waits for them, a second in all.
static bool is_worth_retrying(DWORD *milliseconds) {
    const DWORD cause = GetLastError();
    if ((cause != ERROR_SHARING_VIOLATION && cause != ERROR_ACCESS_DENIED) || *milliseconds > 512)
        return false;
    Sleep(*milliseconds);
    *milliseconds *= 2;
    return true;
}

// Not ReplaceFile, which leaves a moment without a file of that name.
bool bk_replace(const char *from, const char *to) {
    bk_wide_path source, target;
    if (!bk_widen_path(from, &source) || !bk_widen_path(to, &target)) return false;
    for (DWORD wait = 1; !MoveFileExW(source.text, target.text, MOVEFILE_REPLACE_EXISTING);) {
        if (is_worth_retrying(&wait)) continue;
        bk_fail_as_windows();
        // A target that is open gives the same code as one that is protected.
        if (errno == EACCES && is_folder(&target)) errno = EISDIR;
        else if (errno == EACCES && bk_may_write(to)) errno = EBUSY;
        return false;
    }
    return true;
}

bool bk_remove(const char *path) {
    bk_wide_path wide;
    if (!bk_widen_path(path, &wide)) return false;
    for (DWORD wait = 1; !DeleteFileW(wide.text);)
        if (!is_worth_retrying(&wait)) return bk_fail_as_windows();
    return true;
}

// A new folder takes the rights of its parent, and the user's own folders are private.
bool bk_make_folder(const char *path, bool is_private) {
    (void)is_private;
    bk_wide_path wide;
    if (!bk_widen_path(path, &wide)) return false;
    if (CreateDirectoryW(wide.text, NULL)) return true;
    bk_fail_as_windows();
    if (is_folder(&wide)) errno = EEXIST;
    return false;
}
