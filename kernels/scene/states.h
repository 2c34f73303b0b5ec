// Setting and clearing bits of every vertex's state.
#ifndef BK_KERNELS_SCENE_STATES_H
#define BK_KERNELS_SCENE_STATES_H

#include "types.h"

#define BK_ARGS_change_states(ARRAY, VALUE) \
    ARRAY(uint32_t, states) \
    VALUE(uint32_t, keep) \
    VALUE(uint32_t, set)
BK_KERNEL(change_states) {
    a->states[i] = (a->states[i] & a->keep) | a->set;
}

#endif
