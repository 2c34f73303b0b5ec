#include "step.h"

#include "formats.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"

int bk_compare_frame_names(const char *a, const char *b) {
    const char *const first = a, *const second = b;
    while (*a || *b) {
        size_t length = 1;
        int sign = 1;
        if (strspn(a, DIGITS) && strspn(b, DIGITS)) {
            if (a - first >= 2 && a[-1] == '-' && strchr("._", a[-2])) sign = -1;
            a += strspn(a, "0");
            b += strspn(b, "0");
            length = strspn(a, DIGITS);
            if (length != strspn(b, DIGITS)) return length < strspn(b, DIGITS) ? -sign : sign;
        }
        const int order = strncmp(a, b, length);
        if (order) return order < 0 ? -sign : sign;
        a += length;
        b += length;
    }
    return strcmp(first, second);
}

static int by_name(const void *a, const void *b) {
    return bk_compare_frame_names(*(char *const *)a, *(char *const *)b);
}

// Hidden files include the "._frame.ply" that macOS leaves beside each copy.
static bool is_frame(const char *name) {
    return *name != '.' && bk_format_is_read(bk_mesh_format_of(name));
}

static bk_status list(bk_listing *listing, const char *folder, bk_arena *memory, bk_array *paths,
                      bk_error *error) {
    for (const char *name; (name = bk_listing_next(listing));) {
        if (!is_frame(name)) continue;
        char *path = bk_arena_adopt(memory, bk_path_join(folder, name));
        if (!path || !bk_array_append(paths, &path, 1, sizeof path))
            return BK_NO_MEMORY(error, folder);
    }
    return errno ? BK_CANNOT(error, folder, "list", errno) : BK_OK;
}

// Frames that were converted in place would otherwise each be taken twice.
static bk_status refuse_twins(const char *folder, const char *const *paths, size_t count,
                              bk_error *error) {
    for (size_t i = 1; i < count; i++) {
        const char *earlier = bk_path_name(paths[i - 1]), *name = bk_path_name(paths[i]);
        const size_t stem = (size_t)(strrchr(name, '.') - name);
        if (strlen(earlier) == strlen(name) && strncmp(earlier, name, stem) == 0)
            return BK_BAD_INPUT(error, folder,
                                "%.80s and %.80s are one frame; keep one format in the folder",
                                earlier, name);
    }
    return BK_OK;
}

bk_status bk_folder_frames(const char *folder, bk_arena *memory, bk_frame_files *frames,
                           bk_error *error) {
    bk_listing *listing = bk_listing_open(folder);
    if (!listing) return BK_CANNOT(error, folder, "list", errno);
    bk_array paths = {0};
    const bk_status status = list(listing, folder, memory, &paths, error);
    bk_listing_close(listing);
    if (paths.data && !bk_arena_adopt(memory, paths.data)) return BK_NO_MEMORY(error, folder);
    BK_TRY(status);
    if (!paths.data)
        return BK_BAD_INPUT(error, folder, "the folder has no PLY, OBJ, STL or OFF file");
    qsort(paths.data, paths.count, sizeof(char *), by_name);
    *frames = (bk_frame_files){paths.data, paths.count, NULL};
    return refuse_twins(folder, frames->paths, frames->count, error);
}

/// Locales differ on whether 1 comes before 10 or after it, so a number's beginning may do either.
static bool follows_by_digits(const char *before, const char *after) {
    size_t at = 0;
    while (before[at] && before[at] == after[at]) at++;
    if (before[at] == after[at]) return false;
    while (at > 0 && isdigit((unsigned char)before[at - 1])) at--;
    const size_t first = strspn(before + at, DIGITS), second = strspn(after + at, DIGITS);
    return first > 0 && second > 0 && strcmp(before + at + first, after + at + second) == 0 &&
           strncmp(before + at, after + at, first < second ? first : second) <= 0;
}

bool bk_fix_frame_order(const char **paths, size_t count) {
    if (count < 3) return false;
    bool is_ascending = true;
    for (size_t i = 1; i < count; i++) {
        if (!follows_by_digits(paths[i - 1], paths[i]) ||
            (i > 1 && strcmp(paths[i - 2], paths[i]) == 0))
            return false;
        is_ascending &= by_name(&paths[i - 1], &paths[i]) < 0;
    }
    if (!is_ascending) qsort((void *)paths, count, sizeof *paths, by_name);
    return !is_ascending;
}
