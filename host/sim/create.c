// From a file or text to a simulation at frame 0.
#include "host/base/arguments.h"
#include "host/io/path.h"
#include "host/sim/scene/node.h"
#include "simulation.h"
#include "stepper.h"

#include <stdlib.h>
#include <string.h>

static bk_status read_options(const bk_sim_options *given, bk_sim_options *own, bk_error *error) {
    if (!bk_read_options(given, own, sizeof *own, error)) return error->status;
    if (own->directory && !*own->directory) own->directory = NULL;
    for (size_t i = 0; i < own->mesh_count; i++)
        if (!own->meshes || !own->meshes[i].name)
            return BK_BAD_INPUT(error, NULL, "options.meshes[%zu] has no name", i);
    return BK_OK;
}

static bk_status begin(bk_context *context, const char *source, const bk_sim_options *given,
                       bk_sim_options *options, bk_sim **sim, bk_error *error) {
    if (!sim) return BK_BAD_INPUT(error, NULL, "sim is NULL");
    *sim = NULL;
    if (!context) return BK_BAD_INPUT(error, NULL, "context is NULL");
    if (!source) return BK_BAD_INPUT(error, NULL, "the scene's path or text is NULL");
    return read_options(given, options, error);
}

static bk_status fill(bk_sim *sim, bk_context *context, bk_span text, const char *file,
                      const bk_sim_options *options, bk_error *error) {
    BK_TRY(bk_sim_scene_read(text.begin, bk_span_length(text), file, options, &sim->scene, error));
    sim->fingerprint = bk_sim_model_fingerprint(&sim->scene.model);
    sim->former_fingerprint = bk_sim_model_former_fingerprint(&sim->scene.model);
    if (options->log) {
        if (options->resolution && !sim->scene.follows_resolution)
            options->log(options->user, BK_LOG_WARNING,
                         "the resolution changes nothing, since no shape of the scene follows it");
        BK_TRY(bk_sim_check_start(context, &sim->scene, options, error));
    }
    return bk_stepper_create(context, &sim->scene.model, &sim->stepper, error);
}

static bk_status create(bk_context *context, bk_span text, const char *file,
                        const bk_sim_options *options, bk_sim **sim, bk_error *error) {
    bk_sim *made = calloc(1, sizeof *made);
    if (!made) return BK_NO_MEMORY(error, file);
    const bk_modes modes = bk_take_modes();
    const bk_status status = fill(made, context, text, file, options, error);
    bk_restore_modes(&modes);
    if (status == BK_OK) *sim = made;
    else bk_sim_destroy(made);
    return status;
}

static bk_status create_from_text(bk_context *context, const char *text,
                                  const bk_sim_options *options, bk_sim **sim, bk_error *error) {
    bk_sim_options own;
    BK_TRY(begin(context, text, options, &own, sim, error));
    return create(context, bk_span_of(text), NULL, &own, sim, error);
}

bk_status bk_sim_create_from_text(bk_context *context, const char *text,
                                  const bk_sim_options *options, bk_sim **sim, bk_error *error) {
    bk_error failure = {0};
    return bk_report_status(create_from_text(context, text, options, sim, &failure), &failure,
                            error);
}

static bk_status create_from_file(bk_context *context, const char *path,
                                  const bk_sim_options *options, bk_sim **sim, bk_error *error) {
    bk_sim_options own;
    BK_TRY(begin(context, path, options, &own, sim, error));
    bk_text text;
    BK_TRY(bk_text_load(path, BK_MOST_DOCUMENT_BYTES, &text, error));
    const bool has_folder = bk_path_name(path) != path;
    char *folder = has_folder ? bk_path_folder(path) : NULL;
    if (!own.directory) own.directory = folder;
    const bk_status status = has_folder && !folder
                                 ? BK_NO_MEMORY(error, path)
                                 : create(context, text.rest, path, &own, sim, error);
    free(folder);
    bk_text_free(&text);
    return status;
}

bk_status bk_sim_create_from_file(bk_context *context, const char *path,
                                  const bk_sim_options *options, bk_sim **sim, bk_error *error) {
    bk_error failure = {0};
    return bk_report_status(create_from_file(context, path, options, sim, &failure), &failure,
                            error);
}

void bk_sim_destroy(bk_sim *sim) {
    if (!sim) return;
    bk_stepper_destroy(sim->stepper);
    bk_sim_scene_free(&sim->scene);
    free(sim->checkpoint);
    free(sim);
}
