#include "../files.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MOST_LINKS = 40 };

bool bk_is_separator(char character) {
    return character == '/';
}

size_t bk_root_length(const char *path) {
    return *path == '/';
}

int bk_compare_names(const char *a, const char *b) {
#ifdef __APPLE__
    return strcasecmp(a, b);
#else
    return strcmp(a, b);
#endif
}

bool bk_is_device_name(const char *name) {
    (void)name;
    return false;
}

char *bk_path_follow_links(const char *path) {
    char place[BK_PATH_SIZE], target[BK_PATH_SIZE];
    bool fits = snprintf(place, sizeof place, "%s", path) < BK_PATH_SIZE;
    for (int links = 0; fits && links <= MOST_LINKS; links++) {
        const ssize_t length = readlink(place, target, sizeof target - 1);
        if (length < 0) return strdup(place);
        target[length] = '\0';
        const char *slash = strrchr(place, '/');
        const size_t kept = slash && *target != '/' ? (size_t)(slash + 1 - place) : 0;
        fits = kept + (size_t)length < sizeof place;
        if (fits) memcpy(place + kept, target, (size_t)length + 1);
    }
    errno = fits ? ELOOP : ENAMETOOLONG;
    return NULL;
}

/// Goes from the folder `place`, in which the root is "", along `path`. Returns an errno value or
/// 0.
static int walk(char place[BK_PATH_SIZE], const char *path, int *links) {
    if (*path == '/') *place = '\0';
    for (size_t length; path += strspn(path, "/"), (length = strcspn(path, "/")); path += length) {
        const size_t used = strlen(place);
        if (length <= 2 && strncmp(path, "..", length) == 0) {
            if (length == 2 && used) *strrchr(place, '/') = '\0';
            continue;
        }
        if (used + 1 + length >= BK_PATH_SIZE) return ENAMETOOLONG;
        snprintf(place + used, BK_PATH_SIZE - used, "/%.*s", (int)length, path);
        char target[BK_PATH_SIZE] = "";
        if (readlink(place, target, sizeof target - 1) < 0) continue;
        place[used] = '\0';
        const int failure = ++*links > MOST_LINKS ? ELOOP : walk(place, target, links);
        if (failure) return failure;
    }
    return 0;
}

char *bk_path_resolve(const char *path) {
    char place[BK_PATH_SIZE] = "";
    if (*path != '/' && !getcwd(place, sizeof place)) return NULL;
    if (!place[1]) *place = '\0';
    errno = walk(place, path, &(int){0});
    return errno ? NULL : strdup(*place ? place : "/");
}
