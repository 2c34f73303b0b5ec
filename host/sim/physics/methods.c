#include "host/sim/methods/methods.h"

const bk_method *bk_method_of(bk_sim_response response) {
    switch (response) {
    case BK_SIM_RESPONSE_DEFAULT: return &bk_volino_method;
    case BK_SIM_RESPONSE_QP_COLLIDE: return &bk_qp_collide_method;
    case BK_SIM_RESPONSE_GUARANTEED_SPRINGS: return &bk_guaranteed_springs_method;
    case BK_SIM_RESPONSE_SEGMENTS: return &bk_segments_method;
    }
    return NULL;
}
