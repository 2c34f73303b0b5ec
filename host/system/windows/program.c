#include "../program.h"

#include "win32.h"

#include <fcntl.h>
#include <io.h>
#include <psapi.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <wchar.h>

static UINT earlier_code_page; ///< The console's, which outlives the program. 0 without a console.
static atomic_bool is_catching, is_interrupted;

/// The C runtime's parser of the command line, which MinGW's headers lack.
int _configure_wide_argv(int mode);
enum { UNEXPANDED = 1 };

/// The words last as long as the program.
static struct {
    char **items;
    size_t count;
} words;

/// Adds the first `length` characters of `folder`, and then `name`.
static bool add_word(const wchar_t *folder, size_t length, const wchar_t *name) {
    const size_t size = 3 * (length + wcslen(name)) + 1;
    char *word = malloc(size);
    char **items = word ? realloc(words.items, (words.count + 2) * sizeof *items) : NULL;
    if (!items) {
        free(word);
        return false;
    }
    words.items = items;
    const size_t used =
        (size_t)WideCharToMultiByte(CP_UTF8, 0, folder, (int)length, word, (int)size, NULL, NULL);
    bk_narrow(name, word + used, size - used);
    words.items[words.count++] = word;
    words.items[words.count] = NULL;
    return true;
}

static int by_text(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

/// No name may hold a wildcard, so quotes need not protect one. As in a POSIX shell, matches are
/// sorted, names that begin with a dot are left out, and a pattern without a match stays.
static bool add_matches(const wchar_t *pattern) {
    const wchar_t *name = pattern + wcslen(pattern);
    while (name > pattern && !wcschr(L"/\\:", name[-1])) name--;
    const size_t first = words.count;
    bool fits = true;
    WIN32_FIND_DATAW found;
    HANDLE search = wcspbrk(name, L"*?") ? FindFirstFileW(pattern, &found) : INVALID_HANDLE_VALUE;
    if (search != INVALID_HANDLE_VALUE) {
        do {
            if (*found.cFileName != L'.')
                fits = add_word(pattern, (size_t)(name - pattern), found.cFileName);
        } while (fits && FindNextFileW(search, &found));
        FindClose(search);
    }
    if (words.count == first) return fits && add_word(L"", 0, pattern);
    qsort(words.items + first, words.count - first, sizeof *words.items, by_text);
    return fits;
}

bool bk_fetch_arguments(int *argc, char ***argv) {
    if (_configure_wide_argv(UNEXPANDED) != 0) return false;
    for (wchar_t **word = __wargv; *word; word++)
        if (!add_matches(*word)) return false;
    *argc = (int)words.count;
    *argv = words.items;
    return true;
}

static void restore_console(void) {
    if (earlier_code_page) SetConsoleOutputCP(earlier_code_page);
}

/// Runs on a thread of its own. FALSE lets Windows end the process.
static BOOL WINAPI take_event(DWORD event) {
    if (!is_catching || atomic_exchange(&is_interrupted, true)) {
        restore_console();
        return FALSE;
    }
    // Once its window is closed, the process ends when this returns, or after five seconds.
    if (event != CTRL_C_EVENT && event != CTRL_BREAK_EVENT) Sleep(INFINITE);
    return TRUE;
}

static void flush_and_restore_console(void) {
    fflush(NULL);
    restore_console();
}

void bk_prepare_streams(void) {
    _setmode(STDOUT_FILENO, _O_BINARY);
    _setmode(STDERR_FILENO, _O_BINARY);
    earlier_code_page = GetConsoleOutputCP();
    SetConsoleOutputCP(CP_UTF8);
    SetConsoleCtrlHandler(take_event, TRUE);
    atexit(flush_and_restore_console);
}

bool bk_has_terminal(void) {
    HANDLE console = GetStdHandle(STD_ERROR_HANDLE);
    DWORD mode = 0;
    return GetConsoleMode(console, &mode) &&
           SetConsoleMode(console, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
}

void bk_catch_interruptions(void) {
    is_catching = true;
}

bool bk_is_interrupted(void) {
    return is_interrupted;
}

void bk_die_of_interruption(void) {
    exit((int)STATUS_CONTROL_C_EXIT);
}

static int last_failure(void) {
    bk_fail_as_windows();
    return errno;
}

/// Left to itself, CreateProcess would look in the working folder first.
static bool find_on_path(const wchar_t *name, bk_wide_path *program) {
    static wchar_t folders[SHRT_MAX];
    if (!GetEnvironmentVariableW(L"PATH", folders, SHRT_MAX)) return false;
    const DWORD length = SearchPathW(folders, name, L".exe", BK_PATH_SIZE, program->text, NULL);
    return length > 0 && length < BK_PATH_SIZE;
}

int bk_run_program(const char *name, const char *option, FILE *const streams[BK_STREAM_COUNT],
                   bool *has_succeeded) {
    char line[MAX_PATH];
    wchar_t wide_name[MAX_PATH], wide_line[MAX_PATH];
    snprintf(line, sizeof line, "%s %s", name, option);
    bk_wide_path program;
    if (!MultiByteToWideChar(CP_UTF8, 0, name, -1, wide_name, MAX_PATH) ||
        !MultiByteToWideChar(CP_UTF8, 0, line, -1, wide_line, MAX_PATH))
        return last_failure();
    if (!find_on_path(wide_name, &program)) return ENOENT;
    STARTUPINFOW start = {.cb = sizeof start, .dwFlags = STARTF_USESTDHANDLES};
    HANDLE *const handles[] = {&start.hStdInput, &start.hStdOutput, &start.hStdError};
    for (int k = 0; k < BK_STREAM_COUNT; k++) {
        *handles[k] = bk_handle_of(fileno(streams[k]));
        if (!SetHandleInformation(*handles[k], HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT))
            return last_failure();
    }
    PROCESS_INFORMATION child;
    if (!CreateProcessW(program.text, wide_line, NULL, NULL, TRUE, 0, NULL, NULL, &start, &child))
        return last_failure();
    DWORD code = 1;
    WaitForSingleObject(child.hProcess, INFINITE);
    *has_succeeded = GetExitCodeProcess(child.hProcess, &code) && code == 0;
    CloseHandle(child.hThread);
    CloseHandle(child.hProcess);
    return 0;
}

// The only such program is the viewer, which is not built for Windows.
int bk_become_program(const char *name, char **argv, char path[BK_PATH_SIZE]) {
    (void)argv;
    snprintf(path, BK_PATH_SIZE, "%s", name);
    return ENOENT;
}

bool bk_process_has_ended(int32_t id) {
    HANDLE process = OpenProcess(SYNCHRONIZE, FALSE, (DWORD)id);
    if (!process) return GetLastError() == ERROR_INVALID_PARAMETER;
    const bool has_ended = WaitForSingleObject(process, 0) == WAIT_OBJECT_0;
    CloseHandle(process);
    return has_ended;
}

size_t bk_peak_memory(void) {
    PROCESS_MEMORY_COUNTERS counters = {0};
    GetProcessMemoryInfo(GetCurrentProcess(), &counters, sizeof counters);
    return counters.PeakWorkingSetSize;
}

// The C library allows 8192 descriptors, and no call raises that.
void bk_allow_many_files(void) {}
