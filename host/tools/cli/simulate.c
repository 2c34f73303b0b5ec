#include "host/sim/simulation.h"
#include "host/system/program.h"
#include "outputs.h"
#include "report.h"
#include "run_folder.h"

#include <string.h>
#include <xxhash.h>

#define SECONDS_BETWEEN_CHECKPOINTS 1.0

enum { MOST_LISTED = 20 };

static int is_interrupted(void *user, bk_stage stage, uint32_t round) {
    (void)user, (void)stage, (void)round;
    return bk_is_interrupted();
}

typedef struct simulate_job {
    invocation *call;
    bk_sim *sim;
    run_folder folder;
    summary ran;
    size_t first_frame, last_frame;
    size_t steps, rigid_vertices, pinched_frames, tangled_frames; ///< Since `first_frame`.
    double seconds; ///< The same, without writing files.
} simulate_job;

static bk_status open_scene(invocation *call, bk_context *context, bk_sim **sim) {
    const arguments *args = &call->args;
    const bk_sim_options options = {.size = sizeof options,
                                    .resolution = args->resolution,
                                    .response = args->given[OPTION_RESPONSE],
                                    .log = warnings_keep,
                                    .user = &call->warned};
    // A folder is no scene, so `simulate drape -o drape` can be run twice.
    const char *name = args->operands[0], *example = bk_sim_example_text(name);
    const bool is_file = bk_exists(name) && !bk_path_is_folder(name);
    if (!is_file && example)
        return bk_sim_create_from_text(context, example, &options, sim, &call->error);
    if (!is_file && !strchr(name, '.') && bk_path_name(name) == name)
        return BK_BAD_INPUT(&call->error, name,
                            "no such file, and no built-in scene; 'buckram simulate --help' "
                            "lists those");
    BK_TRY(claim_input(call, name));
    return bk_sim_create_from_file(context, name, &options, sim, &call->error);
}

bk_status create_sim(invocation *call, bk_context *context, bk_sim **sim) {
    BK_TRY(open_scene(call, context, sim));
    const bk_array *files = &(*sim)->scene.files;
    for (size_t at = 0; at < files->count; at += strlen((const char *)files->data + at) + 1)
        BK_TRY(claim_input(call, (const char *)files->data + at));
    return check_claims(call);
}

static bk_status report_frame(simulate_job *work) {
    static const struct {
        const char *key;
        bk_sim_counter counter;
    } counts[] = {{"frame", BK_SIM_COUNT_FRAME},
                  {"steps", BK_SIM_COUNT_STEPS},
                  {"retries", BK_SIM_COUNT_RETRIES},
                  {"iterations", BK_SIM_COUNT_ITERATIONS},
                  {"contacts", BK_SIM_COUNT_CONTACTS},
                  {"rounds", BK_SIM_COUNT_ROUNDS},
                  {"rigid_vertices", BK_SIM_COUNT_RIGID_VERTICES}};
    const bk_sim *sim = work->sim;
    const bk_view positions = bk_sim_positions(sim);
    json_t *details = json_pack(
        "{sf s{sf sf} so so so}", "time", bk_sim_seconds(sim, BK_SIM_SECONDS_TIME), "seconds",
        "dynamics", bk_sim_seconds(sim, BK_SIM_SECONDS_DYNAMICS), "collision",
        bk_sim_seconds(sim, BK_SIM_SECONDS_COLLISION), "digest",
        bk_json_digest(XXH64(positions.data, positions.count * sizeof(double[3]), 0)), "pinched",
        indices_json(bk_sim_pinched(sim), bk_sim_count(sim, BK_SIM_COUNT_PINCHED)), "tangled",
        indices_json(bk_sim_tangled(sim), bk_sim_count(sim, BK_SIM_COUNT_TANGLED)));
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++)
        details =
            bk_json_join(details, json_pack("{sI}", counts[i].key,
                                            (json_int_t)bk_sim_count(sim, counts[i].counter)));
    double *seconds = work->ran.seconds;
    seconds[BK_STAGE_TOTAL] = bk_sim_seconds(sim, BK_SIM_SECONDS_TOTAL);
    seconds[BK_STAGE_REFIT] = bk_sim_seconds(sim, BK_SIM_SECONDS_REFIT);
    seconds[BK_STAGE_PAIRS] = bk_sim_seconds(sim, BK_SIM_SECONDS_PAIRS);
    seconds[BK_STAGE_CCD] = bk_sim_seconds(sim, BK_SIM_SECONDS_CCD);
    seconds[BK_STAGE_RESPONSE] = bk_sim_seconds(sim, BK_SIM_SECONDS_RESPONSE);
    const bk_status status = report_json(work->call, &work->ran, details);
    seconds[BK_STAGE_SETUP] = 0;
    return status;
}

static void report_run(const simulate_job *work) {
    invocation *call = work->call;
    report_backend(call, &work->ran);
    report_mesh(call, &work->ran);
    if (work->first_frame >= work->last_frame) {
        report_line(call, "frames", "up to %zu are in %s\n", work->last_frame, work->folder.path);
        return;
    }
    const double rate = (double)(work->last_frame - work->first_frame) / work->seconds;
    report_line(call, "frames", "%zu to %zu in %s, by %zu steps\n", work->first_frame,
                work->last_frame, work->folder.path, work->steps);
    report_line(call, "speed", "%.1f frames a second, %.2f times real time; setup %.0f ms\n", rate,
                rate * bk_sim_seconds(work->sim, BK_SIM_SECONDS_FRAME),
                1e3 * work->ran.seconds[BK_STAGE_SETUP]);
    if (work->rigid_vertices)
        report_line(call, "fail-safe", "moved %.3g%% of the vertices of a step\n",
                    100.0 * (double)work->rigid_vertices /
                        ((double)work->steps * (double)work->ran.vertices));
    if (work->pinched_frames) report_line(call, "pinched", "in %zu frames\n", work->pinched_frames);
    if (work->tangled_frames) report_line(call, "tangled", "in %zu frames\n", work->tangled_frames);
}

