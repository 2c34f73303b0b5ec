/// The picture, off the screen, where no other window covers it and the screen does not limit it.
#ifndef BK_VIEWER_CANVAS_H
#define BK_VIEWER_CANVAS_H

#include <buckram/buckram.h>
#include <epoxy/gl.h>
#include <stdbool.h>

typedef struct layer {
    GLuint framebuffer, colour, depth;
} layer;

/// Starts zeroed. Its OpenGL objects end with the window's context.
typedef struct canvas {
    int width, height;
    layer sampled; ///< Takes the scene, with several samples a pixel.
    layer flat;    ///< Takes their mean, and then the panel.
} canvas;

/// Makes the sampled layer current, at that size.
bk_status canvas_begin(canvas *sheet, int width, int height, bk_error *error);

/// Copies the sampled layer to the flat one, and makes that current.
void canvas_flatten(const canvas *sheet);

/// Copies the flat layer to the window.
void canvas_present(const canvas *sheet);

/// Whether the pixel, counted from the lower left, is opaque; and if so, its depth.
bool canvas_probe(const canvas *sheet, int x, int y, float *depth);

/// The file is written beside `path` and renamed.
bk_status canvas_write_png(const canvas *sheet, const char *path, bk_error *error);

#endif
