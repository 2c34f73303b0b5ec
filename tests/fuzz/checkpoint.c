// Damages a checkpoint and mends its checksum, so that the parser behind that is reached.
#include "support.h"

#include <buckram/sim.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

enum { CHECKSUM_SIZE = 8, FRAMES_UNTIL_CONTACT = 4 };

static const char scene[] =
    "{\"objects\": [{\"kind\": \"cloth\", \"shape\": {\"type\": \"sheet\", \"size\": [1, 1]}, "
    "\"translate\": [0, 0.02, 0]}, {\"kind\": \"obstacle\", \"shape\": {\"type\": \"sheet\", "
    "\"size\": [2, 2]}}], \"resolution\": 3}";

static bk_context *context;
static bk_sim *sim;
static const void *sound;
static size_t sound_size;

static void simulate(void) {
    bk_context_options options = BK_CONTEXT_OPTIONS_INIT;
    options.backend = BK_BACKEND_CPU;
    options.threads = 1;
    bk_error error;
    require(!bk_context_create(&options, &context, &error), error.message);
    require(!bk_sim_create_from_text(context, scene, NULL, &sim, &error), error.message);
    for (int frame = 0; frame < FRAMES_UNTIL_CONTACT; frame++)
        require(!bk_sim_advance(sim, &error), error.message);
    require(bk_sim_count(sim, BK_SIM_COUNT_CONTACTS) > 0, "contacts in the checkpoint");
    require(!bk_sim_save(sim, &sound, &sound_size, &error), error.message);
}

/// The input is a list of changes: two bytes of place, and the new byte.
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (!sim) simulate();
    uint8_t *bytes = malloc(sound_size);
    if (!bytes) return 0;
    memcpy(bytes, sound, sound_size);
    const size_t body = sound_size - CHECKSUM_SIZE;
    for (size_t i = 0; i + 3 <= size; i += 3)
        bytes[(data[i] * 256U + data[i + 1]) % body] = data[i + 2];
    const uint64_t checksum = XXH64(bytes, body, 0);
    for (int i = 0; i < CHECKSUM_SIZE; i++) bytes[body + i] = (uint8_t)(checksum >> 8 * i);
    bk_error error;
    accepted(bk_sim_restore(sim, bytes, sound_size, &error), &error);
    free(bytes);
    return 0;
}
