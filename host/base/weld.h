// Welding: finding the vertices, faces or other records that are the same.
#ifndef BK_BASE_WELD_H
#define BK_BASE_WELD_H

#include "heap.h"

/// For each record, the index of the first one with the same bytes. `size` is a multiple of 4. Add
/// zero to coordinates first, which gives -0 the bytes of 0. The caller frees the indices; NULL if
/// memory runs out.
uint32_t *bk_first_equal_records(const void *records, size_t size, size_t count,
                                 const bk_heap *heap, bk_error *error);

#endif
