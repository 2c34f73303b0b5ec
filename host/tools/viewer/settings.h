/// The first view, from the command line.
#ifndef BK_VIEWER_SETTINGS_H
#define BK_VIEWER_SETTINGS_H

#include "camera.h"
#include "source.h"

/// The words of --show, as bits.
enum {
    SHOW_START = 1,
    SHOW_END = 2,
    SHOW_RESOLVED = 4,
    SHOW_PAIRS = 8,
    SHOW_ZONES = 16,
    SHOW_WIREFRAME = 32,
    SHOW_X_RAY = 64,
    SHOW_PANEL = 128,
};

typedef struct settings {
    double frame;
    unsigned shown; ///< SHOW_ bits.
    camera eye;     ///< Its direction, and the size of the window.
} settings;

bk_status settings_parse(const arguments *args, settings *first, bk_error *error);

/// Refuses what the source cannot show.
bk_status settings_check(const settings *first, const source *origin, bk_error *error);

#endif
