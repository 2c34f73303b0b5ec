/// Each call of the core that can meet a fault, on one small mesh that takes all its paths.
#ifndef BUCKRAM_TESTS_FAULTS_CALLS_H
#define BUCKRAM_TESTS_FAULTS_CALLS_H

#include "tests/support/require.h"

#include <buckram/contact.h>
#include <buckram/query.h>
#include <buckram/rigid.h>
#include <stdbool.h>

typedef struct session {
    bk_context *context;
    bk_scene *scene;
    bk_field *field;
    bk_convex_set *convex_set;
    bk_terms *terms;
    bk_error error;
    uint64_t digest;  ///< Of all that the last call returned.
    bool starts_cold; ///< No resolution starts from the last one's impulses.
} session;

typedef bk_status action(session *s);

typedef struct library_call {
    const char *name;
    action *run;
    action *prepare;  ///< Gives the scene the state that `run` depends on; may be NULL.
    bool loses_state; ///< A failure of `run` undoes `prepare`.
} library_call;

/// Ended by a NULL name.
extern const library_call library_calls[];

const library_call *library_call_named(const char *name);

/// Makes the scene, and prepares it. The context must be set.
bk_status session_prepare(session *s, const library_call *call);

/// Runs a call, and takes BK_PINCHED for BK_OK. Asserts that a failure left no result behind.
bk_status session_run(session *s, const library_call *call);

/// Destroys all but the context.
void session_clear(session *s);

/// Makes the call on a new scene, where it must succeed.
uint64_t digest_of_call(bk_context *context, const library_call *call);

#endif