static bk_status report_pinches(const simulate_job *work) {
    if (work->folder.pinched_frame > work->last_frame) return BK_OK;
    const size_t count = bk_sim_count(work->sim, BK_SIM_COUNT_PINCHED);
    if (!count || work->first_frame > work->last_frame)
        return BK_FAIL(&work->call->error, BK_PINCHED, NULL,
                       "vertices are pinched, first at frame %zu; --json lists each frame's",
                       work->folder.pinched_frame);
    char list[MOST_LISTED * 12] = "";
    for (size_t i = 0, used = 0; i < count && i < MOST_LISTED; i++)
        used +=
            (size_t)snprintf(list + used, sizeof list - used, " %u", bk_sim_pinched(work->sim)[i]);
    return BK_FAIL(&work->call->error, BK_PINCHED, NULL,
                   "%zu vertices are pinched at the last frame:%s%s", count, list,
                   count > MOST_LISTED ? " ...; --json lists them all" : "");
}

static bk_status next_frame(simulate_job *work, progress *bar) {
    invocation *call = work->call;
    const bk_status status = bk_sim_advance(work->sim, &call->error);
    if (status != BK_OK && status != BK_PINCHED) return status;
    work->pinched_frames += status == BK_PINCHED;
    work->tangled_frames += bk_sim_count(work->sim, BK_SIM_COUNT_TANGLED) > 0;
    work->steps += bk_sim_count(work->sim, BK_SIM_COUNT_STEPS);
    work->rigid_vertices += bk_sim_count(work->sim, BK_SIM_COUNT_RIGID_VERTICES);
    work->seconds += bk_sim_seconds(work->sim, BK_SIM_SECONDS_TOTAL);
    BK_TRY(run_folder_write_frame(&work->folder));
    BK_TRY(run_folder_note_pinch(&work->folder));
    if (call->args.given[OPTION_JSON] || call->warned.printed < call->warned.texts.count)
        progress_clear(bar);
    warnings_print(&call->warned);
    return call->args.given[OPTION_JSON] ? report_frame(work) : BK_OK;
}

static bk_status run_frames(simulate_job *work) {
    progress bar = progress_begin(work->first_frame, work->last_frame);
    bk_status status = BK_OK;
    double saved = bk_now();
    for (size_t frame = work->first_frame;
         status == BK_OK && frame < work->last_frame && !bk_is_interrupted(); frame++) {
        progress_draw(&bar, frame);
        status = next_frame(work, &bar);
        if (status != BK_OK || bk_now() - saved < SECONDS_BETWEEN_CHECKPOINTS) continue;
        status = run_folder_save(&work->folder);
        saved = bk_now();
    }
    progress_clear(&bar);
    return status == BK_OK || status == BK_ERROR_CANCELLED ? run_folder_save(&work->folder)
                                                           : status;
}

static bk_status simulate(simulate_job *work) {
    invocation *call = work->call;
    const bk_sim *sim = work->sim;
    work->last_frame = call->args.given[OPTION_FRAMES] ? call->args.frames
                                                       : bk_sim_count(sim, BK_SIM_COUNT_FRAMES);
    BK_TRY(run_folder_open(call, work->sim, work->last_frame, &work->folder));
    work->first_frame = bk_sim_count(sim, BK_SIM_COUNT_FRAME);
    work->ran.vertices = bk_sim_positions(sim).count;
    work->ran.triangles = bk_sim_triangles(sim).count;
    work->ran.seconds[BK_STAGE_SETUP] = bk_now() - call->began;
    warnings_print(&call->warned);
    if (work->first_frame && work->first_frame < work->last_frame)
        fprintf(stderr, "buckram: resuming after frame %zu\n", work->first_frame);

    bk_catch_interruptions();
    BK_TRY(run_frames(work));
    if (bk_is_interrupted()) {
        fprintf(stderr, "buckram: stopped after frame %zu; the same command goes on from there\n",
                bk_sim_count(sim, BK_SIM_COUNT_FRAME));
        bk_die_of_interruption();
    }
    if (call->args.given[OPTION_EXPORT]) BK_TRY(run_folder_export(&work->folder, work->last_frame));
    if (!call->args.given[OPTION_JSON]) report_run(work);
    return report_pinches(work);
}

bk_status run_simulate(invocation *call) {
    if (call->args.given[OPTION_RESUME] && call->args.given[OPTION_OVERWRITE])
        return BAD_USAGE(&call->error, "--resume and --overwrite contradict each other");
    BK_TRY(bk_output_directory_check(call->args.given[OPTION_OUTPUT], &call->error));
    call->args.context.progress = is_interrupted;
    bk_context *context = NULL;
    BK_TRY(bk_context_create(&call->args.context, &context, &call->error));
    simulate_job work = {.call = call, .folder.descriptor = -1, .ran.context = context};
    bk_status status = create_sim(call, context, &work.sim);
    if (status == BK_OK) status = simulate(&work);
    run_folder_close(&work.folder);
    bk_sim_destroy(work.sim);
    bk_context_destroy(context);
    return status;
}
