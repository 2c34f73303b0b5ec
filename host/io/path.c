#include "path.h"

#include "number.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int bk_path_descriptor(const char *path) {
    if (strcmp(path, "/dev/stdout") == 0) return STDOUT_FILENO;
    if (strcmp(path, "/dev/stderr") == 0) return STDERR_FILENO;
    const bk_span name = bk_span_of(path);
    int64_t number = 0;
    if ((bk_span_starts_with(name, "/dev/fd/") || bk_span_starts_with(name, "/proc/self/fd/")) &&
        bk_parse_integer(bk_span_of(bk_path_name(path)), &number) && number >= 0 &&
        number <= INT_MAX)
        return (int)number;
    return -1;
}

bool bk_path_is_stream(const char *path) {
    bk_file_status about;
    return bk_path_descriptor(path) >= 0 ||
           (bk_examine(path, &about) && about.kind != BK_KIND_FILE && about.kind != BK_KIND_FOLDER);
}

bool bk_path_is_folder(const char *path) {
    bk_file_status about;
    return bk_examine(path, &about) && about.kind == BK_KIND_FOLDER;
}

const char *bk_path_name(const char *path) {
    const char *first = path + bk_root_length(path), *name = path + strlen(path);
    while (name > first && !bk_is_separator(name[-1])) name--;
    return name;
}

static void cut_separators(char *path) {
    const char *first = path + bk_root_length(path);
    for (char *end = path + strlen(path); end > first && bk_is_separator(end[-1]);) *--end = '\0';
}

void bk_path_cut_name(char *path) {
    cut_separators(path);
    path[bk_path_name(path) - path] = '\0';
    cut_separators(path);
}

char *bk_path_join(const char *directory, const char *name) {
    const size_t size = strlen(directory) + strlen(name) + 2;
    char *path = malloc(size);
    if (path) snprintf(path, size, "%s/%s", directory, name);
    return path;
}

char *bk_path_beside(const char *file, const char *name) {
    const int folder = bk_root_length(name) ? 0 : (int)(bk_path_name(file) - file);
    const size_t size = (size_t)folder + strlen(name) + 1;
    char *path = malloc(size);
    if (path) snprintf(path, size, "%.*s%s", folder, file, name);
    return path;
}

char *bk_path_folder(const char *path) {
    char *folder = bk_path_beside(path, ".");
    const size_t length = (size_t)(bk_path_name(path) - path);
    if (folder && length && bk_is_separator(folder[length - 1])) folder[length - 1] = '\0';
    return folder;
}

bk_status bk_path_real_folder(const char *path, char **folder, bk_error *error) {
    *folder = NULL;
    if (bk_path_is_stream(path)) return BK_OK;
    char *copy = strdup(path);
    if (!copy) return BK_NO_MEMORY(error, path);
    bk_path_cut_name(copy);
    const char *spelt = *copy ? copy : ".";
    errno = 0;
    char *real = bk_path_is_folder(spelt) ? bk_path_resolve(spelt) : NULL;
    const bool unreachable = !real && errno != ENOMEM;
    if (real) *folder = *bk_path_name(real) ? bk_path_join(real, "") : strdup(real);
    free(real);
    free(copy);
    return *folder || unreachable ? BK_OK : BK_NO_MEMORY(error, path);
}

char *bk_path_between(const char *from, const char *to) {
    size_t shared = 0, climbs = 0;
    for (size_t i = 0; from[i] && from[i] == to[i]; i++)
        if (from[i] == '/') shared = i + 1;
    if (shared < bk_root_length(to)) return strdup(to);
    for (const char *c = from + shared; *c; c++) climbs += *c == '/';
    const size_t rest = strlen(to + shared) + 1;
    char *way = malloc(3 * climbs + rest);
    if (!way) return NULL;
    for (size_t i = 0; i < 3 * climbs; i++) way[i] = "../"[i % 3];
    memcpy(way + 3 * climbs, to + shared, rest);
    return way;
}
