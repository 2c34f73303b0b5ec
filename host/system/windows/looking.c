// The part of files.h that changes nothing.
#include "win32.h"

#include <stdlib.h>
#include <wchar.h>

/// Some network and cloud drives give all their files one number. A name then has to serve.
static uint64_t number_from_name(HANDLE handle) {
    bk_wide_path name;
    const DWORD length = GetFinalPathNameByHandleW(handle, name.text, BK_PATH_SIZE, VOLUME_NAME_NT);
    uint64_t hash = 0;
    for (DWORD i = 0; i < length && length < BK_PATH_SIZE; i++)
        hash = (hash ^ name.text[i]) * UINT64_C(0x100000001b3);
    return hash;
}

static bool examine_handle(HANDLE handle, bk_file_status *about) {
    const DWORD type = GetFileType(handle);
    if (type != FILE_TYPE_DISK) {
        *about = (bk_file_status){.kind = type == FILE_TYPE_PIPE ? BK_KIND_PIPE : BK_KIND_DEVICE};
        return true;
    }
    BY_HANDLE_FILE_INFORMATION found;
    if (!GetFileInformationByHandle(handle, &found)) return bk_fail_as_windows();
    const uint64_t number = (uint64_t)found.nFileIndexHigh << 32 | found.nFileIndexLow;
    *about = (bk_file_status){
        .kind = found.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY ? BK_KIND_FOLDER : BK_KIND_FILE,
        .size = (uint64_t)found.nFileSizeHigh << 32 | found.nFileSizeLow,
        .volume = found.dwVolumeSerialNumber,
        .number = number == 0 || number == UINT64_MAX ? number_from_name(handle) : number};
    return true;
}

/// Such as NUL and \\.\pipe\name. Only opening one tells more, and that uses up a pipe.
static bool is_stream(const bk_wide_path *path) {
    return path->text[2] == L'.' && !(path->text[4] && path->text[5] == L':');
}

bool bk_examine(const char *path, bk_file_status *about) {
    bk_wide_path wide;
    if (!bk_widen_path(path, &wide)) return false;
    if (is_stream(&wide)) {
        const bool is_pipe = _wcsnicmp(wide.text + 4, L"pipe\\", 5) == 0;
        *about = (bk_file_status){.kind = is_pipe ? BK_KIND_PIPE : BK_KIND_DEVICE};
        return true;
    }
    HANDLE handle = bk_open_handle(&wide, 0);
    if (handle == INVALID_HANDLE_VALUE) return false;
    const bool is_known = examine_handle(handle, about);
    CloseHandle(handle);
    return is_known;
}

bool bk_examine_open(int descriptor, bk_file_status *about) {
    HANDLE handle = bk_handle_of(descriptor);
    return handle != INVALID_HANDLE_VALUE && examine_handle(handle, about);
}

static bool may(const char *path, DWORD access) {
    bk_wide_path wide;
    if (!bk_widen_path(path, &wide)) return false;
    if (is_stream(&wide)) return true;
    HANDLE handle = bk_open_handle(&wide, access);
    return handle != INVALID_HANDLE_VALUE && CloseHandle(handle);
}

bool bk_exists(const char *path) {
    return may(path, 0);
}

bool bk_name_is_taken(const char *path) {
    bk_wide_path wide;
    return bk_widen_path(path, &wide) && GetFileAttributesW(wide.text) != INVALID_FILE_ATTRIBUTES;
}

bool bk_may_read(const char *path) {
    return may(path, FILE_READ_DATA);
}

// This also finds a file that a spreadsheet has open, before the work instead of after it.
bool bk_may_write(const char *path) {
    return may(path, FILE_WRITE_DATA);
}

// A user may add folders but no files to the root of a drive.
bool bk_may_add_to_folder(const char *path) {
    return may(path, FILE_ADD_FILE) || may(path, FILE_ADD_SUBDIRECTORY) || errno == EBUSY;
}

bool bk_may_write_bytes(uint64_t size) {
    (void)size;
    return true;
}

struct bk_listing {
    HANDLE search;    ///< Invalid for the empty root of a drive.
    bool has_unshown; ///< `found` holds the first entry.
    WIN32_FIND_DATAW found;
    char name[3 * MAX_PATH];
};

bk_listing *bk_listing_open(const char *folder) {
    bk_file_status about;
    bk_wide_path pattern;
    if (!bk_examine(folder, &about) || !bk_widen_path(folder, &pattern)) return NULL;
    const size_t length = wcslen(pattern.text);
    if (about.kind != BK_KIND_FOLDER || length + sizeof "\\*" > BK_PATH_SIZE) {
        errno = about.kind == BK_KIND_FOLDER ? ENAMETOOLONG : ENOTDIR;
        return NULL;
    }
    wcscat_s(pattern.text, BK_PATH_SIZE, pattern.text[length - 1] == L'\\' ? L"*" : L"\\*");
    bk_listing *listing = malloc(sizeof *listing);
    if (!listing) return NULL;
    listing->search = FindFirstFileW(pattern.text, &listing->found);
    listing->has_unshown = listing->search != INVALID_HANDLE_VALUE;
    if (listing->has_unshown || GetLastError() == ERROR_FILE_NOT_FOUND) return listing;
    bk_fail_as_windows();
    free(listing);
    return NULL;
}

const char *bk_listing_next(bk_listing *listing) {
    errno = 0;
    if (listing->search == INVALID_HANDLE_VALUE) return NULL;
    if (!listing->has_unshown && !FindNextFileW(listing->search, &listing->found)) {
        if (GetLastError() != ERROR_NO_MORE_FILES) bk_fail_as_windows();
        return NULL;
    }
    listing->has_unshown = false;
    return bk_narrow(listing->found.cFileName, listing->name, sizeof listing->name) ? listing->name
                                                                                    : NULL;
}

void bk_listing_close(bk_listing *listing) {
    if (listing->search != INVALID_HANDLE_VALUE) FindClose(listing->search);
    free(listing);
}
