// A haptic tool's contacts with all other objects, in the world's frame, on the calling thread.
#ifndef BK_QUERY_POSED_TOOL_SEARCH_H
#define BK_QUERY_POSED_TOOL_SEARCH_H

#include "posed.h"

typedef struct {
    double gap;
    bk_vec point;          ///< On the tool, in its rest shape.
    bk_vec anchor, normal; ///< The plane that it must keep off.
} bk_tool_contact;

typedef struct {
    bk_tool_contact contacts[BK_MOST_TOOL_CONTACTS];
    int count;
    uint32_t object; ///< The nearest, or the first that a sweep meets.
    double gap;      ///< To that object, or the search's limit.
    double time;     ///< Of a sweep.
} bk_contact_set;

typedef struct {
    bk_placing placing; ///< The tool's is that of the last search.
    bk_placing goal;    ///< Of its last tick as the tool; zeroed if it has had none.
} bk_object_place;

/// A scene keeps one, so that a tick need not repeat the last search of the tick before.
struct bk_tool_search {
    const bk_posed *posed;
    uint32_t tool;
    double thickness;
    uint64_t steps; ///< In the trees, since it was opened.
    bool has_last;
    double last_limit;
    bk_contact_set last;
    bk_object_place objects[];
};

/// For checked poses and built trees. NULL after a failure.
bk_tool_search *bk_open_tool_search(bk_posed *posed, const bk_pose *poses, uint32_t tool,
                                    double thickness);

/// The nearest contact within `limit`, and others that are about as near as the thickness.
void bk_touch_with_tool(bk_tool_search *search, bk_placing at, double limit, bk_contact_set *set);

/// The first contact to come within `limit` on the way, as sweep_tool finds it.
void bk_sweep_with_tool(bk_tool_search *search, bk_placing start, bk_placing end, double limit,
                        bk_contact_set *set);

#endif
