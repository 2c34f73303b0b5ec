/// Runs a command, then prints its peak resident bytes as the last line of standard output.
///
/// A child's peak starts at its parent's, so the driver, which holds whole meshes, cannot measure
/// its own children. This small process stands in between.
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CANNOT_RUN = 127, SIGNALLED = 128 }; // The shell's exit codes.

int main(int argc, char **argv) {
    if (argc < 2) {
        fputs("usage: peak_memory COMMAND [ARGUMENT...]\n", stderr);
        return 2;
    }
    const pid_t child = fork();
    if (child == 0) {
        execvp(argv[1], argv + 1);
        perror(argv[1]);
        _exit(CANNOT_RUN);
    }
    int status;
    struct rusage usage;
    if (child < 0 || waitpid(child, &status, 0) < 0 || getrusage(RUSAGE_CHILDREN, &usage) != 0) {
        perror("peak_memory");
        return CANNOT_RUN;
    }
    printf("%lld\n", 1024LL * usage.ru_maxrss);
    return WIFEXITED(status) ? WEXITSTATUS(status) : SIGNALLED + WTERMSIG(status);
}
