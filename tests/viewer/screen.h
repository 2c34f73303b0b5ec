/// An X server for each test, the viewer's window on it, and a hand on its mouse and keys.
///
/// Beside the files of program.h, the scratch folder holds:
///
///   frames/     f1, f2, f3 and f10.obj: a triangle that faces z, and moves along x by 2 a frame
///   sheet.json  a sheet that faces z, and floats without gravity
#ifndef BUCKRAM_TESTS_VIEWER_SCREEN_H
#define BUCKRAM_TESTS_VIEWER_SCREEN_H

#include "picture.h"
#include "tests/cli/program.h"

#define SCREEN_SUITE(name) TestSuite(name, .init = screen_enter, .fini = screen_leave)

enum { SCREEN_WIDTH = 584, SCREEN_HEIGHT = 240, PANEL_WIDTH = 264 };

void screen_enter(void);
void screen_leave(void);

/// Starts Xvfb, or skips the test if it is not installed.
void require_display(void);

/// Runs `buckram view`, looking along -z, with the words of `line`. The window fills the screen.
void open_viewer(const char *line);

/// Presses Q, and expects exit code 0. Returns what the viewer printed on stderr.
const char *quit_viewer(void);

/// Runs xdotool with the words that the format gives.
__attribute__((format(printf, 1, 2))) void act(const char *format, ...);

/// What the screen shows beside the panel, after a short pause. It fails the test after so many
/// calls in a row that the viewer must be stuck; `awaited` is for that message.
picture look(const char *awaited, int attempt);

bool title_contains(const char *part);

/// Looks at the screen, into `seen`, until the condition holds.
#define AWAIT(seen, condition) \
    for (int attempt = 0; (seen) = look(#condition, attempt), !(condition); attempt++) { \
    }

#endif
