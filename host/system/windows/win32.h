// Between this layer's UTF-8, descriptors and errno, and Windows' UTF-16, handles and error codes.
// Only the wide calls reach every name, whatever the code page of the program that loads us.
#ifndef BK_SYSTEM_WINDOWS_WIN32_H
#define BK_SYSTEM_WINDOWS_WIN32_H

#include "../files.h"

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#define BK_SHARE_ALL (FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE)

typedef struct bk_wide_path {
    wchar_t text[BK_PATH_SIZE];
} bk_wide_path;

/// Absolute, and with the prefix \\?\ that lifts the limit of 260 characters. A pipe or a device
/// has \\.\ instead.
bool bk_widen_path(const char *path, bk_wide_path *wide);

bool bk_narrow(const wchar_t *text, char *utf8, size_t size);

/// Sets errno from the thread's last error, and returns false.
bool bk_fail_as_windows(void);

/// Opens a file or a folder that exists, and leaves others free to change it.
HANDLE bk_open_handle(const bk_wide_path *path, DWORD access);

/// INVALID_HANDLE_VALUE for a descriptor that is not open.
HANDLE bk_handle_of(int descriptor);

#endif
