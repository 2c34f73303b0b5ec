// An exclusive prefix sum. A work-group scans a tile, of which each work-item takes `grain` words;
// the host scans the tiles' totals in the same way and has them added back.

/// The sum of `value` over the earlier work-items of the group. `shared` holds a word for each.
static uint bk_scan_group(uint value, __local uint *shared) {
    const uint self = (uint)get_local_id(0);
    shared[self] = value;
    for (uint distance = 1; distance < get_local_size(0); distance *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        const uint earlier = self >= distance ? shared[self - distance] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        shared[self] += earlier;
    }
    return shared[self] - value;
}

__kernel void scan_tiles(__global uint *words, __global uint *totals, __local uint *shared,
                         uint count, uint grain) {
    const uint first = (uint)get_global_id(0) * grain, last = min(first + grain, count);
    uint sum = 0;
    for (uint i = first; i < last; i++) sum += words[i];
    uint before = bk_scan_group(sum, shared);
    for (uint i = first; i < last; i++) {
        const uint word = words[i];
        words[i] = before;
        before += word;
    }
    if (get_local_id(0) + 1 == get_local_size(0)) totals[get_group_id(0)] = before;
}

__kernel void offset_tiles(__global uint *words, __global const uint *totals, uint count,
                           uint grain) {
    const uint size = (uint)get_local_size(0), tile = (uint)get_group_id(0);
    const uint last = min((tile + 1) * size * grain, count);
    for (uint i = tile * size * grain + (uint)get_local_id(0); i < last; i += size)
        words[i] += totals[tile];
}
