#include "path.h"

#include "error.h"
#include "output_file.h"

#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>

bk_status bk_path_real_folder(const char *path, char **folder, bk_error *error) {
    *folder = NULL;
    if (bk_path_is_stream(path)) return BK_OK;
    char *copy = strdup(path), *real = copy ? realpath(dirname(copy), NULL) : NULL;
    const bool unreachable = !real && errno != ENOMEM;
    if (real) *folder = bk_path_join(strcmp(real, "/") == 0 ? "" : real, "");
    free(real);
    free(copy);
    return *folder || unreachable ? BK_OK : BK_IO_NO_MEMORY(error, path);
}

char *bk_path_between(const char *from, const char *to) {
    size_t shared = 0, climbs = 0;
    for (size_t i = 0; from[i] && from[i] == to[i]; i++)
        if (from[i] == '/') shared = i + 1;
    for (const char *c = from + shared; *c; c++) climbs += *c == '/';
    const size_t rest = strlen(to + shared) + 1;
    char *way = malloc(3 * climbs + rest);
    if (!way) return NULL;
    for (size_t i = 0; i < 3 * climbs; i++) way[i] = "../"[i % 3];
    memcpy(way + 3 * climbs, to + shared, rest);
    return way;
}
