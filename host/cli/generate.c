#include "outputs.h"
#include "report.h"
#include "scenes/scenes.h"

static bk_status write_frame(invocation *call, const char *name, const bk_step *step,
                             const double *positions) {
    return write_into_folder(call, name, bk_doubles(positions, step->vertex_count, 0),
                             bk_indices(step->triangles, step->triangle_count), NULL, 0);
}

static bk_status write_and_report(invocation *call, const bk_step *step) {
    const char *directory = call->args.given[OPTION_OUTPUT];
    BK_IO_TRY(bk_output_directory_create(directory, &call->error));
    BK_IO_TRY(write_frame(call, "t0.ply", step, step->start));
    BK_IO_TRY(write_frame(call, "t1.ply", step, step->end));

    summary ran = {.vertices = step->vertex_count, .triangles = step->triangle_count};
    ran.seconds[BK_STAGE_SETUP] = bk_wall_seconds() - call->began;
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

bk_status run_generate(invocation *call) {
    BK_IO_TRY(bk_output_directory_check(call->args.given[OPTION_OUTPUT], &call->error));
    bk_step step;
    BK_IO_TRY(bk_step_generate(call->args.operands[0], call->args.triangles, &step, &call->error));
    const bk_status status = write_and_report(call, &step);
    bk_step_free(&step);
    return status;
}
