/// Steele, Lea and Flood's SplitMix64, for hashes and random numbers that are alike everywhere.
#ifndef BK_BASE_HASH_H
#define BK_BASE_HASH_H

#include <stdint.h>

/// What the generator adds to its state for each number.
#define BK_MIX_STRIDE 0x9e3779b97f4a7c15U

/// The generator's number for this state. It is a bijection.
static inline uint64_t bk_mix(uint64_t bits) {
    bits += BK_MIX_STRIDE;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return bits ^ bits >> 31;
}

/// A change to any one word always changes the hash.
static inline void bk_hash_word(uint64_t *hash, uint64_t word) {
    *hash = bk_mix(*hash ^ word);
}

#endif
