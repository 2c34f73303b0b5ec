#include "cache.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define FNV_START UINT64_C(0xcbf29ce484222325)
#define FNV_PRIME UINT64_C(0x100000001b3)

enum { LARGEST_BINARY = 256 << 20 };

/// Drivers crash on a damaged binary, so each is stored behind its size and hash.
typedef struct {
    uint64_t size, hash;
} entry_header;

static uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t size) {
    for (size_t i = 0; i < size; i++) hash = (hash ^ ((const unsigned char *)bytes)[i]) * FNV_PRIME;
    return hash;
}

void bk_cache_folder(const char *directory, char folder[BK_PATH_SIZE]) {
    const char *suffix = "";
    if (!directory) {
        directory = getenv("XDG_CACHE_HOME");
        suffix = "/buckram";
        if (!directory || directory[0] != '/') {
            directory = getenv("HOME");
            suffix = "/.cache/buckram";
        }
    }
    if (!directory || !directory[0] ||
        snprintf(folder, BK_PATH_SIZE, "%s%s", directory, suffix) >= BK_PATH_SIZE)
        folder[0] = '\0';
}

bool bk_cache_path(const char *folder, const char *const *texts, size_t text_count,
                   char path[BK_PATH_SIZE]) {
    if (!folder[0]) return false;
    uint64_t hash = FNV_START;
    for (size_t k = 0; k < text_count; k++) hash = hash_bytes(hash, texts[k], strlen(texts[k]) + 1);
    const int length = snprintf(path, BK_PATH_SIZE, "%s/%016" PRIx64 ".bin", folder, hash);
    return length > 0 && length < BK_PATH_SIZE;
}

unsigned char *bk_cache_read(const bk_heap *heap, const char *path, size_t *size) {
    FILE *file = fopen(path, "rb");
    if (!file) return NULL;
    entry_header header;
    unsigned char *binary = NULL;
    if (fread(&header, sizeof header, 1, file) == 1 && header.size > 0 &&
        header.size <= LARGEST_BINARY) {
        *size = (size_t)header.size;
        binary = bk_allocate_aligned(heap, *size, NULL);
    }
    if (binary && (fread(binary, *size, 1, file) != 1 ||
                   hash_bytes(FNV_START, binary, *size) != header.hash)) {
        bk_free(heap, binary);
        binary = NULL;
    }
    (void)fclose(file);
    return binary;
}

bool bk_cache_write(const char *path, const unsigned char *binary, size_t size) {
    char beside[BK_PATH_SIZE + 8];
    (void)snprintf(beside, sizeof beside, "%s.XXXXXX", path);
    for (char *slash = strchr(beside + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        (void)mkdir(beside, S_IRWXU);
        *slash = '/';
    }
    const int file = mkstemp(beside);
    if (file < 0) return false;
    const entry_header header = {size, hash_bytes(FNV_START, binary, size)};
    const bool is_whole = write(file, &header, sizeof header) == (ssize_t)sizeof header &&
                          write(file, binary, size) == (ssize_t)size;
    if (close(file) == 0 && is_whole && rename(beside, path) == 0) return true;
    (void)unlink(beside);
    return false;
}
