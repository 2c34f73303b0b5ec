#include "claims.h"
#include "host/io/formats.h"
#include "host/io/sequence.h"
#include "report.h"
#include "rounding.h"

#include <stdlib.h>
#include <string.h>

/// A mesh in the frames' own folder would be taken for one of them from then on.
static bk_status wants_mesh(invocation *call, const char *path, bool *wants) {
    char *output = NULL, *input = NULL;
    bk_status status = bk_path_real_folder(path, &output, &call->error);
    if (status == BK_OK) status = bk_path_real_folder(*call->args.operands, &input, &call->error);
    *wants =
        bk_is_point_cache(*call->args.operands) || !output || !input || strcmp(output, input) != 0;
    free(output);
    free(input);
    return status;
}

bk_status run_convert(invocation *call) {
    const arguments *args = &call->args;
    const char *path = args->given[OPTION_OUTPUT];
    rounding_check check = {.call = call};
    bk_conversion from = {.frames = arguments_step_files(args).mesh,
                          .frame_rate = args->frame_rate,
                          .log = arguments_log(args),
                          .check = rounding_check_frame,
                          .user = &check};
    BK_TRY(wants_mesh(call, path, &from.adds_mesh));
    bk_mesh_size size;
    BK_TRY(rounding_check_end(&check, path, bk_frames_convert(&from, path, &size, &call->error)));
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
