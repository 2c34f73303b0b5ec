// The libraries on Windows, in a host that has no manifest and an ANSI code page.
#include "host/backend/opencl/opencl.h"
#include "host/io/path.h"
#include "host/system/windows/win32.h"
#include "tests/support/contexts.h"

#include <xmmintrin.h>

SCRATCH_LIBRARY_SUITE(windows);

static const double point[] = {1, 2, 3};

static bk_status write_point(const char *path, bk_error *error) {
    return bk_mesh_write(path, bk_doubles(point, 1, 0), bk_indices(NULL, 0), NULL, 0, error);
}

static void expect_point(const char *path) {
    expect_mesh(good_mesh(path), point, 1, NULL, 0);
}

Test(windows, names_are_utf8) {
    cr_assert(CreateDirectoryW(L"ткань", NULL));
    for (int pass = 0; pass < 2; pass++)
        cr_assert_eq(write_point("ткань\\布🧵.obj", NULL), BK_OK);
    cr_expect_neq(GetFileAttributesW(L"ткань\\布🧵.obj"), INVALID_FILE_ATTRIBUTES);
    expect_point("ТКАНЬ/布🧵.OBJ");
}

Test(windows, a_path_may_be_longer_than_260_characters) {
    char path[1000] = "";
    while (strlen(path) < 600) strcat(path, "a folder with a long name\\");
    strcat(path, "point.ply");
    cr_assert(bk_make_parents(path, false));
    for (int pass = 0; pass < 2; pass++) cr_assert_eq(write_point(path, NULL), BK_OK);
    expect_point(path);
}

Test(windows, names_that_it_forbids_are_refused) {
    static const char *const names[] = {"what?.obj", "hidden:stream.obj", "caf\xe9.obj"};
    for (size_t i = 0; i < LENGTH(names); i++) {
        bk_error error = {0};
        cr_expect_neq(write_point(names[i], &error), BK_OK);
        expect_contains(error.message, "not UTF-8, or Windows forbids it");
    }
    cr_expect_eq(count_files(), 0);
}

Test(windows, text_has_the_bytes_of_other_systems) {
    cr_assert_eq(write_point("point.obj", NULL), BK_OK);
    cr_expect_str_eq(read_text("point.obj"), "v 1 2 3\n");
}

static HANDLE hold(const char *path, DWORD sharing) {
    HANDLE held = CreateFileA(path, GENERIC_READ, sharing, NULL, OPEN_EXISTING, 0, NULL);
    cr_assert_neq(held, INVALID_HANDLE_VALUE);
    return held;
}

Test(windows, a_file_that_another_program_holds_stays_whole) {
    write_text("out.obj", "earlier");
    for (DWORD writing = 0; writing <= FILE_SHARE_WRITE; writing += FILE_SHARE_WRITE) {
        HANDLE held = hold("out.obj", FILE_SHARE_READ | writing);
        bk_error error = {0};
        cr_expect_neq(write_point("out.obj", &error), BK_OK);
        expect_contains(error.message, "Another program has it open");
        CloseHandle(held);
        cr_expect_str_eq(read_text("out.obj"), "earlier");
        cr_expect_eq(count_files(), 1);
    }
}

Test(windows, roots_are_told_from_names) {
    static const char *const rows[][3] = {{"C:a.ply", "a.ply", "C:"},
                                          {"C:\\a.ply", "a.ply", "C:\\"},
                                          {"c:/a.b\\c\\", "", "c:/a.b"},
                                          {"\\\\server\\share", "", "\\\\server\\share"},
                                          {"\\\\server\\share\\a", "a", "\\\\server\\share\\"},
                                          {"\\\\?\\UNC\\s\\t\\a", "a", "\\\\?\\UNC\\s\\t\\"},
                                          {"\\\\?\\C:\\a", "a", "\\\\?\\C:\\"}};
    for (size_t i = 0; i < LENGTH(rows); i++) {
        char folder[32];
        strcpy(folder, rows[i][0]);
        bk_path_cut_name(folder);
        cr_expect_str_eq(bk_path_name(rows[i][0]), rows[i][1], "%s", rows[i][0]);
        cr_expect_str_eq(folder, rows[i][2], "%s", rows[i][0]);
    }
    cr_expect_str_eq(bk_path_beside("a\\scene.json", "D:\\b.obj"), "D:\\b.obj");
    cr_expect_str_eq(bk_path_between("C:/a/", "C:/b/"), "../b/");
    cr_expect_str_eq(bk_path_between("C:/a/", "D:/b/"), "D:/b/");
    cr_expect_str_eq(bk_path_resolve("C:\\nowhere\\..\\nothing\\"), "C:/nothing");
    cr_expect_str_eq(bk_path_resolve("C:\\"), "C:/");
}

Test(windows, a_lock_bars_another_until_it_is_closed) {
    const int first = bk_open("journal", BK_OPEN_UPDATE),
              second = bk_open("journal", BK_OPEN_UPDATE);
    cr_assert(bk_lock_file(first));
    cr_expect(!bk_lock_file(second) && errno == EWOULDBLOCK);
    close(first);
    cr_expect(bk_lock_file(second));
    close(second);
}

Test(windows, kernels_are_cached_in_the_local_application_data) {
    cr_assert(SetEnvironmentVariableW(L"LOCALAPPDATA", L"Zoë\\Local"));
    char folder[BK_PATH_SIZE], path[BK_PATH_SIZE];
    bk_cache_folder(NULL, folder);
    cr_assert(bk_cache_path(folder, (const char *[]){"kernel"}, 1, path));
    for (int pass = 0; pass < 2; pass++)
        cr_assert(bk_cache_write(path, (const unsigned char *)"\n\x1a\r\n", 4));
    cr_expect_neq(GetFileAttributesW(L"Zoë\\Local\\buckram"), INVALID_FILE_ATTRIBUTES);
    size_t size = 0;
    const unsigned char *binary = bk_cache_read(&(bk_heap){0}, path, &size);
    cr_expect(binary && size == 4 && memcmp(binary, "\n\x1a\r\n", 4) == 0);
}

static void note_modes(void *modes, size_t begin, size_t end) {
    for (size_t k = begin; k < end; k++) ((unsigned *)modes)[k] = _mm_getcsr() & ~_MM_EXCEPT_MASK;
}

Test(windows, the_hosts_vector_modes_are_set_aside_and_put_back) {
    const unsigned hosts = _MM_MASK_MASK | _MM_FLUSH_ZERO_ON | _MM_ROUND_UP;
    unsigned modes[64] = {0};
    _mm_setcsr(hosts);
    bk_context_parallel_for(open_backend(BK_BACKEND_CPU), LENGTH(modes), 1, note_modes, modes);
    cr_expect_eq(_mm_getcsr() & ~_MM_EXCEPT_MASK, hosts);
    for (size_t k = 0; k < LENGTH(modes); k++) cr_assert_eq(modes[k], _MM_MASK_MASK);
}
