#include "screen.h"

#include <X11/Xlib.h>
#include <X11/Xutil.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

extern char **environ;

enum { MOST_ATTEMPTS = 3000, PAUSE_NANOSECONDS = 20000000 };

// Each test runs in a process of its own.
static pid_t server, viewer;
static Display *display;

void screen_enter(void) {
    program_enter();
    unsetenv("DISPLAY"); // No test may open a window on the user's own desktop.
    unsetenv("WAYLAND_DISPLAY");
    setenv("LP_NUM_THREADS", "1", 1);
    cr_assert_eq(mkdir("frames", 0700), 0);
    write_text("frames/f1.obj", FLOOR);
    write_text("frames/f2.obj", "v 2 0 0\nv 3 0 0\nv 2 1 0\nf 1 2 3\n");
    write_text("frames/f3.obj", "v 4 0 0\nv 5 0 0\nv 4 1 0\nf 1 2 3\n");
    write_text("frames/f10.obj", "v 6 0 0\nv 7 0 0\nv 6 1 0\nf 1 2 3\n");
    write_text("sheet.json", "{\"gravity\": [0, 0, 0], \"resolution\": 5, \"objects\": [{\"kind\": "
                             "\"cloth\", \"shape\": {\"type\": \"sheet\"}, \"rotate\": {\"axis\": "
                             "[1, 0, 0], \"degrees\": 90}}]}");
}

static void stop(pid_t child) {
    if (child == 0) return;
    kill(child, SIGTERM);
    waitpid(child, NULL, 0);
}

void screen_leave(void) {
    stop(viewer);
    if (display) XCloseDisplay(display);
    stop(server);
    program_leave();
}

// Returns 0 if the program is absent.
static pid_t start(char *const argv[], const char *err_path) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, err_path, O_WRONLY | O_CREAT, 0600);
    pid_t child = 0;
    const int failure = posix_spawnp(&child, argv[0], &actions, NULL, argv, environ);
    posix_spawn_file_actions_destroy(&actions);
    return failure ? 0 : child;
}

void require_display(void) {
    // The server picks a free number and writes it when it is ready. It ends with its last client,
    // so that even a test that crashes leaves nothing running.
    int ends[2];
    cr_assert_eq(pipe(ends), 0);
    char descriptor[16], size[32], name[16] = ":";
    snprintf(descriptor, sizeof descriptor, "%d", ends[1]);
    snprintf(size, sizeof size, "%dx%dx24", SCREEN_WIDTH, SCREEN_HEIGHT);
    server = start((char *[]){"Xvfb", "-displayfd", descriptor, "-screen", "0", size, "-nolisten",
                              "tcp", "-terminate", NULL},
                   "server.log");
    close(ends[1]);
    if (!server) cr_skip_test("Xvfb is not installed");
    FILE *answer = fdopen(ends[0], "r");
    cr_assert(answer && fgets(name + 1, sizeof name - 1, answer), "%s", read_text("server.log"));
    fclose(answer);
    name[strcspn(name, "\n")] = '\0';
    setenv("DISPLAY", name, 1);
    display = XOpenDisplay(name);
    cr_assert(display);
}

void open_viewer(const char *line) {
    require_display();
    char words[LONGEST_LINE], *argv[MOST_WORDS] = {BK_PROGRAM};
    snprintf(words, sizeof words, "view --backend cpu --threads 1 --orbit 0,0 --size %dx%d %s",
             SCREEN_WIDTH, SCREEN_HEIGHT, line);
    split_words(words, argv + 1);
    viewer = start(argv, "viewer.log");
    cr_assert(viewer);
}

static void pause_before(const char *awaited, int attempt) {
    cr_assert_lt(attempt, MOST_ATTEMPTS, "never saw %s\n%s", awaited, read_text("viewer.log"));
    nanosleep(&(struct timespec){.tv_nsec = PAUSE_NANOSECONDS}, NULL);
}

const char *quit_viewer(void) {
    act("key q");
    int status = 0;
    for (int attempt = 0; waitpid(viewer, &status, WNOHANG) == 0; attempt++)
        pause_before("the viewer's end", attempt);
    viewer = 0;
    cr_expect(WIFEXITED(status) && WEXITSTATUS(status) == 0, "%s", read_text("viewer.log"));
    return read_text("viewer.log");
}

void act(const char *format, ...) {
    char words[LONGEST_LINE], *argv[MOST_WORDS] = {"xdotool"};
    va_list values;
    va_start(values, format);
    vsnprintf(words, sizeof words, format, values);
    va_end(values);
    split_words(words, argv + 1);
    const int code = run_program(argv, "hand.out", "hand.log");
    if (code == -1) cr_skip_test("xdotool is not installed");
    cr_assert_eq(code, 0, "%s", read_text("hand.log"));
}

picture look(const char *awaited, int attempt) {
    pause_before(awaited, attempt);
    if (waitpid(viewer, NULL, WNOHANG) != 0) viewer = 0;
    cr_assert(viewer, "the viewer ended before %s\n%s", awaited, read_text("viewer.log"));
    XImage *image = XGetImage(display, DefaultRootWindow(display), 0, 0, SCREEN_WIDTH,
                              SCREEN_HEIGHT, AllPlanes, ZPixmap);
    cr_assert(image);
    picture seen = {.width = SCREEN_WIDTH, .height = SCREEN_HEIGHT};
    for (int y = 0; y < SCREEN_HEIGHT; y++)
        for (int x = PANEL_WIDTH; x < SCREEN_WIDTH; x++) {
            const unsigned long pixel = XGetPixel(image, x, y);
            picture_add(&seen, x, y,
                        (uint8_t[]){(uint8_t)(pixel >> 16), (uint8_t)(pixel >> 8), (uint8_t)pixel});
        }
    XDestroyImage(image);
    return seen;
}

bool title_contains(const char *part) {
    Window root, parent, *windows = NULL;
    unsigned count = 0;
    XQueryTree(display, DefaultRootWindow(display), &root, &parent, &windows, &count);
    bool found = false;
    for (unsigned i = 0; i < count; i++) {
        char *title = NULL;
        if (XFetchName(display, windows[i], &title) && strstr(title, part)) found = true;
        XFree(title);
    }
    XFree(windows);
    return found;
}
