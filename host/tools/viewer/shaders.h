/// The programs that draw a shot.
#ifndef BK_VIEWER_SHADERS_H
#define BK_VIEWER_SHADERS_H

#include <buckram/buckram.h>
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

#endif
