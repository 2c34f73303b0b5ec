/// Draws shots. Its OpenGL objects end with the window's context.
#ifndef BK_VIEWER_RENDERER_H
#define BK_VIEWER_RENDERER_H

#include "camera.h"

#include <epoxy/gl.h>

typedef enum shader {
    SHADER_BACKGROUND, ///< One triangle, without attributes.
    SHADER_SURFACE,    ///< Triangles, lit on both sides.
    SHADER_PLAIN,      ///< Anything, in the tint alone.
    SHADER_ROD,        ///< Lines, as tubes with round ends.
    SHADER_COUNT
} shader;

/// Needs a current context. Fails with BK_ERROR_DEVICE and the start of the compiler's log.
bk_status shaders_build(GLuint programs[SHADER_COUNT], bk_error *error);

typedef struct index_buffer {
    GLuint name;
    GLsizei count;
} index_buffer;

typedef struct renderer {
    GLuint programs[SHADER_COUNT], layout, vertices;
    index_buffer triangles, rods, hit_faces, marks[MARK_KINDS];
    float reach;
    GLuint shadow_framebuffer, shadow_map; ///< Made when they are first needed.
} renderer;

typedef struct style {
    float time; ///< Within the step, from 0 to 1.
    bool wireframe;
    bool is_light; ///< A white background, and the soft light of a studio.
    bool x_ray;    ///< Pairs and marks show at full strength through whatever covers them.
} style;

/// Needs a current context.
bk_status renderer_create(renderer *painter, const model *shape, bk_error *error);

bk_status renderer_load(renderer *painter, const model *shape, const shot *picture,
                        bk_error *error);

/// Fills the current viewport. Alpha is left at 1 where a pixel shows something that is no
/// obstacle.
void renderer_draw(renderer *painter, const camera *eye, style look);

#endif
