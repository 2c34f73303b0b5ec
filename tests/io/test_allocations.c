// Readers and writers when memory runs out.
#include "host/io/lists.h"
#include "host/io/results.h"
#include "host/io/step.h"
#include "scratch.h"
#include "tests/support/allocations.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

SCRATCH_SUITE(allocations);

#define DART \
    "mtllib a.mtl\nv 0 0 0\nv 0.5 0.75 0\nv 1 1 0\nv 0 1 0\nvn 0 0 1\nf 1//1 2//1 3//1 4//1\n"
#define OTHER_DART "OFF\n4 1 0\n0 0 0\n1 0 0\n1 1 0\n0.75 0.5 0\n4 0 1 2 3\n"

static void write_meshes(void) {
    write_text("a.obj", DART);
    write_text("b.off", OTHER_DART);
    const bk_mesh *dart = good_mesh("a.obj");
    cr_assert_eq(bk_mesh_write_frame("c.ply", dart, bk_mesh_positions(dart), NULL), BK_OK);
    cr_assert_eq(bk_mesh_write_frame("d.stl", dart, bk_mesh_positions(dart), NULL), BK_OK);
}

static bk_status read_twice(void *path, bk_error *error) {
    bk_mesh *first = NULL, *later = NULL;
    bk_status status = bk_mesh_read(path, &first, error);
    cr_assert_eq(status == BK_OK, first != NULL);
    if (status == BK_OK) status = bk_mesh_read_frame(path, first, &later, error);
    cr_assert_eq(status == BK_OK, later != NULL);
    bk_mesh_destroy(first);
    bk_mesh_destroy(later);
    return status;
}

Test(allocations, reading_meshes) {
    write_meshes();
    write_bytes("wide.obj", "\xff\xfev\0 \0001\0 \0002\0 \0003\0", 16);
    write_text("rod.obj", "v 0 0 0\nv 1 1 1\nl 1 2\n");
    char *const paths[] = {"a.obj", "b.off", "c.ply", "d.stl", "wide.obj", "rod.obj"};
    for (size_t i = 0; i < LENGTH(paths); i++)
        cr_expect_gt(fail_each_allocation(read_twice, paths[i]), 4);
}

static size_t files_before;

static bk_status convert_folder(void *path, bk_error *error) {
    bk_arena memory = {0};
    bk_frame_files frames = {0};
    bk_status status = bk_folder_frames(".", &memory, &frames, error);
    bk_mesh_size size;
    frames.count = strstr(path, ".pvd") || strstr(path, ".pc2") || strstr(path, ".glb") ? 4 : 1;
    if (status == BK_OK)
        status = bk_frames_convert(&(bk_conversion){.frames = frames, .frame_rate = 30}, path,
                                   &size, error);
    bk_arena_free(&memory);
    stop_failing();
    char start[8] = "";
    FILE *file = fopen(path, "rb");
    cr_assert(file && fread(start, 1, 7, file) == 7 && fclose(file) == 0);
    cr_assert_eq(status != BK_OK, strcmp(start, "earlier") == 0);
    if (status != BK_OK) cr_assert_eq(count_files(), files_before);
    return status;
}

Test(allocations, writing_leaves_the_earlier_file_and_no_other) {
    write_meshes();
    char *const paths[] = {"z1.obj", "z2.off", "z3.ply", "z4.stl",
                           "z5.vtp", "z6.pvd", "z7.pc2", "z8.glb"};
    for (size_t i = 0; i < LENGTH(paths); i++) {
        write_text("target", "earlier");
        cr_assert_eq(symlink("target", paths[i]), 0);
        files_before = count_files();
        cr_expect_gt(fail_each_allocation(convert_folder, paths[i]), 10);
        cr_assert_eq(unlink(paths[i]), 0);
    }
}

static bk_status show_step(const bk_step_reader *reader, bk_error *error) {
    const bk_step_input step = bk_step_reader_input(reader);
    const double times[4] = {0};
    const uint32_t zones[4] = {0};
    const bk_step_view view = {
        bk_step_reader_mesh(reader), step.start, step.end, times, zones, step.end};
    bk_sequence *sequence = NULL;
    bk_status status = bk_sequence_open("hits.pvd", 2, 1, &sequence, error);
    if (status == BK_OK) status = bk_detection_write_start(sequence, &view, error);
    if (status == BK_OK) status = bk_detection_write(NULL, sequence, &view, error);
    if (status == BK_OK) status = bk_resolution_write("out.vtp", &view, error);
    // The quad would now be split otherwise, so the copy has to say how.
    if (status == BK_OK) status = bk_resolution_write("out.obj", &view, error);
    return bk_sequence_close(sequence, status, error);
}

static bk_status read_and_show_steps(void *files, bk_error *error) {
    bk_step_reader *reader = NULL;
    bk_status status = bk_step_reader_open(files, &reader, error);
    if (status == BK_OK) status = bk_step_reader_advance(reader, error);
    if (status == BK_OK) status = show_step(reader, error);
    bk_step_reader_close(reader);
    return status;
}

Test(allocations, steps_with_all_their_lists) {
    write_meshes();
    write_text("pins", "0 1");
    write_text("values", "1 2 3 4");
    write_text("guides", "2,line,0,0,1");
    write_text("seams", "3,5,0.1");
    const bk_frame_files obstacle = {(const char *[]){"d.stl"}, 1, NULL};
    bk_step_files files = {.mesh = {(const char *[]){"a.obj", "c.ply", "b.off"}, 3, NULL},
                           .obstacles = &obstacle,
                           .obstacle_count = 1,
                           .pins = "pins",
                           .masses = "values",
                           .thickness = "values",
                           .guides = "guides",
                           .attachments = "seams"};
    cr_expect_gt(fail_each_allocation(read_and_show_steps, &files), 50);
}

static bk_status copy_tables(void *subject, bk_error *error) {
    bk_query *queries = NULL;
    double *points = NULL;
    size_t count = 0;
    bk_status status = bk_output_directory_check("new/folder", error);
    if (status == BK_OK) status = bk_output_directory_create("new/folder", error);
    if (status == BK_OK) status = bk_queries_write("queries.csv", subject, 1, error);
    if (status == BK_OK) status = bk_queries_read("queries.csv", &queries, &count, error);
    if (status == BK_OK) status = bk_batch_read("points.csv", false, &points, &count, error);
    free(queries);
    free(points);
    return status;
}

Test(allocations, tables) {
    write_text("points.csv", "x,y,z\n1,2,3\n4,5,6\n");
    cr_expect_gt(fail_each_allocation(copy_tables, &(bk_query){.kind = BK_EDGE_EDGE}), 10);
}
