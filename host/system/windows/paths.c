#include "win32.h"

#include <stdio.h>
#include <string.h>
#include <wchar.h>

#define SEPARATORS "/\\"

bool bk_is_separator(char character) {
    return character == '/' || character == '\\';
}

size_t bk_root_length(const char *path) {
    const int letter = *path | ('a' - 'A');
    if (letter >= 'a' && letter <= 'z' && path[1] == ':') return 2 + bk_is_separator(path[2]);
    if (!bk_is_separator(*path)) return 0;
    if (!bk_is_separator(path[1])) return 1;
    // \\?\C:\ has the form of \\server\share\, and \\?\UNC\ goes before one.
    size_t length = _strnicmp(path + 2, "?\\UNC\\", 6) == 0 ? 8 : 2;
    for (int part = 0; part < 2; part++) {
        length += strcspn(path + length, SEPARATORS);
        length += path[length] != '\0';
    }
    return length;
}

int bk_compare_names(const char *a, const char *b) {
    bk_wide_path first, second;
    if (!MultiByteToWideChar(CP_UTF8, 0, a, -1, first.text, BK_PATH_SIZE) ||
        !MultiByteToWideChar(CP_UTF8, 0, b, -1, second.text, BK_PATH_SIZE))
        return strcmp(a, b);
    return CompareStringOrdinal(first.text, -1, second.text, -1, TRUE) - CSTR_EQUAL;
}

bool bk_is_device_name(const char *name) {
    static const char *const plain[] = {"aux", "con", "nul", "prn"};
    for (size_t i = 0; i < ARRAYSIZE(plain); i++)
        if (_stricmp(name, plain[i]) == 0) return true;
    return (_strnicmp(name, "com", 3) == 0 || _strnicmp(name, "lpt", 3) == 0) && name[3] >= '0' &&
           name[3] <= '9' && !name[4];
}

/// Asks where an existing path really leads, past links, junctions and short names.
static bool find_final(const bk_wide_path *path, bk_wide_path *final) {
    HANDLE handle = bk_open_handle(path, 0);
    if (handle == INVALID_HANDLE_VALUE) return false;
    const DWORD length = GetFinalPathNameByHandleW(handle, final->text, BK_PATH_SIZE, 0);
    CloseHandle(handle);
    return length > 0 && length < BK_PATH_SIZE;
}

/// Replaces the longest beginning of `path` that exists by its final form. A root stays as it is,
/// as does a path on a volume that has no final names.
static bool resolve_existing(bk_wide_path *path) {
    bk_wide_path beginning = *path, final;
    while (!find_final(&beginning, &final)) {
        wchar_t *last = wcsrchr(beginning.text, L'\\');
        if (last - beginning.text <= (ptrdiff_t)strlen("\\\\?\\C:")) return true;
        *last = L'\0';
    }
    const wchar_t *rest = path->text + wcslen(beginning.text);
    if (*rest && final.text[wcslen(final.text) - 1] == L'\\') rest++;
    errno = ENAMETOOLONG;
    if (wcslen(final.text) + wcslen(rest) >= BK_PATH_SIZE) return false;
    wcscat_s(final.text, BK_PATH_SIZE, rest);
    *path = final;
    return true;
}

char *bk_path_resolve(const char *path) {
    bk_wide_path wide;
    char text[BK_PATH_SIZE], *place = text;
    // Opening a pipe would use up its connection.
    if (!bk_widen_path(path, &wide) || (wide.text[2] == L'?' && !resolve_existing(&wide)) ||
        !bk_narrow(wide.text, text, sizeof text - 1))
        return NULL;
    for (char *c = text; (c = strchr(c, '\\'));) *c = '/';
    if (strncmp(text, "//?/UNC/", 8) == 0) *(place = text + 6) = '/';
    else if (text[2] == '?' && text[4] && text[5] == ':') place = text + 4;
    const size_t length = strlen(place);
    if (length > bk_root_length(place) && place[length - 1] == '/') place[length - 1] = '\0';
    else if (length == bk_root_length(place) && place[length - 1] != '/')
        memcpy(place + length, "/", sizeof "/");
    return strdup(place);
}

char *bk_path_follow_links(const char *path) {
    bk_wide_path wide;
    if (!bk_widen_path(path, &wide)) return NULL;
    const DWORD attributes = GetFileAttributesW(wide.text);
    const bool is_link =
        attributes != INVALID_FILE_ATTRIBUTES && attributes & FILE_ATTRIBUTE_REPARSE_POINT;
    return is_link ? bk_path_resolve(path) : strdup(path);
}
