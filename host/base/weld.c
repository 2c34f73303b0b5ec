#include "weld.h"

#include "counts.h"

#include <string.h>

uint32_t *bk_first_equal_records(const void *records, size_t size, size_t count,
                                 const bk_heap *heap, bk_error *error) {
    const uint32_t bits = bk_bit_width(count + count / 2) + 1;
    const size_t slots = (size_t)1 << bits;
    uint32_t *table = bk_allocate(heap, slots, sizeof *table, error);
    uint32_t *firsts = table ? bk_allocate(heap, count, sizeof *firsts, error) : NULL;
    const char *bytes = records;
    for (size_t i = 0; firsts && i < count; i++) {
        uint64_t hash = 0;
        for (size_t at = 0; at < size; at += sizeof(uint32_t)) {
            uint32_t word;
            memcpy(&word, bytes + i * size + at, sizeof word);
            hash = (hash ^ hash >> 29 ^ word) * UINT64_C(0x9e3779b97f4a7c15);
        }
        size_t slot = (size_t)(hash >> (64 - bits));
        while (table[slot] && memcmp(bytes + (table[slot] - 1) * size, bytes + i * size, size) != 0)
            slot = (slot + 1) & (slots - 1);
        if (!table[slot]) table[slot] = (uint32_t)i + 1;
        firsts[i] = table[slot] - 1;
    }
    bk_free(heap, table);
    return firsts;
}
