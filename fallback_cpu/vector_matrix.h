// An 8 by 8 matrix of 32-bit words in vectors of 8 or 16 lanes, its *blocks*: rows, or quadrants.
// As bits, a matrix has a row in each byte.
#ifndef BK_FALLBACK_CPU_VECTOR_MATRIX_H
#define BK_FALLBACK_CPU_VECTOR_MATRIX_H

#define BK_BLOCKS (64 / BK_LANES)

#if BK_LANES == 8

/// Of eight words, each lane of a block gets that of its row,
BK_INLINE bk_mask bk_block_rows(const void *words, size_t block) {
    float one;
    memcpy(&one, (const char *)words + sizeof one * block, sizeof one);
    return (bk_mask)(bk_lanes){one, one, one, one, one, one, one, one};
}

/// or that of its column.
BK_INLINE bk_mask bk_block_columns(const void *words, size_t block) {
    (void)block;
    return (bk_mask)bk_load_index_row(words);
}

/// From the blocks' bits, one after the other.
BK_INLINE uint64_t bk_bits_by_row(uint64_t bits) {
    return bits;
}

#else

/// Four words, four times over.
BK_INLINE bk_mask bk_repeat_four(const void *words, size_t half) {
    typedef int32_t four_words __attribute__((vector_size(16)));
    four_words four;
    memcpy(&four, (const char *)words + sizeof four * half, sizeof four);
#ifdef BK_X86
    return (bk_mask)_mm512_broadcast_i32x4((__m128i)four);
#else
    return __builtin_shufflevector(four, four, 0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3);
#endif
}

BK_INLINE bk_mask bk_block_rows(const void *words, size_t block) {
    const bk_mask four = bk_repeat_four(words, block % 2);
    return __builtin_shufflevector(four, four, 0, 0, 0, 0, 5, 5, 5, 5, 10, 10, 10, 10, 15, 15, 15,
                                   15);
}

BK_INLINE bk_mask bk_block_columns(const void *words, size_t block) {
    return bk_repeat_four(words, block / 2);
}

BK_INLINE uint64_t bk_bits_by_row(uint64_t bits) {
#ifdef BK_X86
    return _pdep_u64(bits, 0x0f0f0f0f0f0f0f0f) | _pdep_u64(bits >> 32, 0xf0f0f0f0f0f0f0f0);
#else
    uint64_t rows = 0;
    for (int half = 0; half < 16; half++)
        rows |= (bits >> 4 * half & 15) << (half % 8 * 8 + half / 8 * 4);
    return rows;
#endif
}

#endif

#if BK_LANES == 16 && defined(BK_X86)

/// a | (b & c), which compilers take two instructions for.
BK_INLINE bk_mask bk_or_both(bk_mask a, bk_mask b, bk_mask c) {
    return (bk_mask)_mm512_ternarylogic_epi32((__m512i)a, (__m512i)b, (__m512i)c, 0xf8);
}

/// A block's lanes that are still in the running, in whatever form is fastest.
typedef __mmask16 bk_chosen;
#define BK_ALL_CHOSEN 0xffff

BK_INLINE bk_chosen bk_where_unequal(bk_chosen chosen, bk_mask a, bk_mask b) {
    return _mm512_mask_cmpneq_epi32_mask(chosen, (__m512i)a, (__m512i)b);
}

/// A bit for each chosen lane in which `a` has no sign bit.
BK_INLINE uint32_t bk_bits_without_sign(bk_chosen chosen, bk_mask a) {
    return _mm512_mask_cmpge_epi32_mask(chosen, (__m512i)a, _mm512_setzero_si512());
}

#define BK_CAN_COMPRESS 1

/// Lists the row's and the column's word for each bit, the lesser first if it `sorts`. It has no
/// branch to mispredict, and may write 16 pairs more than it returns.
BK_INLINE uint32_t bk_compress_pairs(uint64_t bits, bk_index_row rows, bk_index_row columns,
                                     bool sorts, void *list) {
    const bk_mask two_rows = {0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 1};
    const bk_mask zip = {0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23};
    const __m512i all = _mm512_broadcast_i32x8((__m256i)columns);
    uint32_t count = 0;
#pragma GCC unroll 4
    for (int row = 0; row < 8; row += 2) {
        const __mmask16 chosen = (__mmask16)(bits >> 8 * row);
        const __m512i own = _mm512_permutexvar_epi32((__m512i)(two_rows + row),
                                                     _mm512_castsi256_si512((__m256i)rows));
        const __m512i p =
            _mm512_maskz_compress_epi32(chosen, sorts ? _mm512_min_epu32(own, all) : own);
        const __m512i q =
            _mm512_maskz_compress_epi32(chosen, sorts ? _mm512_max_epu32(own, all) : all);
        char *to = (char *)list + (size_t)8 * count;
        _mm512_storeu_si512(to, _mm512_permutex2var_epi32(p, (__m512i)zip, q));
        _mm512_storeu_si512(to + 64, _mm512_permutex2var_epi32(p, (__m512i)(zip + 8), q));
        count += bk_count_word_bits(chosen);
    }
    return count;
}

#else

BK_INLINE bk_mask bk_or_both(bk_mask a, bk_mask b, bk_mask c) {
    return a | (b & c);
}

/// Here the others have their sign bits set.
typedef bk_mask bk_chosen;
#define BK_ALL_CHOSEN ((bk_mask){0})

BK_INLINE bk_chosen bk_where_unequal(bk_chosen chosen, bk_mask a, bk_mask b) {
    return chosen | (a == b);
}

BK_INLINE uint32_t bk_bits_without_sign(bk_chosen chosen, bk_mask a) {
#ifdef BK_X86
    return bk_mask_bits(chosen | a) ^ 0xff;
#else
    return bk_mask_bits((chosen | a) >= 0);
#endif
}

#endif

#endif
