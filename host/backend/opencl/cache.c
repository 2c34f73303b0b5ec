#include "opencl.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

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

/// With the entry's name, so that a sound binary under another's name is a miss too.
static uint64_t hash_entry(const char *path, const unsigned char *binary, size_t size) {
    const char *name = strrchr(path, '/');
    return hash_bytes(hash_bytes(FNV_START, name, strlen(name)), binary, size);
}

void bk_cache_folder(const char *directory, char folder[BK_PATH_SIZE]) {
    char users[BK_PATH_SIZE];
    const char *suffix = directory ? "" : "/buckram";
    if (!directory && bk_user_cache_folder(users, sizeof users)) directory = users;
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

/// Whether the file is as long as its header says.
static bool read_header(int file, entry_header *header) {
    bk_file_status about;
    return bk_examine_open(file, &about) && about.kind == BK_KIND_FILE &&
           read(file, header, sizeof *header) == (ssize_t)sizeof *header && header->size > 0 &&
           header->size <= LARGEST_BINARY && about.size == sizeof *header + header->size;
}

unsigned char *bk_cache_read(const bk_heap *heap, const char *path, size_t *size) {
    // A pipe in the entry's place must not be waited for.
    const int file = bk_open(path, BK_OPEN_READ_NOW);
    if (file < 0) return NULL;
    entry_header header;
    unsigned char *binary = NULL;
    if (read_header(file, &header)) {
        *size = (size_t)header.size;
        binary = bk_allocate(heap, *size, 1, NULL);
    }
    if (binary && (read(file, binary, *size) != (ssize_t)*size ||
                   hash_entry(path, binary, *size) != header.hash)) {
        bk_free(heap, binary);
        binary = NULL;
    }
    (void)close(file);
    return binary;
}

bool bk_cache_write(const char *path, const unsigned char *binary, size_t size) {
    if (size > LARGEST_BINARY || !bk_may_write_bytes(sizeof(entry_header) + size)) return false;
    // The address makes the name differ from those of this process's other threads.
    char beside[BK_PATH_SIZE + 48];
    (void)snprintf(beside, sizeof beside, "%s.%ld-%" PRIxPTR, path, (long)getpid(),
                   (uintptr_t)binary);
    const int file = bk_make_parents(beside, true) ? bk_open(beside, BK_OPEN_PRIVATE) : -1;
    if (file < 0) return false;
    const entry_header header = {size, hash_entry(path, binary, size)};
    const bool is_whole = write(file, &header, sizeof header) == (ssize_t)sizeof header &&
                          write(file, binary, size) == (ssize_t)size;
    if (close(file) == 0 && is_whole && bk_replace(beside, path)) return true;
    (void)bk_remove(beside);
    return false;
}
