#include "report.h"

bk_status run_convert(invocation *call) {
    const arguments *args = &call->args;
    const char *path = args->given[OPTION_OUTPUT];
    bk_mesh_size size;
    BK_TRY(bk_frames_convert((bk_frame_files){args->operands, args->operand_count},
                             args->frame_rate, path, arguments_log(args), &size, &call->error));
    summary ran = {.vertices = size.vertices, .triangles = size.triangles};
    ran.seconds[BK_STAGE_SETUP] = bk_now() - call->began;
    if (args->given[OPTION_JSON])
        return report_json(call, &ran,
                           json_pack("{sI}", "frames", (json_int_t)args->operand_count));
    report_mesh(call, &ran);
    report_line(call, "wrote", "%zu frame%s to %s\n", args->operand_count,
                args->operand_count == 1 ? "" : "s", path);
    return BK_OK;
}
