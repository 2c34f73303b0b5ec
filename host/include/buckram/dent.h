/// A response for key-framed animation: objects that pass into each other are dented, shifted and
/// turned until they no longer do. Each frame stands alone, so frames may come in any order.
#ifndef BUCKRAM_DENT_H
#define BUCKRAM_DENT_H

#include "buckram.h"

#ifdef __cplusplus
extern "C" {
#endif

/// Level k has cells of 2^-k of the longest side of an object's box at rest.
enum { BK_DENT_LEVELS = 8 };

/// The side of an object's faces on which other objects belong.
typedef enum bk_dent_side {
    BK_DENT_SIDE_AUTO = 0,  ///< Outside a closed object; else where the other's centre is at rest.
    BK_DENT_SIDE_FRONT = 1, ///< From which the corners run counter-clockwise.
    BK_DENT_SIDE_BACK = 2,
} bk_dent_side;

/// How an object gives way. Zeroed, it has a rigidity of 1 and deforms on levels 3, 4 and 5 alike.
typedef struct bk_dent_object {
    /// Positive, or 0 for 1. Of an overlap with an object of rigidity R, this one takes the share
    /// R / (R + rigidity). An infinite one never moves.
    double rigidity;
    /// Weights, of which only the ratios count, by which that share is split among the levels, from
    /// coarse to fine, and among three responses. On level 0 the whole object shifts or turns.
    double deform[BK_DENT_LEVELS], translate[BK_DENT_LEVELS], rotate[BK_DENT_LEVELS];
    bk_dent_side side;
} bk_dent_object;

typedef struct bk_dent_options {
    size_t size;
    const bk_dent_object *objects; ///< One for each object of the scene; NULL: all zeroed.
    size_t object_count;
    double gap; ///< Left where objects were parted; 0: 1/4096 of the smaller one's size.
} bk_dent_options;

#define BK_DENT_OPTIONS_INIT BK_OPTIONS_INIT(bk_dent_options)

/// Writes positions in which, in the very numbers written, no triangles of two objects intersect.
/// They depend only on the arguments and on how the scene was made. Prescribed vertices, and
/// objects that meet no other, keep their values. `dented` may be the memory of `positions`, must
/// be as precise, and is left alone on error. BK_PINCHED means that it was written, but that some
/// objects found no way apart. It counts as a step: bk_scene_result then has the times,
/// BK_COUNT_ROUNDS, BK_COUNT_MOVED, BK_COUNT_ZONES for the patches in which the input overlaps, and
/// as pinched the vertices of the triangles that still intersect.
///
/// Parts of an object that are close at rest dent together, and its rods and loose points follow.
/// A rotation turns about the middle of what the next coarser level moves. It cannot clear a push
/// through that pivot, so what is left after three rounds is deformed instead.
BK_API bk_status bk_dent(bk_scene *scene, bk_view positions, const bk_dent_options *options,
                         bk_output dented, bk_error *error);

#ifdef __cplusplus
}
#endif

#endif
