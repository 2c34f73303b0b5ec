// A checkpoint: five little-endian words of 64 bits, the stepper's state, and a checksum of both.
#include "host/sim/physics/bytes.h"
#include "simulation.h"
#include "stepper.h"

#include <inttypes.h>
#include <stdlib.h>
#include <xxhash.h>

#define MAGIC "BUCKSIM\n"

enum { AT_MAGIC, AT_FORMAT, AT_FINGERPRINT, AT_FRAME, AT_STATE_SIZE, HEADER_WORDS };
enum { FORMAT = 1, WORD = 8, HEADER = WORD * HEADER_WORDS };

static void put_word(unsigned char *bytes, size_t index, uint64_t word) {
    bytes += WORD * index;
    bk_put_u64(&bytes, word);
}

static uint64_t get_word(const unsigned char *bytes, size_t index) {
    bytes += WORD * index;
    return bk_get_u64(&bytes);
}

static bk_status save(bk_sim *sim, const void **bytes, size_t *size, bk_error *error) {
    if (bytes) *bytes = NULL;
    if (size) *size = 0;
    if (!sim || !bytes || !size)
        return BK_BAD_INPUT(error, NULL, "%s is NULL", !sim ? "sim" : !bytes ? "bytes" : "size");
    const size_t state = bk_stepper_state_size(sim->stepper);
    unsigned char *saved = realloc(sim->checkpoint, HEADER + state + WORD);
    if (!saved) return BK_NO_MEMORY(error, NULL);
    sim->checkpoint = saved;
    put_word(saved, AT_MAGIC, get_word((const unsigned char *)MAGIC, 0));
    put_word(saved, AT_FORMAT, FORMAT);
    put_word(saved, AT_FINGERPRINT, sim->fingerprint);
    put_word(saved, AT_FRAME, sim->frame);
    put_word(saved, AT_STATE_SIZE, state);
    bk_stepper_save(sim->stepper, saved + HEADER);
    put_word(saved + HEADER + state, 0, XXH64(saved, HEADER + state, 0));
    *bytes = saved;
    *size = HEADER + state + WORD;
    return BK_OK;
}

bk_status bk_sim_save(bk_sim *sim, const void **bytes, size_t *size, bk_error *error) {
    bk_error failure = {0};
    return bk_report_status(save(sim, bytes, size, &failure), &failure, error);
}

static bk_status check(const bk_sim *sim, const unsigned char *bytes, size_t size,
                       bk_error *error) {
    if (memcmp(bytes, MAGIC, size < WORD ? size : WORD) != 0)
        return BK_BAD_INPUT(error, NULL, "this is no checkpoint of Buckram's");
    if (size < HEADER + WORD) return BK_BAD_INPUT(error, NULL, "the checkpoint is cut short");
    if (get_word(bytes, AT_FORMAT) != FORMAT)
        return BK_BAD_INPUT(error, NULL,
                            "the checkpoint is of format %" PRIu64 ", and this Buckram reads "
                            "format %d",
                            get_word(bytes, AT_FORMAT), FORMAT);
    if (get_word(bytes, AT_STATE_SIZE) > size - HEADER - WORD)
        return BK_BAD_INPUT(error, NULL, "the checkpoint is cut short");
    if (get_word(bytes, AT_STATE_SIZE) != size - HEADER - WORD ||
        get_word(bytes + size - WORD, 0) != XXH64(bytes, size - WORD, 0) ||
        get_word(bytes, AT_FRAME) > UINT32_MAX)
        return BK_BAD_INPUT(error, NULL, "the checkpoint is damaged: its checksum is wrong");
    if (!bk_sim_owns(sim, get_word(bytes, AT_FINGERPRINT)))
        return BK_BAD_INPUT(error, NULL,
                            "the checkpoint is of another scene, or of other settings");
    return BK_OK;
}

static bk_status restore(bk_sim *sim, const void *bytes, size_t size, bk_error *error) {
    if (!sim || !bytes) return BK_BAD_INPUT(error, NULL, "%s is NULL", sim ? "bytes" : "sim");
    BK_TRY(check(sim, bytes, size, error));
    BK_TRY(bk_stepper_restore(sim->stepper, (const unsigned char *)bytes + HEADER,
                              size - HEADER - WORD, error));
    sim->frame = (uint32_t)get_word(bytes, AT_FRAME);
    sim->stepper->report = (bk_frame_report){0};
    for (uint32_t o = 0; o < sim->scene.model.object_count; o++)
        sim->stepper->forces[o] = sim->stepper->torques[o] = (bk_vec){0, 0, 0};
    return BK_OK;
}

bk_status bk_sim_restore(bk_sim *sim, const void *bytes, size_t size, bk_error *error) {
    bk_error failure = {0};
    return bk_report_status(restore(sim, bytes, size, &failure), &failure, error);
}
