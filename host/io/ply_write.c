// Binary PLY, in the machine's own byte order.
#include "formats.h"

#include <string.h>

static void write_header(bk_output_file *file, const bk_mesh_parts *parts) {
    const char *real = parts->positions.scalar == BK_FLOAT ? "float" : "double";
    const char *index =
        parts->positions.count <= INT32_MAX ? "int" : "uint"; // More tools read int.
    bk_output_file_print(file, "ply\nformat binary_%s_endian 1.0\nelement vertex %zu\n",
                         BK_HOST_IS_BIG_ENDIAN ? "big" : "little", parts->positions.count);
    bk_output_file_print(file, "property %s x\nproperty %s y\nproperty %s z\n", real, real, real);
    bk_output_file_print(file, "element face %zu\nproperty list uchar %s vertex_indices\n",
                         parts->triangles.count, index);
    if (parts->edge_count)
        bk_output_file_print(file, "element edge %zu\nproperty %s vertex1\nproperty %s vertex2\n",
                             parts->edge_count, index, index);
    bk_output_file_text(file, "end_header\n");
}

void bk_ply_write(bk_output_file *file, const bk_mesh_parts *parts) {
    write_header(file, parts);
    for (size_t i = 0; i < parts->positions.count; i++)
        bk_output_file_write(file, bk_view_address(parts->positions, i),
                             bk_point_size(parts->positions.scalar));
    unsigned char face[1 + 3 * sizeof(uint32_t)] = {3};
    for (size_t i = 0; i < parts->triangles.count; i++) {
        memcpy(face + 1, parts->triangles.indices + 3 * i, sizeof face - 1);
        bk_output_file_write(file, face, sizeof face);
    }
    bk_output_file_write(file, parts->edges, 2 * parts->edge_count * sizeof *parts->edges);
}
