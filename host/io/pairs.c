#include "pairs.h"

#include "number.h"

static void write_reals(bk_output_file *file, const double *values, size_t width, size_t row) {
    for (size_t i = 0; i < width; i++)
        bk_output_file_print(file, "," BK_EXACT, values[width * row + i]);
}

void bk_pairs_write(bk_output_file *file, size_t step, const bk_pair_rows *pairs,
                    const uint32_t *objects) {
    if (step == 0)
        bk_output_file_print(file, "type,v0,v1,v2,v3,toi,step,face,object0,object1,"
                                   "px,py,pz,nx,ny,nz,w0,w1,w2,w3\n");
    for (size_t row = 0; row < pairs->count; row++) {
        const uint32_t *v = pairs->vertices + 4 * row;
        const bool has_face = pairs->faces[row] != UINT32_MAX;
        bk_output_file_print(file, "%s,%u,%u,%u,%u," BK_EXACT ",%zu,%lld,%u,%u",
                             has_face ? "vf" : "ee", v[0], v[1], v[2], v[3], pairs->times[row],
                             step, has_face ? (long long)pairs->faces[row] : -1LL,
                             objects ? objects[v[0]] : 0, objects ? objects[v[3]] : 0);
        write_reals(file, pairs->points, 3, row);
        write_reals(file, pairs->normals, 3, row);
        write_reals(file, pairs->weights, 4, row);
        bk_output_file_print(file, "\n");
    }
}

void bk_safe_times_write(bk_output_file *file, size_t step, const double *times, size_t count) {
    if (step == 0) bk_output_file_print(file, "step,vertex,toi\n");
    for (size_t vertex = 0; vertex < count; vertex++)
        bk_output_file_print(file, "%zu,%zu," BK_EXACT "\n", step, vertex, times[vertex]);
}
