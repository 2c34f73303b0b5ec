// Damages a checkpoint and mends its checksum, so that the parser behind that is reached.
#include "simulation.h"
#include "support.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

enum { CHECKSUM_SIZE = 8 };

/// The input is a list of changes: two bytes of place, and the new byte. A byte that is left over
/// cuts the checkpoint short.
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const void *sound;
    static size_t sound_size;
    bk_sim *sim = small_simulation();
    bk_error error = {0};
    if (!sound) require(!bk_sim_save(sim, &sound, &sound_size, &error), error.message);
    uint8_t *bytes = malloc(sound_size);
    if (!bytes) return 0;
    memcpy(bytes, sound, sound_size);
    const size_t body = sound_size - CHECKSUM_SIZE;
    for (size_t i = 0; i + 3 <= size; i += 3)
        bytes[(data[i] * 256U + data[i + 1]) % body] = data[i + 2];
    const uint64_t checksum = XXH64(bytes, body, 0);
    for (int i = 0; i < CHECKSUM_SIZE; i++) bytes[body + i] = (uint8_t)(checksum >> 8 * i);
    const size_t cut = size % 3 ? data[size - 1] * sound_size / 256 : sound_size;
    // A frame may fail, but must not follow a damaged index. It is slow, so few inputs get one.
    if (accepted(bk_sim_restore(sim, bytes, cut, &error), &error) && checksum % 64 == 0)
        bk_sim_advance(sim, NULL);
    free(bytes);
    return 0;
}
