/// Comes before each source of the tests on Windows, so that they need no change. It supplies the
/// POSIX calls that they use, and skips a test that reaches one that Windows cannot have.
#ifndef BUCKRAM_TESTS_WINDOWS_POSIX_H
#define BUCKRAM_TESTS_WINDOWS_POSIX_H

#include "criterion/criterion.h"

#include <direct.h>
#include <fcntl.h>
#include <signal.h>
#include <stdint.h>
#include <sys/stat.h>
#include <unistd.h>

#define mkdir(path, mode) _mkdir(path)
#define setenv(name, value, replaces) _putenv_s(name, value)
#define unsetenv(name) _putenv_s(name, "")
#define truncate posix_truncate
#define lockf(descriptor, how, size) 0 // It makes tests take turns at a driver's compiler.
#undef environ                         // It is only declared, for posix_spawn.
#define O_CLOEXEC _O_NOINHERIT

int posix_truncate(const char *path, int64_t size);
int link(const char *from, const char *to);

static inline char *stpcpy(char *to, const char *from) {
    return strcpy(to, from) + strlen(from);
}

/// Only as aligned as malloc's blocks, since `free` takes no others.
static inline int posix_memalign(void **block, size_t alignment, size_t size) {
    (void)alignment;
    return !(*block = malloc(size));
}

static inline int posix_lacks(const char *name, ...) {
    cr_skip_test("Windows has no %s", name);
}

#define fork() posix_lacks("fork")
#define flock(descriptor, how) posix_lacks("flock")
#define kill(process, number) posix_lacks("kill", process, number)
#define lstat(...) posix_lacks("lstat", __VA_ARGS__)
#define mkfifo(...) posix_lacks("mkfifo", __VA_ARGS__)
#define pipe(ends) posix_lacks("pipe", ends)
#define symlink(...) posix_lacks("symlink for ordinary users", __VA_ARGS__)
#define getrlimit(which, limit) posix_lacks("getrlimit", limit)
#define setrlimit(which, ...) posix_lacks("setrlimit", __VA_ARGS__)
#define glob(...) posix_lacks("glob", __VA_ARGS__)
#define globfree(found) posix_lacks("glob")
#define wait(status) posix_lacks("wait", status)
#define umask(mask) posix_lacks("modes of files")
#define waitpid(...) posix_lacks("waitpid", __VA_ARGS__)
#define posix_spawn(child, path, actions, attributes, words, environment) \
    posix_lacks("posix_spawn", child, words)
#define posix_spawn_file_actions_init(...) posix_lacks("posix_spawn", __VA_ARGS__)
#define posix_spawn_file_actions_adddup2 posix_spawn_file_actions_init
#define posix_spawn_file_actions_addopen posix_spawn_file_actions_init
#define posix_spawn_file_actions_destroy posix_spawn_file_actions_init

// What those calls take and give.
enum { O_NONBLOCK, SIGKILL, SIGXFSZ };
#define S_ISLNK(mode) 0
#define WIFEXITED(status) 0
#define WIFSIGNALED(status) 0
#define WEXITSTATUS(status) 0
#define WTERMSIG(status) 0
typedef int posix_spawn_file_actions_t;
typedef struct {
    size_t gl_pathc;
    char **gl_pathv;
} glob_t;
struct rlimit {
    uint64_t rlim_cur, rlim_max;
};

#endif
