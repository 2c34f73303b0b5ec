#include "method.h"

const bk_method *bk_method_of(bk_sim_response response) {
    switch (response) {
    case BK_SIM_RESPONSE_DEFAULT: return &bk_volino_method;
    default: return NULL;
    }
}
