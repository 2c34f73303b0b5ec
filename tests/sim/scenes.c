#include "scenes.h"

#include "tests/support/memory.h"
#include "tests/support/require.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { MOST_SIMS = 64 };

const char *const all_responses[4] = {"default", "qp-collide", "guaranteed-springs", "segments"};

static bk_context *chosen_context;
static bk_sim *sims[MOST_SIMS];
static size_t sim_count;
static char warnings[2048];

void release_sims(void) {
    while (sim_count) bk_sim_destroy(sims[--sim_count]);
    release_all_and_scratch();
}

void use_context(bk_context *context) {
    chosen_context = context;
}

static bk_context *sim_context(void) {
    if (!chosen_context)
        chosen_context =
            open_context((bk_context_options){.backend = BK_BACKEND_CPU, .threads = 1});
    return chosen_context;
}

static void note(void *user, bk_log_level level, const char *message) {
    (void)user, (void)level;
    const size_t used = strlen(warnings);
    snprintf(warnings + used, sizeof warnings - used, "%s\n", message);
}

const char *sim_warnings(void) {
    return warnings;
}

static bk_status keep(bk_status status, bk_sim *const *sim) {
    cr_assert_eq(status == BK_OK, *sim != NULL);
    cr_assert_lt(sim_count, MOST_SIMS);
    if (*sim) sims[sim_count++] = *sim;
    return status;
}

const char *as_json(const char *text) {
    char *json = test_copy(text, strlen(text) + 1, 1);
    for (char *c = json; (c = strchr(c, '\''));) *c = '"';
    return json;
}

bk_status try_sim(const char *json, bk_sim_options options, bk_sim **sim, bk_error *error) {
    options.size = sizeof options;
    options.log = note;
    return keep(bk_sim_create_from_text(sim_context(), as_json(json), &options, sim, error), sim);
}

bk_status try_sim_file(const char *path, bk_sim **sim, bk_error *error) {
    return keep(bk_sim_create_from_file(sim_context(), path, NULL, sim, error), sim);
}

bk_sim *open_sim_with(const char *json, bk_sim_options options) {
    bk_sim *sim = NULL;
    bk_error error = {0};
    cr_assert_eq(try_sim(json, options, &sim, &error), BK_OK, "%s", error.message);
    return sim;
}

bk_sim *open_sim(const char *json) {
    return open_sim_with(json, (bk_sim_options){0});
}

bk_sim *open_object(const char *members) {
    char json[1024];
    snprintf(json, sizeof json, "{'objects':[{%s}]}", members);
    return open_sim(json);
}

void expect_bad_scene(const char *json, const char *part) {
    bk_sim *sim = NULL;
    bk_error error = {0};
    expect_refusal(try_sim(json, (bk_sim_options){0}, &sim, &error), &error, part);
}

void expect_bad_object(const char *members, const char *part) {
    char json[1024];
    snprintf(json, sizeof json, "{'objects':[{%s}]}", members);
    expect_bad_scene(json, part);
}

void advance(bk_sim *sim, size_t frames) {
    bk_error error = {0};
    while (frames--) REQUIRE(bk_sim_advance(sim, &error) == BK_OK, "%s", error.message);
}

const double *place(const bk_sim *sim, size_t vertex) {
    cr_assert_lt(vertex, bk_sim_positions(sim).count);
    return (const double *)bk_sim_positions(sim).data + 3 * vertex;
}

void expect_place(const bk_sim *sim, size_t vertex, double x, double y, double z) {
    const double *p = place(sim, vertex);
    cr_expect(fabs(p[0] - x) + fabs(p[1] - y) + fabs(p[2] - z) < 1e-12,
              "vertex %zu is at (%g, %g, %g), not (%g, %g, %g)", vertex, p[0], p[1], p[2], x, y, z);
}

bool same_state(const bk_sim *a, const bk_sim *b) {
    const size_t size = bk_sim_positions(a).count * sizeof(double[3]);
    return memcmp(bk_sim_positions(a).data, bk_sim_positions(b).data, size) == 0 &&
           memcmp(bk_sim_velocities(a).data, bk_sim_velocities(b).data, size) == 0;
}
