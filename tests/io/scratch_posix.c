// What tests/windows/posix.c has for Windows.
#include "scratch.h"

#include <fcntl.h>
#include <ftw.h>
#include <locale.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ;

bool enter_new_folder(char *path, size_t size) {
    const char *parent = getenv("TMPDIR");
    snprintf(path, size, "%s/buckram-test-XXXXXX", parent && *parent == '/' ? parent : "/tmp");
    return mkdtemp(path) && chdir(path) == 0;
}

static int remove_entry(const char *path, const struct stat *about, int kind, struct FTW *place) {
    (void)about, (void)kind, (void)place;
    return remove(path);
}

void leave_and_remove_folder(const char *path) {
    nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

int run_program(char *const argv[], const char *out_path, const char *err_path) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    const int mode = O_WRONLY | O_CREAT | O_TRUNC;
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, out_path, mode, 0600);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, err_path, mode, 0600);
    pid_t child = 0;
    const int failure = posix_spawnp(&child, argv[0], &actions, NULL, argv, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (failure) return -1;
    int status = 0;
    cr_assert_eq(waitpid(child, &status, 0), child);
    cr_assert(WIFEXITED(status), "%s died of signal %d", argv[0], WTERMSIG(status));
    return WEXITSTATUS(status);
}

void enter_comma_locale(void) {
#ifndef __GLIBC__
    cr_skip_test("only glibc comes with localedef");
#endif
    write_text("charmap", "<code_set_name> ANSI_X3.4-1968\n<escape_char> /\nCHARMAP\n"
                          "<U0000>..<U007F> /x00\nEND CHARMAP\n");
    write_text("source", "LC_NUMERIC\ndecimal_point \",\"\nthousands_sep \".\"\ngrouping 3\n"
                         "END LC_NUMERIC\n");
    // It warns of the categories that are missing, so its exit code says nothing.
    run_program((char *[]){"localedef", "-c", "-f", "./charmap", "-i", "./source", "./comma", NULL},
                "log", "log");
    char folder[4096];
    cr_assert(getcwd(folder, sizeof folder));
    setenv("LOCPATH", folder, 1);
    cr_assert(setlocale(LC_NUMERIC, "comma"), "localedef made no locale: %s", read_text("log"));
    cr_assert_eq(strtod("0,5", NULL), 0.5);
}
