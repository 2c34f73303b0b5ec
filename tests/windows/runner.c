// Runs each test in a process of its own, as Criterion does.
// Usage: test-NAME [PART]    runs the tests whose "suite/name" holds PART
#include "criterion/criterion.h"

#include <process.h>
#include <stdarg.h>

enum { PASSED = 0, FAILED = 1, SKIPPED = 77, LONGEST_NAME = 256 };

#define IN_CHILD "--in-child"

static runner_entry *entries;
static void (*clean_up)(void);
static bool has_failed;

void runner_add(runner_entry *entry) {
    entry->next = entries;
    entries = entry;
}

void runner_log(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    printf("    ");
    vprintf(format, arguments);
    printf("\n");
    va_end(arguments);
}

void runner_fail(const char *file, int line, const char *check, const char *format, ...) {
    has_failed = true;
    va_list arguments;
    va_start(arguments, format);
    printf("    %s:%d: %s: ", file, line, check);
    vprintf(format, arguments);
    printf("\n");
    va_end(arguments);
}

void runner_end(bool skips) {
    void (*const last)(void) = clean_up;
    clean_up = NULL;
    if (last) last();
    exit(has_failed ? FAILED : skips ? SKIPPED : PASSED);
}

static void run_here(const runner_entry *test) {
    runner_entry settings = {0};
    for (const runner_entry *entry = entries; entry; entry = entry->next)
        if (!entry->body && strcmp(entry->suite, test->suite) == 0) settings = *entry;
    if (settings.init) settings.init();
    if (test->init) test->init();
    clean_up = settings.fini ? settings.fini : test->fini;
    test->body();
    if (settings.fini && test->fini) test->fini();
    runner_end(false);
}

/// Why the test is not run on Windows, or NULL.
static const char *reason_to_leave_out(const char *name) {
    static const char *const rows[][2] = {
#include "left_out.inc"
    };
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++)
        if (strstr(name, rows[i][0])) return rows[i][1];
    return NULL;
}

int main(int argc, char **argv) {
    const bool is_child = argc == 3 && strcmp(argv[1], IN_CHILD) == 0;
    int passed = 0, skipped = 0, failed = 0;
    for (const runner_entry *test = entries; test; test = test->next) {
        if (!test->body) continue;
        char name[LONGEST_NAME];
        snprintf(name, sizeof name, "%s/%s", test->suite, test->name);
        if (is_child && strcmp(name, argv[2]) == 0) run_here(test);
        if (is_child || (argc > 1 && !strstr(name, argv[1]))) continue;
        const char *reason = reason_to_leave_out(name);
        if (reason) runner_log("%s", reason);
        fflush(stdout);
        const intptr_t code =
            reason ? SKIPPED : _spawnl(_P_WAIT, argv[0], "test", IN_CHILD, name, NULL);
        ++*(code == PASSED ? &passed : code == SKIPPED ? &skipped : &failed);
        if (code == SKIPPED) printf("skipped %s\n", name);
        else if (code != PASSED) printf("FAILED %s with code %#x\n", name, (unsigned)code);
    }
    printf("%d passed, %d skipped, %d failed\n", passed, skipped, failed);
    return failed || passed + skipped == 0;
}
