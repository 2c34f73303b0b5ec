// What only a program may do: this is not in the libraries, and has global state.
#ifndef BK_SYSTEM_PROGRAM_H
#define BK_SYSTEM_PROGRAM_H

#include "files.h"

#include <stdio.h>

/// Makes main's arguments what a POSIX shell would pass: UTF-8, with wildcards expanded. False if
/// memory runs out.
bool bk_fetch_arguments(int *argc, char ***argv);

/// After this the standard streams carry UTF-8 unchanged, and a write that cannot be done fails
/// without ending the process.
void bk_prepare_streams(void);

/// Whether standard error is a terminal that obeys escape sequences.
bool bk_has_terminal(void);

/// From now on Ctrl-C, a closed terminal or a request to end is only noted. A second one ends the
/// program at once.
void bk_catch_interruptions(void);

bool bk_is_interrupted(void);

/// Ends the program as the interruption would have. Only then does a shell's loop end too.
void bk_die_of_interruption(void);

enum { BK_STREAM_COUNT = 3 };

/// Runs a program of the PATH with one plain option, on these standard streams, and waits for it.
/// Returns an errno value if it could not be started, and else 0.
int bk_run_program(const char *name, const char *option, FILE *const streams[BK_STREAM_COUNT],
                   bool *has_succeeded);

/// Continues as the program `name` from this one's folder, with the arguments after `argv[1]`. If
/// that fails, it returns an errno value and the path that it tried.
int bk_become_program(const char *name, char **argv, char path[BK_PATH_SIZE]);

/// False also where that cannot be known.
bool bk_process_has_ended(int32_t id);

/// The most bytes that this process has had resident.
size_t bk_peak_memory(void);

void bk_allow_many_files(void);

#endif
