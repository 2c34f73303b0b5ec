// Built programs on disk. The cache only saves time: whatever goes wrong in it counts as a miss.
#ifndef BK_BACKEND_OPENCL_CACHE_H
#define BK_BACKEND_OPENCL_CACHE_H

#include "host/base/heap.h"

enum { BK_PATH_SIZE = 4096 };

/// `directory`, or the user's default if that is NULL; empty if there is none.
void bk_cache_folder(const char *directory, char folder[BK_PATH_SIZE]);

/// Names the entry for the texts that a build depends on. False if there is nowhere to keep it.
bool bk_cache_path(const char *folder, const char *const *texts, size_t text_count,
                   char path[BK_PATH_SIZE]);

/// For a path from bk_cache_path. NULL if the entry is absent or damaged; else the caller frees it.
unsigned char *bk_cache_read(const bk_heap *heap, const char *path, size_t *size);

/// Makes missing folders, and writes beside the entry and renames, as other processes may read it.
bool bk_cache_write(const char *path, const unsigned char *binary, size_t size);

#endif
