#include "canvas.h"

#include "host/io/output_file.h"

#include <png.h>
#include <stdlib.h>

enum { SAMPLES = 4 }; // The least that OpenGL 3.3 promises.

static void attach(const canvas *sheet, GLuint *buffer, GLenum place, GLenum format, int samples) {
    if (!*buffer) glGenRenderbuffers(1, buffer);
    glBindRenderbuffer(GL_RENDERBUFFER, *buffer);
    glRenderbufferStorageMultisample(GL_RENDERBUFFER, samples, format, sheet->width, sheet->height);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, place, GL_RENDERBUFFER, *buffer);
}

static bool allocate(const canvas *sheet, layer *part, int samples) {
    if (!part->framebuffer) glGenFramebuffers(1, &part->framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, part->framebuffer);
    attach(sheet, &part->colour, GL_COLOR_ATTACHMENT0, GL_RGBA8, samples);
    attach(sheet, &part->depth, GL_DEPTH_STENCIL_ATTACHMENT, GL_DEPTH24_STENCIL8, samples);
    return glCheckFramebufferStatus(GL_FRAMEBUFFER) == GL_FRAMEBUFFER_COMPLETE;
}

bk_status canvas_begin(canvas *sheet, int width, int height, bk_error *error) {
    if (width != sheet->width || height != sheet->height) {
        sheet->width = width;
        sheet->height = height;
        if (!allocate(sheet, &sheet->sampled, SAMPLES) || !allocate(sheet, &sheet->flat, 0))
            return BK_FAIL(error, BK_ERROR_DEVICE, NULL,
                           "OpenGL cannot make a picture of %d by %d pixels", width, height);
    }
    glBindFramebuffer(GL_FRAMEBUFFER, sheet->sampled.framebuffer);
    return BK_OK;
}

static void copy(const canvas *sheet, GLuint from, GLuint to, GLbitfield what) {
    glBindFramebuffer(GL_READ_FRAMEBUFFER, from);
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, to);
    glBlitFramebuffer(0, 0, sheet->width, sheet->height, 0, 0, sheet->width, sheet->height, what,
                      GL_NEAREST);
}

void canvas_flatten(const canvas *sheet) {
    copy(sheet, sheet->sampled.framebuffer, sheet->flat.framebuffer, GL_COLOR_BUFFER_BIT);
}

void canvas_present(const canvas *sheet) {
    // A compositor would take the alpha for transparency.
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
    copy(sheet, sheet->flat.framebuffer, 0, GL_COLOR_BUFFER_BIT);
    glColorMask(GL_FALSE, GL_FALSE, GL_FALSE, GL_TRUE);
    glClearColor(0, 0, 0, 1);
    glClear(GL_COLOR_BUFFER_BIT);
    glColorMask(GL_TRUE, GL_TRUE, GL_TRUE, GL_TRUE);
}

bool canvas_probe(const canvas *sheet, int x, int y, float *depth) {
    if (x < 0 || y < 0 || x >= sheet->width || y >= sheet->height) return false;
    copy(sheet, sheet->sampled.framebuffer, sheet->flat.framebuffer, GL_DEPTH_BUFFER_BIT);
    glBindFramebuffer(GL_READ_FRAMEBUFFER, sheet->flat.framebuffer);
    uint8_t colour[4] = {0};
    glReadPixels(x, y, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, colour);
    glReadPixels(x, y, 1, 1, GL_DEPTH_COMPONENT, GL_FLOAT, depth);
    return colour[3] == UINT8_MAX;
}

static bk_status write_file(const char *path, const void *bytes, size_t size, bk_error *error) {
    bk_output_file *file = NULL;
    BK_TRY(bk_output_file_open(path, &file, error));
    bk_output_file_write(file, bytes, size);
    return bk_output_file_close(file, BK_OK, error);
}

bk_status canvas_write_png(const canvas *sheet, const char *path, bk_error *error) {
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = (png_uint_32)sheet->width,
                       .height = (png_uint_32)sheet->height,
                       .format = PNG_FORMAT_RGB};
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
    void *pixels = malloc(PNG_IMAGE_SIZE(image)), *encoded = malloc(size);
    if (pixels) {
        glBindFramebuffer(GL_READ_FRAMEBUFFER, sheet->flat.framebuffer);
        glPixelStorei(GL_PACK_ALIGNMENT, 1);
        glReadPixels(0, 0, sheet->width, sheet->height, GL_RGB, GL_UNSIGNED_BYTE, pixels);
    }
    const png_int_32 bottom_up = -3 * sheet->width;
    const bool is_encoded =
        pixels && encoded &&
        png_image_write_to_memory(&image, encoded, &size, 0, pixels, bottom_up, NULL);
    const bk_status status =
        is_encoded ? write_file(path, encoded, size, error) : BK_NO_MEMORY(error, path);
    free(pixels);
    free(encoded);
    return status;
}
