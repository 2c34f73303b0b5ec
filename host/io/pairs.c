#include "results.h"

#define PAIR_COLUMNS "type,v0,v1,v2,v3"
#define PLACE_COLUMNS "face,object0,object1,px,py,pz,nx,ny,nz,w0,w1,w2,w3"

static void write_pair(bk_output_file *file, const bk_pair_rows *pairs, size_t row) {
    bk_output_file_text(file, pairs->faces[row] == UINT32_MAX ? "ee" : "vf");
    bk_output_file_index_cells(file, pairs->vertices + 4 * row, 4);
}

static void write_place(bk_output_file *file, const bk_pair_rows *pairs, size_t row,
                        const uint32_t *objects) {
    const uint32_t *v = pairs->vertices + 4 * row;
    bk_output_file_index(file, ",", pairs->faces[row]);
    bk_output_file_index(file, ",", objects ? objects[v[0]] : 0);
    bk_output_file_index(file, ",", objects ? objects[v[3]] : 0);
    bk_output_file_cells(file, pairs->points + 3 * row, 3);
    bk_output_file_cells(file, pairs->normals + 3 * row, 3);
    bk_output_file_cells(file, pairs->weights + 4 * row, 4);
}

void bk_pairs_write(bk_output_file *file, size_t step, const bk_pair_rows *pairs,
                    const uint32_t *objects) {
    if (step == 0) bk_output_file_print(file, PAIR_COLUMNS ",toi,step," PLACE_COLUMNS "\n");
    for (size_t row = 0; row < pairs->count; row++) {
        write_pair(file, pairs, row);
        bk_output_file_real(file, ",", pairs->times[row]);
        bk_output_file_index(file, ",", (uint32_t)step);
        write_place(file, pairs, row, objects);
        bk_output_file_text(file, "\n");
    }
}

void bk_close_pairs_write(bk_output_file *file, const bk_pair_rows *pairs, const double *distances,
                          const double *ends, const uint32_t *objects) {
    bk_output_file_print(file,
                         PAIR_COLUMNS ",toi,step," PLACE_COLUMNS ",distance,ax,ay,az,bx,by,bz\n");
    for (size_t row = 0; row < pairs->count; row++) {
        write_pair(file, pairs, row);
        bk_output_file_text(file, ",0,0");
        write_place(file, pairs, row, objects);
        bk_output_file_cells(file, distances + row, 1);
        bk_output_file_cells(file, ends + 6 * row, 6);
        bk_output_file_text(file, "\n");
    }
}

void bk_contacts_write(bk_output_file *file, const bk_pair_rows *contacts,
                       const uint32_t *objects) {
    bk_output_file_print(file, PAIR_COLUMNS "," PLACE_COLUMNS ",jx,jy,jz\n");
    for (size_t row = 0; row < contacts->count; row++) {
        write_pair(file, contacts, row);
        write_place(file, contacts, row, objects);
        bk_output_file_cells(file, contacts->impulses + 3 * row, 3);
        bk_output_file_text(file, "\n");
    }
}

void bk_velocities_write(bk_output_file *file, const double *velocities, size_t count) {
    bk_output_file_text(file, "vertex,vx,vy,vz\n");
    for (size_t vertex = 0; vertex < count; vertex++) {
        bk_output_file_index(file, "", (uint32_t)vertex);
        bk_output_file_cells(file, velocities + 3 * vertex, 3);
        bk_output_file_text(file, "\n");
    }
}

void bk_zones_write(bk_output_file *file, const uint32_t *zones, size_t count) {
    bk_output_file_text(file, "vertex,zone\n");
    for (size_t vertex = 0; vertex < count; vertex++) {
        bk_output_file_index(file, "", (uint32_t)vertex);
        bk_output_file_index(file, ",", zones[vertex]);
        bk_output_file_text(file, "\n");
    }
}

void bk_safe_times_write(bk_output_file *file, size_t step, const double *times, size_t count) {
    if (step == 0) bk_output_file_text(file, "step,vertex,toi\n");
    for (size_t vertex = 0; vertex < count; vertex++) {
        bk_output_file_index(file, "", (uint32_t)step);
        bk_output_file_index(file, ",", (uint32_t)vertex);
        bk_output_file_real(file, ",", times[vertex]);
        bk_output_file_text(file, "\n");
    }
}
