// The CPU path's radix sort and scan. Each thread tallies a block, the tallies are summed, and each
// thread then writes its block. Integer results don't depend on where the blocks are cut.
#include "cpu.h"

enum { LEAST_BLOCK = 4096 };

typedef struct {
    const uint64_t *keys;
    const uint32_t *values;
    uint64_t *sorted_keys;
    uint32_t *sorted_values, *words, *tallies;
    uint32_t count, blocks, shift, digits;
} pass;

static pass cut_into_blocks(const bk_cpu *cpu, uint32_t count) {
    return (pass){.tallies = cpu->tallies,
                  .count = count,
                  .blocks = BK_MIN(count / LEAST_BLOCK + 1, cpu->blocks)};
}

static size_t block_start(const pass *p, uint32_t block) {
    return (uint64_t)p->count * block / p->blocks;
}

static void tally_digits(const void *data, uint32_t begin, uint32_t end) {
    const pass p = *(const pass *)data;
    for (uint32_t block = begin; block < end; block++) {
        uint32_t *tally = p.tallies + (size_t)block * p.digits;
        memset(tally, 0, p.digits * sizeof *tally);
        for (size_t i = block_start(&p, block), last = block_start(&p, block + 1); i < last; i++)
            tally[p.keys[i] >> p.shift & (p.digits - 1)]++;
    }
}

static void scatter_digits(const void *data, uint32_t begin, uint32_t end) {
    const pass p = *(const pass *)data;
    for (uint32_t block = begin; block < end; block++) {
        uint32_t *places = p.tallies + (size_t)block * p.digits;
        for (size_t i = block_start(&p, block), last = block_start(&p, block + 1); i < last; i++) {
            const uint32_t place = places[p.keys[i] >> p.shift & (p.digits - 1)]++;
            p.sorted_keys[place] = p.keys[i];
            p.sorted_values[place] = p.values[i];
        }
    }
}

static void tallies_to_places(const pass *p) {
    uint32_t place = 0;
    for (size_t digit = 0; digit < p->digits; digit++)
        for (size_t block = 0; block < p->blocks; block++) {
            const uint32_t tally = p->tallies[block * p->digits + digit];
            p->tallies[block * p->digits + digit] = place;
            place += tally;
        }
}

void bk_cpu_sort(bk_engine *engine, bk_sorter *sorter, uint32_t count, uint32_t bits) {
    bk_cpu *cpu = engine->cpu.backend;
    const double began = engine->times ? bk_now() : 0;
    const uint32_t passes = (bits + BK_CPU_DIGIT_BITS - 1) / BK_CPU_DIGIT_BITS;
    const uint32_t digit_bits = (bits + passes - 1) / passes;
    pass p = cut_into_blocks(cpu, count);
    for (p.shift = 0; p.shift < bits; p.shift += digit_bits) {
        p.digits = 1u << BK_MIN(digit_bits, bits - p.shift);
        p.keys = sorter->keys.storage.host;
        p.values = sorter->values.storage.host;
        p.sorted_keys = sorter->spare_keys.storage.host;
        p.sorted_values = sorter->spare_values.storage.host;
        bk_parallel_for(cpu->pool, 0, p.blocks, 1, tally_digits, &p);
        tallies_to_places(&p);
        bk_parallel_for(cpu->pool, 0, p.blocks, 1, scatter_digits, &p);
        bk_swap_storage(&sorter->keys, &sorter->spare_keys);
        bk_swap_storage(&sorter->values, &sorter->spare_values);
    }
    if (engine->times) bk_add_kernel_time(engine->times, "sort", bk_now() - began);
}

static void tally_words(const void *data, uint32_t begin, uint32_t end) {
    const pass p = *(const pass *)data;
    for (uint32_t block = begin; block < end; block++) {
        uint32_t sum = 0;
        for (size_t i = block_start(&p, block), last = block_start(&p, block + 1); i < last; i++)
            sum += p.words[i];
        p.tallies[block] = sum;
    }
}

static void scan_words(const void *data, uint32_t begin, uint32_t end) {
    const pass p = *(const pass *)data;
    for (uint32_t block = begin; block < end; block++) {
        uint32_t before = p.tallies[block];
        for (size_t i = block_start(&p, block), last = block_start(&p, block + 1); i < last; i++) {
            const uint32_t word = p.words[i];
            p.words[i] = before;
            before += word;
        }
    }
}

void bk_cpu_scan(bk_engine *engine, const bk_storage *words, uint32_t count) {
    bk_cpu *cpu = engine->cpu.backend;
    pass p = cut_into_blocks(cpu, count);
    p.words = words->host;
    p.digits = 1;
    bk_parallel_for(cpu->pool, 0, p.blocks, 1, tally_words, &p);
    tallies_to_places(&p);
    bk_parallel_for(cpu->pool, 0, p.blocks, 1, scan_words, &p);
}
