#define _DARWIN_C_SOURCE // For ru_maxrss.
#include "../program.h"

#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>

extern char **environ; // NOLINT(readability-redundant-declaration): only some systems declare it.

#ifdef __APPLE__
#define RESIDENT_UNIT 1
#define MOST_OPEN_FILES OPEN_MAX // The hard limit may be infinite, which the soft one may not be.
#else
#define RESIDENT_UNIT 1024
#define MOST_OPEN_FILES RLIM_INFINITY
#endif

static volatile sig_atomic_t caught_signal;

bool bk_fetch_arguments(int *argc, char ***argv) {
    (void)argc, (void)argv;
    return true;
}

void bk_prepare_streams(void) {
    // A size limit or a reader that has gone then fails a write, as a full disk does.
    signal(SIGXFSZ, SIG_IGN);
    signal(SIGPIPE, SIG_IGN);
    // A file that the command opens would otherwise take the number of a closed stream, and get the
    // report. Writes to these descriptors still fail.
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0 && open("/dev/null", O_RDONLY) < 0) return;
}

bool bk_has_terminal(void) {
    const char *terminal = getenv("TERM");
    return isatty(STDERR_FILENO) && !(terminal && strcmp(terminal, "dumb") == 0);
}

static void catch_signal(int number) {
    caught_signal = number;
}

// A signal that is ignored, as under nohup, stays so.
void bk_catch_interruptions(void) {
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    struct sigaction action = {.sa_handler = catch_signal, .sa_flags = SA_RESETHAND | SA_RESTART};
    sigemptyset(&action.sa_mask);
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        struct sigaction before;
        if (sigaction(numbers[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(numbers[i], &action, NULL);
    }
}

bool bk_is_interrupted(void) {
    return caught_signal != 0;
}

void bk_die_of_interruption(void) {
    raise(caught_signal);
}

int bk_run_program(const char *name, const char *option, FILE *const streams[BK_STREAM_COUNT],
                   bool *has_succeeded) {
    char *const words[] = {(char *)name, (char *)option, NULL};
    posix_spawn_file_actions_t actions;
    int failure = posix_spawn_file_actions_init(&actions);
    if (failure) return failure;
    for (int k = 0; !failure && k < BK_STREAM_COUNT; k++)
        failure = posix_spawn_file_actions_adddup2(&actions, fileno(streams[k]), k);
    pid_t child = 0;
    if (!failure) failure = posix_spawnp(&child, name, &actions, NULL, words, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (failure) return failure;
    int ending = 0;
    while (waitpid(child, &ending, 0) < 0 && errno == EINTR) continue;
    *has_succeeded = WIFEXITED(ending) && WEXITSTATUS(ending) == 0;
    return 0;
}

int bk_become_program(const char *name, char **argv, char path[BK_PATH_SIZE]) {
    const size_t room = BK_PATH_SIZE - strlen(name);
    memset(path, 0, BK_PATH_SIZE);
    if (readlink("/proc/self/exe", path, room - 1) < 0) snprintf(path, room, "%s", *argv);
    char *slash = strrchr(path, '/');
    memcpy(slash ? slash + 1 : path, name, strlen(name) + 1);

    char *const command = argv[1];
    argv[1] = path;
    execvp(path, argv + 1);
    argv[1] = command;
    return errno;
}

bool bk_process_has_ended(int32_t id) {
    return kill(id, 0) != 0 && errno == ESRCH;
}

size_t bk_peak_memory(void) {
    struct rusage usage = {0};
    getrusage(RUSAGE_SELF, &usage);
    return RESIDENT_UNIT * (size_t)usage.ru_maxrss;
}

void bk_allow_many_files(void) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
    const rlim_t most = limit.rlim_max < MOST_OPEN_FILES ? limit.rlim_max : MOST_OPEN_FILES;
    if (limit.rlim_cur < most) limit.rlim_cur = most;
    setrlimit(RLIMIT_NOFILE, &limit);
}
