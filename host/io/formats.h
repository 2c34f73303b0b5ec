/// The mesh formats. Readers fill an empty mesh; writers take parts that have been checked.
#ifndef BK_IO_FORMATS_H
#define BK_IO_FORMATS_H

#include "mesh.h"
#include "output_file.h"

#define BK_HOST_IS_BIG_ENDIAN (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)

typedef enum bk_mesh_format {
    BK_FORMAT_UNNAMED, ///< The name has no extension, as a pipe's has none.
    BK_FORMAT_PLY,
    BK_FORMAT_OBJ,
    BK_FORMAT_STL,
    BK_FORMAT_OFF,
    BK_FORMAT_VTP, ///< This and later formats are not read as one mesh.
    BK_FORMAT_PVD, ///< This and the next two hold sequences.
    BK_FORMAT_PC2,
    BK_FORMAT_GLB,
    BK_FORMAT_OTHER,
} bk_mesh_format;

bk_mesh_format bk_mesh_format_of(const char *path);

static inline bool bk_format_is_read(bk_mesh_format format) {
    return format >= BK_FORMAT_PLY && format <= BK_FORMAT_OFF;
}

static inline bool bk_format_is_sequence(bk_mesh_format format) {
    return format >= BK_FORMAT_PVD && format <= BK_FORMAT_GLB;
}

/// Whether the extension is that of any format here.
static inline bool bk_format_is_known(bk_mesh_format format) {
    return format != BK_FORMAT_UNNAMED && format != BK_FORMAT_OTHER;
}

/// Fails with BK_ERROR_INPUT where bk_mesh_write would refuse or could not create `path`.
bk_status bk_mesh_check_output(const char *path, bk_error *error);

/// Fails with BK_ERROR_INPUT where the parts are unsound, or the format of `path` would lose some.
bk_status bk_mesh_check_parts(const char *path, const bk_mesh_parts *parts, bk_error *error);

/// As bk_mesh_write. Only .vtp takes the point arrays.
bk_status bk_mesh_write_parts(const char *path, const bk_mesh_parts *parts, bk_error *error);

/// The same, but the file replaces its target only when it is closed, so that several can appear
/// together. Close `*file` even if this fails.
bk_status bk_mesh_stage(const char *path, const bk_mesh_parts *parts, bk_output_file **file,
                        bk_error *error);

/// Adds the vertex whose coordinates the words spell. `text` gives the place for a message.
bk_status bk_mesh_parse_vertex(bk_mesh *mesh, const bk_span words[3], const bk_text *text,
                               bk_error *error);

/// The same for three words that it takes from a line.
bk_status bk_mesh_parse_line(bk_mesh *mesh, bk_span *line, const bk_text *text, bk_error *error);

/// Notes a face of one or two corners, which OBJ and PLY do not provide for.
void bk_mesh_note_short_face(bk_mesh *mesh, const char *path, size_t line);

/// Prints a point's coordinates so that they read back the same.
void bk_print_point(bk_output_file *file, const char *before, bk_view positions, size_t index,
                    const char *after);

/// Prints a line for each triangle and each edge, in a format that counts from `first_index`.
void bk_print_faces(bk_output_file *file, const char *before_triangle, const char *before_edge,
                    const bk_mesh_parts *parts, uint32_t first_index);

bk_status bk_ply_read(bk_text *text, bk_mesh *mesh, bk_error *error);
void bk_ply_write(bk_output_file *file, const bk_mesh_parts *parts);

bk_status bk_obj_read(bk_text *text, bk_mesh *mesh, bk_error *error);
void bk_obj_write(bk_output_file *file, const bk_mesh_parts *parts);

/// Writes the OBJ text of `parts->original` again, with the parts' positions.
bk_status bk_obj_rewrite(bk_output_file *file, const char *path, const bk_mesh_parts *parts,
                         bk_error *error);

/// Whether the bytes are as many as a binary STL header in them announces.
bool bk_stl_is_binary(bk_span bytes);

/// Gives each triangle three vertices of its own, to be welded.
bk_status bk_stl_read(bk_text *text, bk_mesh *mesh, bk_error *error);
void bk_stl_write(bk_output_file *file, const bk_mesh_parts *parts);

/// Whether the word is OFF or one of its variants, such as COFF.
bool bk_off_is_keyword(bk_span word);

bk_status bk_off_read(bk_text *text, bk_mesh *mesh, bk_error *error);
void bk_off_write(bk_output_file *file, const bk_mesh_parts *parts);

bk_status bk_vtp_write(bk_output_file *file, const char *path, const bk_mesh_parts *parts,
                       bk_error *error);

// xml.c: users' text in XML.

/// Whether a file's name is UTF-8 without control characters or others that XML cannot spell.
bool bk_xml_can_hold(const char *name);

/// Writes such text so that it stays text, also within an attribute.
void bk_xml_write_text(bk_output_file *file, const char *text);

#endif
