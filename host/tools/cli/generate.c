#include "host/io/formats.h"
#include "host/tools/generators/kick.h"
#include "outputs.h"
#include "report.h"

// Both or neither, since the frames of two different steps would pass for one.
static bk_status write_frames(invocation *call, const bk_generated_step *step) {
    bk_error *error = &call->error;
    const char *paths[] = {output_path(call, "t0.ply"), output_path(call, "t1.ply")};
    bk_output_file *files[2] = {NULL, NULL};
    bk_status status = paths[0] && paths[1] ? BK_OK : BK_NO_MEMORY(error, NULL);
    for (int t = 0; status == BK_OK && t < 2; t++) {
        const bk_mesh_parts parts = {
            .positions = bk_doubles(t ? step->end : step->start, step->vertex_count, 0),
            .triangles = bk_indices(step->triangles, step->triangle_count)};
        status = bk_mesh_stage(paths[t], &parts, &files[t], error);
    }
    return close_files(files, 2, status, error);
}

static bk_status write_and_report(invocation *call, const bk_generated_step *step) {
    const char *directory = call->args.given[OPTION_OUTPUT];
    BK_TRY(bk_output_directory_create(directory, &call->error));
    BK_TRY(write_frames(call, step));

    summary ran = {.vertices = step->vertex_count, .triangles = step->triangle_count};
    ran.seconds[BK_STAGE_SETUP] = bk_now() - call->began;
    if (call->args.given[OPTION_JSON])
        return report_json(call, &ran,
                           json_pack("{sI sf}", "body_vertices",
                                     (json_int_t)step->body_vertex_count, "thickness",
                                     step->thickness));
    report_mesh(call, &ran);
    if (step->body_vertex_count)
        report_line(call, "rigid body", "vertices %zu-%zu\n",
                    step->vertex_count - step->body_vertex_count, step->vertex_count - 1);
    if (step->thickness > 0) report_line(call, "thickness", "%.17g\n", step->thickness);
    report_line(call, "wrote", "t0.ply and t1.ply in %s\n", directory);
    return BK_OK;
}

static const struct {
    const char *folder;
    bk_kick_part *make;
} kick_parts[] = {{"skirt", bk_kick_skirt}, {"figure", bk_kick_figure}};

enum { KICK_FILES = 2 * BK_KICK_FRAMES, KICK_TRIANGLES = 4000 };

static bk_status write_kick_file(invocation *call, size_t index, const char *name, summary *ran) {
    const size_t triangles =
        call->args.given[OPTION_TRIANGLES] ? call->args.triangles : KICK_TRIANGLES;
    bk_generated_step pose;
    const bk_status status =
        kick_parts[index % 2].make(triangles / 2, index / 2, &pose)
            ? write_into_folder(call, name, bk_doubles(pose.start, pose.vertex_count, 0),
                                bk_indices(pose.triangles, pose.triangle_count), NULL, 0)
            : BK_NO_MEMORY(&call->error, NULL);
    if (index < 2) ran->vertices += pose.vertex_count, ran->triangles += pose.triangle_count;
    bk_step_free(&pose);
    return status;
}

static bk_status generate_kick(invocation *call) {
    if (call->args.triangles < BK_STEP_MIN_TRIANGLES ||
        call->args.triangles > BK_STEP_MAX_TRIANGLES)
        return BAD_USAGE(&call->error, "a scene has %d to %d triangles", BK_STEP_MIN_TRIANGLES,
                         BK_STEP_MAX_TRIANGLES);
    char names[KICK_FILES][64];
    for (size_t i = 0; i < KICK_FILES; i++) {
        snprintf(names[i], sizeof names[i], "%s/%s", kick_parts[i % 2].folder,
                 name_of_frame(i / 2).text);
        BK_TRY(claim_output_in(call, OPTION_OUTPUT, names[i]));
    }
    BK_TRY(check_claims(call));
    for (size_t i = 0; i < 2; i++) {
        const char *folder = output_path(call, kick_parts[i].folder);
        BK_TRY(folder ? bk_output_directory_create(folder, &call->error)
                      : BK_NO_MEMORY(&call->error, NULL));
    }
    summary ran = {0};
    for (size_t i = 0; i < KICK_FILES; i++) BK_TRY(write_kick_file(call, i, names[i], &ran));
    ran.seconds[BK_STAGE_SETUP] = bk_now() - call->began;
    if (call->args.given[OPTION_JSON])
        return report_json(call, &ran, json_pack("{si}", "frames", BK_KICK_FRAMES));
    report_mesh(call, &ran);
    report_line(call, "wrote", "%d frames in each of skirt and figure, in %s\n", BK_KICK_FRAMES,
                call->args.given[OPTION_OUTPUT]);
    return BK_OK;
}

bk_status run_generate(invocation *call) {
    BK_TRY(bk_output_directory_check(call->args.given[OPTION_OUTPUT], &call->error));
    if (strcmp(call->args.operands[0], "kick") == 0) return generate_kick(call);
    BK_TRY(claim_output_in(call, OPTION_OUTPUT, "t0.ply"));
    BK_TRY(claim_output_in(call, OPTION_OUTPUT, "t1.ply"));
    BK_TRY(check_claims(call));
    bk_generated_step step;
    BK_TRY(bk_step_generate(call->args.operands[0], call->args.triangles, &step, &call->error));
    const bk_status status = write_and_report(call, &step);
    bk_step_free(&step);
    return status;
}
