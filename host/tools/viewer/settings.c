#include "viewer.h"

#include "host/io/number.h"
#include "host/io/output_file.h"

#include <stdlib.h>
#include <string.h>

enum { LEAST_PIXELS = 16, MOST_PIXELS = 8192, MOST_FRAMES = 1000000 };

static bool read_number(bk_span text, double least, double most, double *number) {
    return !bk_span_is_empty(text) && bk_parse_real(text, BK_DOUBLE, number) && *number >= least &&
           *number <= most;
}

static bool read_two(const char *text, char separator, double least, double most, double two[2]) {
    const char *between = strchr(text, separator);
    return between && read_number((bk_span){text, between}, least, most, &two[0]) &&
           read_number(bk_span_of(between + 1), least, most, &two[1]);
}

static bool read_shown(const char *list, unsigned *shown) {
    static const char *const words[] = {"start", "end",       "resolved", "pairs",
                                        "zones", "wireframe", "x-ray",    "panel"};
    for (const char *rest = list; rest;) {
        const bk_span word = bk_span_before(bk_span_of(rest), ',');
        unsigned bit = 0;
        for (size_t i = 0; i < sizeof words / sizeof *words; i++)
            if (bk_span_is(word, words[i])) bit = 1U << i;
        if (!bit) return false;
        *shown |= bit;
        rest = *word.end ? word.end + 1 : NULL;
    }
    return true;
}

static bk_status parse_camera(const arguments *args, camera *eye, bk_error *error) {
    const char *const *given = args->given;
    double size[2] = {1280, 800}, orbit[2] = {30, 25};
    if (given[OPTION_SIZE] &&
        (!read_two(given[OPTION_SIZE], 'x', LEAST_PIXELS, MOST_PIXELS, size) ||
         size[0] != floor(size[0]) || size[1] != floor(size[1])))
        return arguments_bad_value(args, OPTION_SIZE, "WxH, each from 16 to 8192", error);
    if (given[OPTION_ORBIT] &&
        (!read_two(given[OPTION_ORBIT], ',', -360, 360, orbit) || fabs(orbit[1]) > 90))
        return arguments_bad_value(
            args, OPTION_ORBIT, "a yaw within 360 degrees, a comma and a pitch within 90", error);
    const char *up = given[OPTION_UP] ? given[OPTION_UP] : "y";
    if (strcmp(up, "y") != 0 && strcmp(up, "z") != 0)
        return arguments_bad_value(args, OPTION_UP, "y|z", error);
    *eye = (camera){.yaw = (float)orbit[0],
                    .pitch = (float)orbit[1],
                    .z_is_up = *up == 'z',
                    .width = (int)size[0],
                    .height = (int)size[1]};
    return BK_OK;
}

static bool read_places(const char *list, settings *first) {
    for (int i = 0; i < 6; i++) {
        const bk_span word = bk_span_before(bk_span_of(list), ',');
        double *number = i < 3 ? first->stand + i : first->target + i - 3;
        if (!read_number(word, -1e100, 1e100, number) || (*word.end == ',') != (i < 5))
            return false;
        list = word.end + 1;
    }
    return first->stand[0] != first->target[0] || first->stand[1] != first->target[1] ||
           first->stand[2] != first->target[2];
}

static bool read_colours(const char *list, settings *first) {
    for (;; list++) {
        list += *list == '#';
        if (strspn(list, "0123456789abcdefABCDEF") != 6 || first->colour_count == MOST_COLOURS)
            return false;
        const unsigned long value = strtoul(list, NULL, 16);
        for (int k = 0; k < 3; k++)
            first->colours[first->colour_count][k] = (uint8_t)(value >> (16 - 8 * k));
        first->colour_count++;
        list += 6;
        if (*list != ',') return !*list;
    }
}

static bk_status parse_look(const arguments *args, settings *first, bk_error *error) {
    const char *const *given = args->given;
    first->has_camera = given[OPTION_CAMERA];
    if (first->has_camera && given[OPTION_ORBIT])
        return BAD_USAGE(error, "--camera and --orbit contradict each other");
    if (first->has_camera && !read_places(given[OPTION_CAMERA], first))
        return arguments_bad_value(args, OPTION_CAMERA, "two different points, as six numbers",
                                   error);
    if (given[OPTION_COLOURS] && !read_colours(given[OPTION_COLOURS], first))
        return arguments_bad_value(args, OPTION_COLOURS, "up to 256 colours, such as c04040,e0d0c0",
                                   error);
    int is_light = false, shades = SHADING_AUTO;
    BK_TRY(
        arguments_choice(args, OPTION_BACKGROUND, (const int[]){false, true}, 2, &is_light, error));
    BK_TRY(arguments_choice(args, OPTION_SHADING,
                            (const int[]){SHADING_AUTO, SHADING_SMOOTH, SHADING_FLAT}, 3, &shades,
                            error));
    first->is_light = is_light;
    first->shades = (shading)shades;
    return BK_OK;
}

// The extension keeps a slip of the hand from replacing a mesh by a picture.
static bk_status check_screenshot(const char *path, bk_error *error) {
    const char *extension = strrchr(path, '.');
    if (!bk_path_is_stream(path) && !(extension && bk_span_is(bk_span_of(extension), ".png")))
        return BK_BAD_INPUT(error, path, "the name of a screenshot must end in .png");
    return bk_output_file_check(path, error);
}

bk_status settings_parse(const arguments *args, settings *first, bk_error *error) {
    const char *const *given = args->given;
    *first = (settings){0};
    if (given[OPTION_FRAME] &&
        !read_number(bk_span_of(given[OPTION_FRAME]), 0, MOST_FRAMES, &first->frame))
        return arguments_bad_value(args, OPTION_FRAME, "a number from 0 to 1000000", error);
    if (given[OPTION_SHOW] && !read_shown(given[OPTION_SHOW], &first->shown))
        return arguments_bad_value(
            args, OPTION_SHOW,
            "a list of start, end, resolved, pairs, zones, wireframe, x-ray, panel", error);
    if ((first->shown & SHOW_START) && (first->shown & (SHOW_END | SHOW_RESOLVED)))
        return BAD_USAGE(error, "--show start contradicts end and resolved");
    BK_TRY(parse_camera(args, &first->eye, error));
    BK_TRY(parse_look(args, first, error));
    return given[OPTION_SCREENSHOT] ? check_screenshot(given[OPTION_SCREENSHOT], error) : BK_OK;
}

bk_status settings_check(const settings *first, const source *origin, bk_error *error) {
    if (origin->steps == 0 && (first->shown & (SHOW_END | SHOW_RESOLVED | SHOW_ZONES)))
        return BAD_USAGE(error, "--show end, resolved and zones need two frames of one mesh");
    if (!source_is_live(origin) && first->frame > (double)origin->steps)
        return BAD_USAGE(error, "--frame %g is past the last frame, %zu", first->frame,
                         origin->steps);
    if (source_is_live(origin) && (first->shown & SHOW_PAIRS))
        return BAD_USAGE(error, "--show pairs needs meshes; a simulation resolves its own");
    if (source_is_live(origin) && first->frame != floor(first->frame))
        return BAD_USAGE(error, "--frame takes a whole number for a simulation");
    return BK_OK;
}
