#include "kernel_times.h"

#include <string.h>

void bk_add_kernel_time(bk_kernel_times *times, const char *name, double seconds) {
    size_t k = 0;
    while (k < times->count && strcmp(times->rows[k].name, name) != 0) k++;
    if (k == BK_MOST_KERNELS) return;
    if (k == times->count) times->rows[times->count++] = (bk_kernel_time){.name = name};
    times->rows[k].launches++;
    times->rows[k].seconds += seconds;
}
