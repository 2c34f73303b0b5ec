// The program, as cmd.exe and PowerShell start it.
#include "host/system/windows/win32.h"
#include "tests/cli/program.h"

#define SCENE "{\"objects\": [{\"kind\": \"cloth\", \"mesh\": \"floor.obj\"}]}"
#define RUN "simulate scene.json --backend cpu --threads 1 -o out "

PROGRAM_SUITE(program);

Test(program, takes_and_prints_names_in_any_language) {
    cr_assert(CreateDirectoryW(L"кадры", NULL) && MoveFileW(L"t0.obj", L"кадры\\布0.obj") &&
              MoveFileW(L"t1.obj", L"кадры\\布1.obj"));
    expect_json(buckram_json(0, "detect кадры\\布0.obj кадры\\布1.obj"), "vertices", "4");
    buckram(0, "convert кадры -o фильм.pvd");
    cr_expect_neq(GetFileAttributesW(L"фильм_0001.vtp"), INVALID_FILE_ATTRIBUTES);
    expect_contains(buckram(2, "detect 无.obj 无.obj").err, "无.obj: cannot open");
}

Test(program, expands_wildcards) {
    expect_json(buckram_json(0, "detect t?.obj"), "vertices", "4");
    expect_json(buckram_json(0, "detect .\\drop*.obj"), "vertices", "1");
}

Test(program, knows_one_file_by_any_spelling) {
    expect_contains(buckram(2, "detect t0.obj t1.obj --pairs .\\T0.OBJ.").err, "an input");
    cr_assert_eq(link("t1.obj", "twin"), 0);
    expect_contains(buckram(2, "detect t0.obj t1.obj --pairs twin").err, "an input");
    expect_contains(buckram(2, "resolve t0.obj t1.obj -o Пары --pairs пАРЫ").err, "another output");
}

Test(program, writes_to_nul_and_to_standard_output) {
    buckram(0, "detect t0.obj t1.obj --pairs NUL");
    const char *table = buckram(0, "detect t0.obj t1.obj --pairs /dev/stdout").out;
    cr_expect(count_lines(table) == 2 && !strchr(table, '\r'), "%s", table);
}

Test(program, finds_the_files_of_a_scene_beside_it) {
    cr_assert(mkdir("set", 0) == 0 && rename("floor.obj", "set/floor.obj") == 0);
    write_text("set/scene.json", SCENE);
    buckram(0, "simulate set\\scene.json --frames 1 -o new\\out\\");
    cr_expect(exists("new/out/frame_0001.ply"));
}

Test(program, an_object_is_not_exported_to_a_device) {
    write_text(
        "scene.json",
        "{\"objects\": [{\"kind\": \"cloth\", \"mesh\": \"floor.obj\", \"name\": \"Nul\"}]}");
    buckram(0, RUN "--frames 1 --export pc2");
    cr_expect(exists("out/objects/Nul_.pc2"));
}

Test(program, a_repair_that_met_a_held_file_goes_on_from_there) {
    buckram(0, "generate kick --triangles 600 -o .");
    const char *repair = "resolve skirt --obstacle figure --backend cpu --threads 1 -o out";
    buckram(0, repair);
    HANDLE held = CreateFileA("out/frame_0005.ply", GENERIC_READ,
                              FILE_SHARE_READ | FILE_SHARE_WRITE, NULL, OPEN_EXISTING, 0, NULL);
    expect_contains(buckram(4, repair).err, "Another program has it open");
    cr_assert(CloseHandle(held) && rename("out/frame_0023.ply", "last.ply") == 0);
    expect_contains(buckram(0, repair).err, "resuming after frame");
    bk_file_status last;
    cr_assert(bk_examine("last.ply", &last));
    cr_expect_arr_eq(read_text("out/frame_0023.ply"), read_text("last.ply"), last.size);
    cr_expect_not(exists("out/buckram-journal"));
}

/// Returns once the endless run has reported a frame. It then stops at the full pipe.
static PROCESS_INFORMATION start_run(HANDLE *reports) {
    write_text("scene.json", SCENE);
    STARTUPINFOA start = {.cb = sizeof start, .dwFlags = STARTF_USESTDHANDLES};
    cr_assert(CreatePipe(reports, &start.hStdOutput, NULL, 0));
    cr_assert(SetHandleInformation(start.hStdOutput, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT));
    PROCESS_INFORMATION child;
    cr_assert(CreateProcessA(BK_PROGRAM, (char[]){"buckram " RUN "--json --frames 1000000"}, NULL,
                             NULL, TRUE, CREATE_NO_WINDOW, NULL, NULL, &start, &child));
    CloseHandle(start.hStdOutput);
    cr_assert(ReadFile(*reports, (char[1]){0}, 1, &(DWORD){0}, NULL));
    return child;
}

static DWORD exit_code_of(PROCESS_INFORMATION child, HANDLE reports) {
    char block[4096];
    // The pipe need not end with the run: its console may have inherited it.
    for (DWORD size = 0; WaitForSingleObject(child.hProcess, 1) == WAIT_TIMEOUT;)
        if (PeekNamedPipe(reports, NULL, 0, NULL, &size, NULL) && size)
            ReadFile(reports, block, sizeof block, &size, NULL);
    DWORD code = 0;
    cr_assert(GetExitCodeProcess(child.hProcess, &code));
    return code;
}

Test(program, a_folder_serves_one_run_and_is_free_once_that_is_killed) {
    HANDLE reports;
    const PROCESS_INFORMATION child = start_run(&reports);
    expect_contains(buckram(2, RUN).err, "another simulation");
    TerminateProcess(child.hProcess, 9);
    cr_assert_eq(exit_code_of(child, reports), 9);
    buckram(0, RUN "--frames 2");
    cr_expect_not(exists("out/.buckram-lock"));
}

static BOOL WINAPI ignore(DWORD event) {
    (void)event;
    return TRUE;
}

Test(program, ctrl_c_leaves_a_checkpoint) {
    cr_assert(SetConsoleCtrlHandler(NULL, FALSE)); // Else the run may inherit ignoring it.
    HANDLE reports;
    const PROCESS_INFORMATION child = start_run(&reports);
    // The event reaches every process of a console, and the run has one of its own.
    FreeConsole();
    cr_assert(AttachConsole(child.dwProcessId) && SetConsoleCtrlHandler(ignore, TRUE));
    cr_expect_eq(GetConsoleOutputCP(), CP_UTF8);
    cr_assert(GenerateConsoleCtrlEvent(CTRL_C_EVENT, 0));
    cr_expect_eq(exit_code_of(child, reports), STATUS_CONTROL_C_EXIT);
    cr_expect_eq(GetConsoleOutputCP(), GetOEMCP());
    cr_expect(exists("out/buckram-checkpoint"));
}
