#include "host/io/formats.h"
#include "host/io/sequence.h"
#include "outputs.h"
#include "report.h"
#include "rounding.h"

bk_status run_convert(invocation *call) {
    const arguments *args = &call->args;
    const char *path = args->given[OPTION_OUTPUT];
    frame_rounder rounder = {.call = call, .is_gltf = bk_mesh_format_of(path) == BK_FORMAT_GLB};
    bk_conversion from = {.frames = arguments_step_files(args).mesh,
                          .frame_rate = args->frame_rate,
                          .log = arguments_log(args),
                          .round = round_frame,
                          .user = &rounder};
    BK_TRY(cache_wants_mesh(call, path, &from.adds_mesh));
    bk_mesh_size size;
    BK_TRY(rounder_close(&rounder, path, bk_frames_convert(&from, path, &size, &call->error)));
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
