#include "win32.h"

#include <io.h>
#include <stdlib.h>
#include <wchar.h>

bool bk_fail_as_windows(void) {
    switch (GetLastError()) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
    case ERROR_INVALID_DRIVE:
    case ERROR_BAD_NETPATH:
    case ERROR_BAD_NET_NAME: errno = ENOENT; break;
    case ERROR_FILE_EXISTS:
    case ERROR_ALREADY_EXISTS: errno = EEXIST; break;
    case ERROR_ACCESS_DENIED:
    case ERROR_NETWORK_ACCESS_DENIED:
    case ERROR_DELETE_PENDING: errno = EACCES; break;
    case ERROR_SHARING_VIOLATION:
    case ERROR_LOCK_VIOLATION:
    case ERROR_USER_MAPPED_FILE:
    case ERROR_PIPE_BUSY: errno = EBUSY; break;
    case ERROR_INVALID_NAME:
    case ERROR_BAD_PATHNAME:
    case ERROR_NO_UNICODE_TRANSLATION: errno = EILSEQ; break;
    case ERROR_INSUFFICIENT_BUFFER:
    case ERROR_FILENAME_EXCED_RANGE: errno = ENAMETOOLONG; break;
    case ERROR_DISK_FULL:
    case ERROR_HANDLE_DISK_FULL: errno = ENOSPC; break;
    case ERROR_NOT_ENOUGH_MEMORY:
    case ERROR_OUTOFMEMORY: errno = ENOMEM; break;
    case ERROR_DIRECTORY: errno = ENOTDIR; break;
    case ERROR_WRITE_PROTECT: errno = EROFS; break;
    case ERROR_TOO_MANY_OPEN_FILES: errno = EMFILE; break;
    case ERROR_CANT_RESOLVE_FILENAME: errno = ELOOP; break;
    case ERROR_INVALID_HANDLE: errno = EBADF; break;
    case ERROR_BAD_EXE_FORMAT: errno = ENOEXEC; break;
    default: errno = EIO;
    }
    return false;
}

static bool fail(int number) {
    errno = number;
    return false;
}

bool bk_widen_path(const char *path, bk_wide_path *wide) {
    enum { PREFIX = 4, LONGEST_PREFIX = 8 };
    wchar_t given[BK_PATH_SIZE], full[BK_PATH_SIZE - LONGEST_PREFIX];
    if (!*path) return fail(ENOENT);
    if (!MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, path, -1, given, BK_PATH_SIZE))
        return bk_fail_as_windows();
    // After the prefix Windows takes a path as it stands, so "/", "." and ".." go first.
    const DWORD length = GetFullPathNameW(given, ARRAYSIZE(full), full, NULL);
    if (length == 0) return bk_fail_as_windows();
    if (length >= ARRAYSIZE(full)) return fail(ENAMETOOLONG);
    const wchar_t *prefix = L"\\\\?\\", *rest = full;
    if (wcsncmp(full, L"\\\\?\\", PREFIX) == 0 || wcsncmp(full, L"\\\\.\\", PREFIX) == 0) {
        prefix = L"";
    } else if (*full == L'\\') {
        prefix = L"\\\\?\\UNC";
        rest++;
    }
    wcscpy_s(wide->text, BK_PATH_SIZE, prefix);
    wcscat_s(wide->text, BK_PATH_SIZE, rest);
    // Past the drive, a colon would name a hidden stream of another file.
    const wchar_t *names = wcschr(wide->text + PREFIX, L'\\');
    return names && wcspbrk(names, L":*?\"<>|") ? fail(EILSEQ) : true;
}

bool bk_narrow(const wchar_t *text, char *utf8, size_t size) {
    return WideCharToMultiByte(CP_UTF8, 0, text, -1, utf8, (int)size, NULL, NULL) ||
           bk_fail_as_windows();
}

HANDLE bk_open_handle(const bk_wide_path *path, DWORD access) {
    HANDLE handle = CreateFileW(path->text, access, BK_SHARE_ALL, NULL, OPEN_EXISTING,
                                FILE_FLAG_BACKUP_SEMANTICS, NULL);
    if (handle == INVALID_HANDLE_VALUE) bk_fail_as_windows();
    return handle;
}

static void go_on(const wchar_t *expression, const wchar_t *function, const wchar_t *file,
                  unsigned line, uintptr_t reserved) {
    (void)expression, (void)function, (void)file, (void)line, (void)reserved;
}

/// MinGW's headers lack it.
_invalid_parameter_handler _set_thread_local_invalid_parameter_handler(_invalid_parameter_handler);

HANDLE bk_handle_of(int descriptor) {
    // By default the C library ends the process over a closed descriptor.
    const _invalid_parameter_handler before = _set_thread_local_invalid_parameter_handler(go_on);
    const intptr_t handle = _get_osfhandle(descriptor);
    _set_thread_local_invalid_parameter_handler(before);
    if (handle >= 0) return (HANDLE)handle; // NOLINT(performance-no-int-to-ptr)
    errno = EBADF;
    return INVALID_HANDLE_VALUE;
}
