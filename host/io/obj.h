/// The statements of an OBJ file, which its reader and its rewriter both go through.
#ifndef BK_IO_OBJ_H
#define BK_IO_OBJ_H

#include "mesh.h"

/// Begins a comment that splits the face on the next line: three of its corners, counted from 1,
/// for each triangle.
#define BK_OBJ_SPLIT "# buckram-split "

typedef struct bk_obj_cursor {
    bk_text text;
    bk_span split;  ///< The numbers, if the line is a BK_OBJ_SPLIT; else empty.
    bk_span line;   ///< What is left of it, without a comment.
    bool continued; ///< The line ended in a backslash.
} bk_obj_cursor;

/// Drops the rest of the statement.
void bk_obj_finish_statement(bk_obj_cursor *cursor);

/// Goes to the next statement and takes its keyword, which is empty on a line without one.
bool bk_obj_next_statement(bk_obj_cursor *cursor, bk_span *keyword);

/// False, and an empty word, at the end of the statement.
bool bk_obj_next_word(bk_obj_cursor *cursor, bk_span *word);

/// A face's corner, "vertex/texture/normal".
typedef struct bk_obj_corner {
    bk_span vertex_text, texture_text; ///< The second is empty where there is no such index.
    uint32_t vertex;
    bool has_normal;
    int64_t normal;
} bk_obj_corner;

/// Goes through an OBJ text that has been read without an error. It starts zeroed but for the text.
typedef struct bk_obj_walk {
    bk_obj_cursor cursor;
    size_t vertices, normals, triangles; ///< How many have gone by.
    bk_array corners;                    ///< bk_obj_corner, of the last face. The owner frees it.
} bk_obj_walk;

/// Takes the corners of an `f` statement, and counts its triangles. False if memory runs out.
bool bk_obj_walk_face(bk_obj_walk *walk);

/// A vertex has a normal for each one that its corners name, so smooth and sharp edges stay so.
typedef struct bk_obj_normal {
    uint32_t vertex;
    int64_t old_index;
    size_t first_triangle; ///< Fixes the order of the sum.
    bk_vec direction;
} bk_obj_normal;

/// Fills an empty array of bk_obj_normal, ordered by vertex, for the parts' positions. The caller
/// frees it. False if memory runs out.
bool bk_obj_normals_compute(const bk_mesh_parts *parts, bk_array *normals);

/// The index, from 0, of the normal of a corner that has one.
size_t bk_obj_normals_find(const bk_array *normals, const bk_obj_corner *corner);

#endif
