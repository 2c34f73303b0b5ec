// Runs a scene under the response "segments", and prints what its tracking misses.
#include "tracking.h"

#include <stdio.h>

static void print_share(const char *what, size_t missed, size_t all) {
    printf("%s: %zu of %zu missed (%.2f%%)\n", what, missed, all,
           all ? 100.0 * (double)missed / (double)all : 0);
}

int main(int argc, char **argv) {
    if (argc != 2) {
        fprintf(stderr, "usage: measure-tracking SCENE.json\n");
        return 2;
    }
    const bk_sim_options options = {.size = sizeof options, .response = "segments"};
    bk_context *context = NULL;
    bk_sim *sim = NULL;
    bk_error error;
    tracking_tally tally = {0};
    bk_status status = bk_context_create(NULL, &context, &error);
    if (status == BK_OK) status = bk_sim_create_from_file(context, argv[1], &options, &sim, &error);
    for (size_t frame = 0; status == BK_OK && frame < bk_sim_count(sim, BK_SIM_COUNT_FRAMES);
         frame++) {
        status = bk_sim_advance(sim, &error);
        if (status == BK_OK || status == BK_PINCHED) status = tally_tracking(sim, &tally, &error);
    }
    if (status == BK_OK) {
        print_share("contacts", tally.missed, tally.contacts);
        print_share("contacts of rods", tally.rod_missed, tally.rod_contacts);
    } else {
        fprintf(stderr, "measure-tracking: %s\n", error.message);
    }
    bk_sim_destroy(sim);
    bk_context_destroy(context);
    return status != BK_OK;
}
