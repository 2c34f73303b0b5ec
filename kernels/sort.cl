// One pass of a stable radix sort on four bits. A work-group takes a tile, and each work-item
// `grain` keys of it. Between the two kernels the host scans the counts, which lie by digit and
// then by tile.

#define BK_DIGITS 16u

/// Fills table[digit][work-item] with the counts of this work-item's keys.
static void bk_count_own_digits(__global const ulong *keys, __local uint *table, uint count,
                                uint grain, uint shift) {
    const uint self = (uint)get_local_id(0), size = (uint)get_local_size(0);
    const uint first = (uint)get_global_id(0) * grain, last = min(first + grain, count);
    for (uint digit = 0; digit < BK_DIGITS; digit++) table[digit * size + self] = 0;
    for (uint i = first; i < last; i++) table[(uint)(keys[i] >> shift) % BK_DIGITS * size + self]++;
    barrier(CLK_LOCAL_MEM_FENCE);
}

__kernel void count_digits(__global const ulong *keys, __global uint *counts, __local uint *table,
                           uint count, uint grain, uint shift) {
    bk_count_own_digits(keys, table, count, grain, shift);
    const uint size = (uint)get_local_size(0);
    for (uint digit = (uint)get_local_id(0); digit < BK_DIGITS; digit += size) {
        uint sum = 0;
        for (uint at = digit * size; at < (digit + 1) * size; at++) sum += table[at];
        counts[digit * get_num_groups(0) + get_group_id(0)] = sum;
    }
}

__kernel void scatter_digits(__global const ulong *keys, __global const uint *values,
                             __global ulong *sorted_keys, __global uint *sorted_values,
                             __global const uint *places, __local uint *table, uint count,
                             uint grain, uint shift) {
    bk_count_own_digits(keys, table, count, grain, shift);
    const uint self = (uint)get_local_id(0), size = (uint)get_local_size(0);
    for (uint digit = self; digit < BK_DIGITS; digit += size) {
        uint place = places[digit * get_num_groups(0) + get_group_id(0)];
        for (uint at = digit * size; at < (digit + 1) * size; at++) {
            const uint own = table[at];
            table[at] = place;
            place += own;
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    const uint first = (uint)get_global_id(0) * grain, last = min(first + grain, count);
    for (uint i = first; i < last; i++) {
        const uint place = table[(uint)(keys[i] >> shift) % BK_DIGITS * size + self]++;
        sorted_keys[place] = keys[i];
        sorted_values[place] = values[i];
    }
}
