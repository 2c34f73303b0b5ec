// The beginning and the end of a union-find over all vertices.
#ifndef BK_KERNELS_RESPOND_ZONE_LABELS_H
#define BK_KERNELS_RESPOND_ZONE_LABELS_H

#include "../scene/union_find.h"

#define BK_ARGS_separate_vertices(ARRAY, VALUE) ARRAY(uint32_t, parents)
BK_KERNEL(separate_vertices) {
    a->parents[i] = i;
}

#define BK_ARGS_label_zones(ARRAY, VALUE) \
    ARRAY(uint32_t, parents) \
    ARRAY(const uint32_t, states) \
    ARRAY(uint32_t, labels)
BK_KERNEL(label_zones) {
    a->labels[i] = a->states[i] & BK_IS_IN_ZONE ? bk_find_root(a->parents, i) : BK_NONE;
}

#endif
