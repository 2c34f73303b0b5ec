#include "path.h"

#include "number.h"

#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_LINKS = 40 };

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
    struct stat about;
    return bk_path_descriptor(path) >= 0 ||
           (stat(path, &about) == 0 && !S_ISREG(about.st_mode) && !S_ISDIR(about.st_mode));
}

bool bk_path_is_folder(const char *path) {
    struct stat about;
    return stat(path, &about) == 0 && S_ISDIR(about.st_mode);
}

const char *bk_path_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

char *bk_path_join(const char *directory, const char *name) {
    const size_t size = strlen(directory) + strlen(name) + 2;
    char *path = malloc(size);
    if (path) snprintf(path, size, "%s/%s", directory, name);
    return path;
}

char *bk_path_beside(const char *file, const char *name) {
    const int folder = *name == '/' ? 0 : (int)(bk_path_name(file) - file);
    const size_t size = (size_t)folder + strlen(name) + 1;
    char *path = malloc(size);
    if (path) snprintf(path, size, "%.*s%s", folder, file, name);
    return path;
}

char *bk_path_follow_links(const char *path) {
    char *target = strdup(path), name[PATH_MAX];
    for (int links = 0; target; links++) {
        const ssize_t length = readlink(target, name, sizeof name - 1);
        if (length < 0) break;
        name[length] = '\0';
        char *next = links < MOST_LINKS ? bk_path_beside(target, name) : NULL;
        free(target);
        target = next;
        errno = links < MOST_LINKS ? ENOMEM : ELOOP;
    }
    return target;
}

/// Goes from the folder `place`, in which the root is "", along `path`. Returns an errno value or
/// 0.
static int walk(char place[PATH_MAX], const char *path, int *links) {
    if (*path == '/') *place = '\0';
    for (size_t length; path += strspn(path, "/"), (length = strcspn(path, "/")); path += length) {
        const size_t used = strlen(place);
        if (length <= 2 && strncmp(path, "..", length) == 0) {
            if (length == 2 && used) *strrchr(place, '/') = '\0';
            continue;
        }
        if (used + 1 + length >= PATH_MAX) return ENAMETOOLONG;
        snprintf(place + used, PATH_MAX - used, "/%.*s", (int)length, path);
        char target[PATH_MAX] = "";
        if (readlink(place, target, sizeof target - 1) < 0) continue;
        place[used] = '\0';
        const int failure = ++*links > MOST_LINKS ? ELOOP : walk(place, target, links);
        if (failure) return failure;
    }
    return 0;
}

char *bk_path_resolve(const char *path) {
    char place[PATH_MAX] = "";
    if (*path != '/' && !getcwd(place, sizeof place)) return NULL;
    if (!place[1]) *place = '\0';
    errno = walk(place, path, &(int){0});
    return errno ? NULL : strdup(*place ? place : "/");
}

bk_status bk_path_real_folder(const char *path, char **folder, bk_error *error) {
    *folder = NULL;
    if (bk_path_is_stream(path)) return BK_OK;
    char *copy = strdup(path), *real = copy ? realpath(dirname(copy), NULL) : NULL;
    const bool unreachable = !real && errno != ENOMEM;
    if (real) *folder = bk_path_join(strcmp(real, "/") == 0 ? "" : real, "");
    free(real);
    free(copy);
    return *folder || unreachable ? BK_OK : BK_NO_MEMORY(error, path);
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
