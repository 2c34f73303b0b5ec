/// The generators' interface: names, sizes, errors and recorded bytes.
#include "generate.h"
#include "host/base/hash.h"
#include "kernels/base/portable.h"

#include <inttypes.h>
#include <string.h>

Test(generate, lists_its_scenes) {
    cr_assert_str_eq(bk_step_name(0), "layers");
    cr_assert_str_eq(bk_step_name(1), "twist");
    cr_assert_str_eq(bk_step_name(2), "pile");
    cr_assert_str_eq(bk_step_name(3), "stack");
    cr_assert_null(bk_step_name(4));
    cr_assert_null(bk_step_name(SIZE_MAX));
}

Test(generate, makes_the_triangles_asked_for) {
    for (size_t scene = 0; bk_step_name(scene); scene++)
        for (size_t asked = BK_STEP_MIN_TRIANGLES; asked < 200000; asked += 1 + asked / 2) {
            bk_generated_step step = generate(bk_step_name(scene), asked);
            cr_expect_eq(step.triangle_count, asked - asked % 2);
            bk_step_free(&step);
            cr_expect(!step.start && !step.end && !step.triangles && !step.vertex_count);
        }
}

static void expect_refusal(const char *name, size_t triangles, const char *cause) {
    bk_generated_step step;
    memset(&step, 0xff, sizeof step);
    bk_error error = {0};
    cr_assert_eq(bk_step_generate(name, triangles, &step, &error), BK_ERROR_INPUT);
    cr_expect_eq(error.status, BK_ERROR_INPUT);
    cr_expect_not_null(strstr(error.message, cause), "%s", error.message);
    cr_expect_null(strchr(error.message, '\n'));
    cr_expect(!step.start && !step.end && !step.triangles && !step.triangle_count);
    cr_expect_eq(bk_step_generate(name, triangles, &step, NULL), BK_ERROR_INPUT);
}

Test(generate, answers_an_unknown_name_with_the_list) {
    expect_refusal("%s%n", 100, "'%s%n'; the scenes are layers, twist, pile");
    expect_refusal("two\nlines", 100, "layers, twist, pile");
    char long_name[2000] = "";
    memset(long_name, 'x', sizeof long_name - 1);
    expect_refusal(long_name, 100, "layers, twist, pile");
}

Test(generate, refuses_bad_arguments) {
    expect_refusal(NULL, 100, "name is NULL");
    expect_refusal("pile", BK_STEP_MIN_TRIANGLES - 1, "50 to 100000000 triangles, not 49");
    expect_refusal("pile", BK_STEP_MAX_TRIANGLES + 1, "not 100000001");
    cr_expect_eq(bk_step_generate("pile", 100, NULL, NULL), BK_ERROR_INPUT);
}

// Other tests record digests of results on these scenes, so a change here changes those too.
Test(generate, gives_the_same_bytes_everywhere) {
    const uint64_t recorded[] = {0x65987f760c2299ecU, 0x1792f916ef9c5fbeU, 0xacb921ee7e1bf372U,
                                 0x82e05a8a0c8b3bf2U};
    for (size_t scene = 0; scene < sizeof recorded / sizeof recorded[0]; scene++) {
        bk_generated_step step = generate(bk_step_name(scene), 20000);
        uint64_t hash = 0;
        for (size_t i = 0; i < 3 * step.vertex_count; i++) {
            bk_hash_word(&hash, bk_double_bits(step.start[i]));
            bk_hash_word(&hash, bk_double_bits(step.end[i]));
        }
        for (size_t i = 0; i < 3 * step.triangle_count; i++) bk_hash_word(&hash, step.triangles[i]);
        cr_expect_eq(hash, recorded[scene], "%s: 0x%016" PRIx64, bk_step_name(scene), hash);
        bk_step_free(&step);
    }
}
