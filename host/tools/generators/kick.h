/// A small animation to repair: a figure swings a leg, and its skirt, which is skinned to follow
/// only in part, passes into it. Lengths are in metres, and y is up.
#ifndef BK_GENERATORS_KICK_H
#define BK_GENERATORS_KICK_H

#include "scenes.h"

#include <stdbool.h>

enum { BK_KICK_FRAMES = 24 };

/// Each makes about `triangles` triangles that stand still in that frame's pose. False if memory
/// runs out. The caller frees the step even then.
typedef bool bk_kick_part(size_t triangles, size_t frame, bk_generated_step *pose);

bk_kick_part bk_kick_figure, bk_kick_skirt;

#endif
