/// The cases that `buckram verify` runs without files, with their recorded digests.
#ifndef BK_VERIFY_SUITE_H
#define BK_VERIFY_SUITE_H

#include "compare.h"
#include "meshes.h"

enum { BK_SUITE_CONSTRAINTS = 16 };

/// A case and the memory behind it.
typedef struct bk_suite_case {
    bk_case input;
    bk_generated_step generated;
    float *floats;
    uint32_t *prescribed, *objects;
    double *masses;
    bk_guide guides[BK_SUITE_CONSTRAINTS];
    bk_attachment attachments[BK_SUITE_CONSTRAINTS];
    bk_query *queries;
    bk_suite_mesh mesh; ///< Of a case with a script.
} bk_suite_case;

size_t bk_suite_size(void);

/// The index of the case with this name, or bk_suite_size() if there is none.
size_t bk_suite_find(const char *name);

/// The case that a dump holds if none fails: the last one without a script.
size_t bk_suite_sample(void);

/// Free the case even if this fails.
bk_status bk_suite_case_make(size_t index, bk_suite_case *made, bk_error *error);

void bk_suite_case_free(bk_suite_case *made);

#endif
