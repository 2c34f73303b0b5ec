/// The mesh formats. Readers fill an empty mesh; writers take parts that have been checked.
#ifndef BUCKRAM_IO_FORMATS_H
#define BUCKRAM_IO_FORMATS_H

#include "mesh.h"
#include "output_file.h"
#include "text.h"

typedef enum bk_mesh_format {
    BK_FORMAT_UNNAMED, ///< The name has no extension, as a pipe's has none.
    BK_FORMAT_PLY,
    BK_FORMAT_OBJ,
    BK_FORMAT_OTHER,
} bk_mesh_format;

bk_mesh_format bk_mesh_format_of(const char *path);

/// Fails with BK_ERROR_INPUT where bk_mesh_write would refuse or could not create `path`.
bk_status bk_mesh_check_output(const char *path, bk_error *error);

bk_status bk_ply_read(bk_text *text, bk_mesh *mesh, bk_error *error);
void bk_ply_write(bk_output_file *file, const bk_mesh_parts *parts);

bk_status bk_obj_read(bk_text *text, bk_mesh *mesh, bk_error *error);
void bk_obj_write(bk_output_file *file, const bk_mesh_parts *parts);

#endif
