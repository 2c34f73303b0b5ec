// What a release could read, every later one reads. Neither the files of format-1/ nor the numbers
// here are ever recorded again: where a test fails, it is the change that has to give.
#include "host/sim/simulation.h"
#include "scenes.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <xxhash.h>

#define FOLDER BK_SOURCE_DIR "/tests/sim/format-1"

enum { HEADER = 40, CHECKSUM = 8, POINT = 24, SHEET_MIDDLE = 4 };

SIM_SUITE(format_1);

typedef struct stored {
    unsigned char bytes[1 << 14];
    size_t size;
} stored;

static bk_sim *open_stored(size_t response, stored *file) {
    char path[1024];
    snprintf(path, sizeof path, "%s/checkpoint%s%s", FOLDER, response ? "-" : "",
             response ? all_responses[response] : "");
    FILE *stream = fopen(path, "rb");
    cr_assert(stream, "%s", path);
    file->size = fread(file->bytes, 1, sizeof file->bytes, stream);
    fclose(stream);
    return open_sim_with(
        read_text(FOLDER "/scene.json"),
        (bk_sim_options){.response = all_responses[response], .directory = FOLDER});
}

static void restore(bk_sim *sim, const stored *file) {
    bk_error error = {0};
    cr_assert_eq(bk_sim_restore(sim, file->bytes, file->size, &error), BK_OK, "%s", error.message);
}

static void mend_checksum(stored *file) {
    const uint64_t sum = XXH64(file->bytes, file->size - CHECKSUM, 0);
    for (int i = 0; i < CHECKSUM; i++)
        file->bytes[file->size - CHECKSUM + i] = (unsigned char)(sum >> 8 * i);
}

static void expect_point(const unsigned char *bytes, bk_view view, size_t vertex) {
    uint64_t actual[3], wanted[3] = {0};
    memcpy(actual, (const double *)view.data + 3 * vertex, sizeof actual);
    for (int i = 0; i < POINT; i++) wanted[i / 8] |= (uint64_t)bytes[i] << 8 * (i % 8);
    cr_expect_arr_eq(actual, wanted, sizeof actual, "vertex %zu", vertex);
}

/// Reads them as the manual says, and returns where they end.
static size_t expect_vertices(const bk_sim *sim, const stored *file) {
    size_t at = HEADER;
    for (size_t v = 0; v < bk_sim_positions(sim).count; v++) {
        expect_point(file->bytes + at + 1, bk_sim_positions(sim), v);
        expect_point(file->bytes + at + 1 + POINT, bk_sim_velocities(sim), v);
        at += 1 + (bk_sim_prescribed(sim)[v] ? 3 : 2) * POINT;
    }
    return at;
}

static void expect_to_go_on(bk_sim *sim) {
    cr_expect_eq(bk_sim_count(sim, BK_SIM_COUNT_FRAME), 2);
    advance(sim, 2);
    cr_expect_float_eq(place(sim, SHEET_MIDDLE)[1], 0.01, 0.009, "the sheet lies on the table");
}

Test(format_1, checkpoints_open_whole) {
    for (size_t r = 0; r < LENGTH(all_responses); r++) {
        stored file;
        bk_sim *sim = open_stored(r, &file);
        restore(sim, &file);
        expect_vertices(sim, &file);
        const void *bytes = NULL;
        size_t size = 0;
        cr_assert_eq(bk_sim_save(sim, &bytes, &size, NULL), BK_OK);
        cr_expect(size == file.size && memcmp(bytes, file.bytes, size) == 0,
                  "%s: the solver's memory is lost", all_responses[r]);
        expect_to_go_on(sim);
    }
}

Test(format_1, the_memory_of_another_solver_is_left_out) {
    for (size_t r = 0; r < LENGTH(all_responses); r++) {
        stored file;
        bk_sim *sim = open_stored(r, &file), *used = open_stored(r, &file);
        restore(used, &file);
        const size_t memory = expect_vertices(used, &file);
        memset(file.bytes + memory, 0xff, file.size - memory);
        mend_checksum(&file);
        restore(sim, &file);
        restore(used, &file);
        expect_vertices(sim, &file);
        expect_to_go_on(sim);
        expect_to_go_on(used);
        cr_expect(same_state(sim, used));
    }
}

Test(format_1, flags_keep_their_meaning) {
    stored file;
    bk_sim *sim = open_stored(0, &file);
    for (int v = 0; v < 3; v++) file.bytes[HEADER + v * (1 + 2 * POINT)] = (unsigned char)(1 << v);
    mend_checksum(&file);
    restore(sim, &file);
    cr_assert(bk_sim_count(sim, BK_SIM_COUNT_PINCHED) == 2 &&
              bk_sim_count(sim, BK_SIM_COUNT_TANGLED) == 1);
    cr_expect(bk_sim_pinched(sim)[0] == 0 && bk_sim_tangled(sim)[0] == 1 &&
              bk_sim_pinched(sim)[1] == 2);
}

static void expect_fingerprint(const char *name, const char *text, uint64_t expected) {
    cr_assert(text, "%s is gone", name);
    const bk_sim_options options = {.size = sizeof options, .directory = FOLDER};
    bk_sim_scene scene;
    bk_error error = {0};
    cr_assert_eq(bk_sim_scene_read(text, strlen(text), name, &options, &scene, &error), BK_OK, "%s",
                 error.message);
    const uint64_t actual = bk_sim_model_fingerprint(&scene.model);
    cr_expect_eq(actual, expected, "%s means something else now: %016" PRIx64, name, actual);
    bk_sim_scene_free(&scene);
}

// A checkpoint opens only for the scene that it is of, so other defaults or shapes need a new
// "version", and a built-in scene that is to be different needs a new name.
Test(format_1, defaults_shapes_and_built_in_scenes_keep_their_fingerprints) {
    expect_fingerprint("defaults", read_text(FOLDER "/defaults.json"), 0xb08a0c9a13af333c);
    static const struct {
        const char *name;
        uint64_t fingerprint;
    } examples[] = {
        {"cable-cylinders", 0x86e13a8d772dc0a5}, {"drape", 0x78789d1feed44614},
        {"funnel", 0x78f2a96e1a946753},          {"intestine", 0xa9b496cc26291d20},
        {"monster-pile", 0xd7ea7dbc6414c120},    {"pinned-cloth", 0x2c4c9540dda7bb03},
        {"pulley", 0x10a233c71a29307b},          {"ribbon", 0x156ca00617568884},
        {"sleeve", 0x080e1be54cd49168},          {"twist", 0xe8c8a28c2134b11e},
    };
    for (size_t i = 0; i < LENGTH(examples); i++)
        expect_fingerprint(examples[i].name, bk_sim_example_text(examples[i].name),
                           examples[i].fingerprint);
}
