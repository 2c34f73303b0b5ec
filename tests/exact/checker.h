/// Puts queries through bk_ccd and has every answer judged.
#ifndef BUCKRAM_TESTS_EXACT_CHECKER_H
#define BUCKRAM_TESTS_EXACT_CHECKER_H

#include "generate.h"
#include "tally.h"

#include <buckram/buckram.h>

/// Odd, so that every batch ends in a partly filled vector and work-group.
enum { CHECKER_BATCH = 251 };

/// A campaign has met every family, kind and sort of thickness after this many queries.
enum { CAMPAIGN_CYCLE = CHECKER_BATCH * FAMILY_COUNT * QUERY_KINDS * 3 };

typedef struct checker {
    bk_context *context; ///< Its answers are judged.
    bk_context *twin;    ///< If not NULL, must give the same bytes.
    bk_error error;      ///< Why a call below returned false.
} checker;

/// Opens `context` on a zeroed checker, and `twin` when called again. `kernel_flags` may be NULL.
bool checker_open(checker *check, bk_backend backend, const char *kernel_flags);

void checker_close(checker *check);

/// Reads `query` in `count` entries, which may mix kinds, and fills in their other fields.
bool checker_judge(checker *check, judged_query *entries, size_t count, double thickness);

/// Large: keep it off the stack, and start from zeros.
typedef struct campaign {
    tally families[2][FAMILY_COUNT]; ///< Without a thickness, and with one.
    tally totals[2];
} campaign;

/// Checks generated queries, a third of them with a thickness. A longer campaign on the same seed
/// begins with the same queries.
bool checker_run_campaign(checker *check, uint64_t seed, uint64_t queries, campaign *results);

/// The counts for each family, and then the faults.
void campaign_print(const campaign *results, FILE *stream);

#endif
