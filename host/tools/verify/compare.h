/// Runs one case on the CPU path and on a device, and compares every byte.
#ifndef BK_VERIFY_COMPARE_H
#define BK_VERIFY_COMPARE_H

#include "case.h"

typedef enum bk_side { BK_SIDE_CPU, BK_SIDE_DEVICE, BK_SIDE_COUNT } bk_side;

typedef struct bk_verdict {
    bk_difference difference; ///< The first one.
    uint64_t digests[BK_SIDE_COUNT];
    double seconds[BK_SIDE_COUNT][BK_STAGE_COUNT]; ///< Over all calls.
    size_t hits;                                   ///< On the CPU.
    bool matches_record;                           ///< On both sides; true if there is no record.
} bk_verdict;

static inline bool bk_verdict_passes(const bk_verdict *verdict) {
    return !verdict->difference.array && verdict->matches_record;
}

/// Opens the CPU path, and the OpenCL device even if it fails its self-test. The caller destroys
/// both, also on failure.
bk_status bk_sides_open(const bk_context_options *options, bk_context *contexts[BK_SIDE_COUNT],
                        bk_error *error);

/// "opencl", or "cpu" for a stage that the device leaves to the CPU path and so does not show.
const char *bk_stage_placement(const bk_device_info *device, bk_stage stage);

bk_status bk_case_compare(const bk_case *input, bk_context *const contexts[BK_SIDE_COUNT],
                          bk_verdict *verdict, bk_error *error);

/// The digest that bk_case_compare would give for this context.
bk_status bk_case_digest(const bk_case *input, bk_context *context, uint64_t *digest,
                         bk_error *error);

#endif
