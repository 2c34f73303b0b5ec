/// The built-in cases that name their own calls: the queries, and the kinds of step whose kernels
/// one detection and one resolution of a generated scene do not reach.
#ifndef BK_VERIFY_SCRIPTS_H
#define BK_VERIFY_SCRIPTS_H

#include "case.h"
#include "meshes.h"

enum { BK_MOST_SCRIPT_CALLS = 3 };

typedef struct bk_script {
    const char *name;
    bk_mesh_maker *make_mesh;
    bk_call *calls[BK_MOST_SCRIPT_CALLS + 1]; ///< Ended by NULL.
    bk_resolve_options response; ///< Its thickness is also the distance that a query asks for.
    bool wants_velocities;
} bk_script;

extern const bk_script bk_scripts[];
extern const size_t bk_script_count;

#endif
