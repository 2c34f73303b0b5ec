/// Pixels, sorted by the viewer's colours.
#ifndef BUCKRAM_TESTS_VIEWER_PICTURE_H
#define BUCKRAM_TESTS_VIEWER_PICTURE_H

#include <stdint.h>

typedef enum hue {
    HUE_OTHER,   ///< The background among them.
    HUE_BLUE,    ///< The first mesh.
    HUE_GREEN,   ///< The second mesh, or zone 0.
    HUE_PURPLE,  ///< Zone 1.
    HUE_RED,     ///< Vertex-face pairs.
    HUE_AMBER,   ///< Edge-edge pairs.
    HUE_MAGENTA, ///< Pinched vertices.
    HUE_GREY,    ///< Obstacles, and what is in no zone.
    HUE_COUNT
} hue;

/// The pixels of one hue: how many, and their mean place from the upper left.
typedef struct patch {
    int area;
    double x, y;
} patch;

/// Starts zeroed.
typedef struct picture {
    int width, height;
    patch of[HUE_COUNT];
} picture;

void picture_add(picture *seen, int x, int y, const uint8_t rgb[3]);

picture picture_read(const char *png_path);

#endif
