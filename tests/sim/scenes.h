/// Simulations that last until the test ends. Their JSON is written with ' in place of ".
#ifndef BUCKRAM_TESTS_SIM_SCENES_H
#define BUCKRAM_TESTS_SIM_SCENES_H

#include "tests/support/contexts.h"

#include <buckram/sim.h>
#include <stdbool.h>

#define SIM_SUITE(name) TestSuite(name, .init = scratch_enter, .fini = release_sims)
#define SMALL_SHEET "'kind':'cloth','shape':{'type':'sheet','grid':[3,3]}"
#define SOFT_CLOTH "'kind':'cloth','stretch':1000,'shear':100,'drag':0.2"

extern const char *const all_responses[4];

void release_sims(void);

/// A copy with " in place of '.
const char *as_json(const char *text);

/// Later simulations of this test run on it, in place of one thread of the CPU.
void use_context(bk_context *context);

bk_status try_sim(const char *json, bk_sim_options options, bk_sim **sim, bk_error *error);
bk_status try_sim_file(const char *path, bk_sim **sim, bk_error *error);

bk_sim *open_sim(const char *json);
bk_sim *open_sim_with(const char *json, bk_sim_options options);

/// A scene of one object with these members.
bk_sim *open_object(const char *members);

void expect_bad_scene(const char *json, const char *part);
void expect_bad_object(const char *members, const char *part);

void advance(bk_sim *sim, size_t frames);

const double *place(const bk_sim *sim, size_t vertex);
void expect_place(const bk_sim *sim, size_t vertex, double x, double y, double z);
bool same_state(const bk_sim *a, const bk_sim *b);

/// All that the test's simulations have warned of.
const char *sim_warnings(void);

#endif
