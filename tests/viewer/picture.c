#include "picture.h"

#include <criterion/criterion.h>
#include <png.h>
#include <stdlib.h>

// By ratios, which the lighting keeps.
static hue hue_of(double red, double green, double blue) {
    if (red + green + blue < 200) return HUE_OTHER;
    if (red > 2 * green && blue > 2 * green && red > blue) return HUE_MAGENTA;
    if (red > 2.5 * green && red > 2.5 * blue) return HUE_RED;
    if (red > 1.2 * green && green > 3 * blue) return HUE_AMBER;
    if (red > 1.5 * green && blue > 1.2 * red) return HUE_PURPLE;
    if (green > 1.25 * red && green > 1.1 * blue) return HUE_GREEN;
    if (blue > 1.45 * red && blue > 1.15 * green && green > 1.15 * red) return HUE_BLUE;
    return red > 80 && blue < 1.1 * red && red < 1.1 * blue ? HUE_GREY : HUE_OTHER;
}

void picture_add(picture *seen, int x, int y, const uint8_t rgb[3]) {
    patch *part = &seen->of[hue_of(rgb[0], rgb[1], rgb[2])];
    part->area++;
    part->x += (x - part->x) / part->area;
    part->y += (y - part->y) / part->area;
}

picture picture_read(const char *png_path) {
    png_image image = {.version = PNG_IMAGE_VERSION};
    cr_assert(png_image_begin_read_from_file(&image, png_path), "%s", image.message);
    image.format = PNG_FORMAT_RGB;
    uint8_t *pixels = malloc(PNG_IMAGE_SIZE(image));
    cr_assert(pixels && png_image_finish_read(&image, NULL, pixels, 0, NULL));
    picture seen = {.width = (int)image.width, .height = (int)image.height};
    for (int i = 0; i < seen.width * seen.height; i++)
        picture_add(&seen, i % seen.width, i / seen.width, pixels + 3 * i);
    free(pixels);
    return seen;
}
