// The bodies of posix.h, and what tests/io/scratch_posix.c has for other systems.
#include "host/system/windows/win32.h"
#include "tests/io/scratch.h"

#include <locale.h>
#include <process.h>

int posix_truncate(const char *path, int64_t size) {
    const int file = bk_open(path, BK_OPEN_UPDATE);
    return file >= 0 && bk_set_file_size(file, (uint64_t)size) ? close(file) : -1;
}

int link(const char *from, const char *to) {
    return CreateHardLinkA(to, from, NULL) ? 0 : -1;
}

bool enter_new_folder(char *path, size_t size) {
    char parent[MAX_PATH + 1];
    if (!GetTempPathA(sizeof parent, parent)) return false;
    snprintf(path, size, "%sbuckram-test-%d-%llu", parent, getpid(), GetTickCount64());
    return bk_make_folder(path, true) && chdir(path) == 0;
}

static void remove_tree(const char *path) {
    bk_listing *listing = bk_listing_open(path);
    for (const char *name; listing && (name = bk_listing_next(listing));) {
        char inner[BK_PATH_SIZE];
        snprintf(inner, sizeof inner, "%s/%s", path, name);
        if (strspn(name, ".") < strlen(name)) remove_tree(inner);
    }
    if (listing) bk_listing_close(listing);
    bk_wide_path wide;
    if (!bk_widen_path(path, &wide)) return;
    SetFileAttributesW(wide.text, FILE_ATTRIBUTE_NORMAL);
    if (!DeleteFileW(wide.text)) RemoveDirectoryW(wide.text);
}

void leave_and_remove_folder(const char *path) {
    chdir("/");
    remove_tree(path);
}

static HANDLE create_inherited(const char *path) {
    SECURITY_ATTRIBUTES inherited = {sizeof inherited, NULL, TRUE};
    return CreateFileA(path, GENERIC_WRITE, BK_SHARE_ALL, &inherited, CREATE_ALWAYS, 0, NULL);
}

int run_program(char *const argv[], const char *out_path, const char *err_path) {
    if (strcmp(argv[0] + strlen(argv[0]) - strnlen(argv[0], 4), ".exe") != 0)
        cr_skip_test("Windows has no %s", argv[0]);
    char line[4096] = "";
    for (; *argv; argv++) {
        const char *quote = strpbrk(*argv, " \t") ? "\"" : "";
        size_t used = strlen(line);
        used += (size_t)snprintf(line + used, sizeof line - used, "%s", quote);
        cr_assert_lt(used + 2 * strlen(*argv) + 3, sizeof line);
        for (const char *c = *argv; *c; line[used++] = *c++)
            if (*c == '"') line[used++] = '\\';
        snprintf(line + used, sizeof line - used, "%s ", quote);
    }
    wchar_t wide[sizeof line];
    cr_assert(MultiByteToWideChar(CP_UTF8, 0, line, -1, wide, sizeof line));
    STARTUPINFOW start = {.cb = sizeof start,
                          .dwFlags = STARTF_USESTDHANDLES,
                          .hStdOutput = create_inherited(out_path),
                          .hStdError = create_inherited(err_path)};
    PROCESS_INFORMATION child;
    DWORD code = 0;
    cr_assert(CreateProcessW(NULL, wide, NULL, NULL, TRUE, 0, NULL, NULL, &start, &child));
    WaitForSingleObject(child.hProcess, INFINITE);
    cr_assert(GetExitCodeProcess(child.hProcess, &code) && code < 256, "it died with %#lx", code);
    HANDLE handles[] = {start.hStdOutput, start.hStdError, child.hThread, child.hProcess};
    for (size_t i = 0; i < LENGTH(handles); i++) CloseHandle(handles[i]);
    if (code == 4 && strstr(read_text(err_path), "no OpenCL loader ("))
        cr_skip_test("it needs OpenCL");
    return (int)code;
}

void enter_comma_locale(void) {
    cr_assert(setlocale(LC_NUMERIC, "de-DE"));
    cr_assert_eq(strtod("0,5", NULL), 0.5);
}
