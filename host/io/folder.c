#include "folder.h"

#include "formats.h"
#include "path.h"

#include <dirent.h>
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

static bk_status list(DIR *listing, const char *folder, bk_array *paths, bk_error *error) {
    for (const struct dirent *entry; errno = 0, (entry = readdir(listing));) {
        if (!is_frame(entry->d_name)) continue;
        char *path = bk_path_join(folder, entry->d_name);
        if (path && bk_array_append(paths, &path, 1, sizeof path)) continue;
        free(path);
        return BK_NO_MEMORY(error, folder);
    }
    return errno ? BK_CANNOT(error, folder, "list", errno) : BK_OK;
}

// Frames that were converted in place would otherwise each be taken twice.
static bk_status refuse_twins(const char *folder, char *const *paths, size_t count,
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

bk_status bk_folder_frames(const char *folder, bk_array *paths, bk_error *error) {
    DIR *listing = opendir(folder);
    if (!listing) return BK_CANNOT(error, folder, "list", errno);
    const size_t earlier = paths->count;
    const bk_status status = list(listing, folder, paths, error);
    closedir(listing);
    BK_TRY(status);
    const size_t count = paths->count - earlier;
    if (count == 0)
        return BK_BAD_INPUT(error, folder, "the folder has no PLY, OBJ, STL or OFF file");
    char **found = (char **)paths->data + earlier;
    qsort(found, count, sizeof *found, by_name);
    return refuse_twins(folder, found, count, error);
}
