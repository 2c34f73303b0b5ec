#include "program.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static json_t *parsed;

void program_enter(void) {
    scratch_enter();
    parsed = json_array();
    // The tests share built kernels, and leave the user's cache alone.
    mkdir(BK_CACHE_DIR, 0777);
    setenv("XDG_CACHE_HOME", BK_CACHE_DIR, 1);
    write_text("t0.obj", FLOOR "v 0.25 0.25 1\n");
    write_text("t1.obj", FLOOR "v 0.25 0.25 -3\n");
    write_text("floor.obj", FLOOR);
    write_text("drop0.obj", "v 0.25 0.25 1\n");
    write_text("drop1.obj", "v 0.25 0.25 -3\n");
}

void program_leave(void) {
    json_decref(parsed);
    scratch_leave();
}

void split_words(char *line, char **words) {
    size_t count = 0;
    for (char *word = strtok(line, " "); word; word = strtok(NULL, " ")) {
        cr_assert_lt(count + 2, MOST_WORDS);
        words[count++] = word;
    }
}

printed buckram(int exit_code, const char *line) {
    char words[LONGEST_LINE], *argv[MOST_WORDS] = {BK_PROGRAM};
    cr_assert_lt(snprintf(words, sizeof words, "%s", line), LONGEST_LINE);
    split_words(words, argv + 1);
    const int actual = run_program(argv, "stdout", "stderr");
    const printed result = {read_text("stdout"), read_text("stderr")};
    unlink("stdout");
    unlink("stderr");
    cr_assert_eq(actual, exit_code, "buckram %s: exit %d\n%s%s", line, actual, result.out,
                 result.err);
    return result;
}

size_t count_lines(const char *text) {
    size_t count = 0;
    for (; *text; text++) count += *text == '\n';
    return count;
}

json_t *json_line(const char *text, size_t index) {
    cr_assert_lt(index, count_lines(text));
    for (; index > 0; index--) text += strcspn(text, "\n") + 1;
    json_error_t problem;
    json_t *object = json_loadb(text, strcspn(text, "\n"), JSON_REJECT_DUPLICATES, &problem);
    cr_assert(object, "%s in %s", problem.text, text);
    json_array_append_new(parsed, object);
    return object;
}

json_t *buckram_json(int exit_code, const char *line) {
    char longer[LONGEST_LINE];
    snprintf(longer, sizeof longer, "%s --json", line);
    const char *out = buckram(exit_code, longer).out;
    cr_assert_eq(count_lines(out), 1, "%s", out);
    return json_line(out, 0);
}

double number_at(const json_t *object, const char *key) {
    cr_assert(json_is_number(json_object_get(object, key)), "no number \"%s\"", key);
    return json_number_value(json_object_get(object, key));
}

const char *text_at(const json_t *object, const char *key) {
    cr_assert(json_is_string(json_object_get(object, key)), "no string \"%s\"", key);
    return json_string_value(json_object_get(object, key));
}

void expect_json(const json_t *object, const char *key, const char *expected) {
    char *actual = json_dumps(json_object_get(object, key), JSON_COMPACT | JSON_ENCODE_ANY);
    cr_assert(actual, "no key \"%s\"", key);
    cr_expect_str_eq(actual, expected, "\"%s\" is %s, not %s", key, actual, expected);
    free(actual);
}

void expect_common_keys(const json_t *report) {
    static const char *const texts[] = {"backend", "device", "driver"};
    static const char *const stages[] = {"setup", "total", "refit", "pairs", "ccd", "response"};
    cr_expect_str_eq(text_at(report, "version"), bk_version());
    for (size_t i = 0; i < LENGTH(texts); i++) text_at(report, texts[i]);
    cr_expect_geq(number_at(report, "threads"), 1);
    cr_expect_geq(number_at(report, "vertices"), 0);
    cr_expect_geq(number_at(report, "triangles"), 0);
    for (size_t i = 0; i < LENGTH(stages); i++)
        cr_expect_geq(number_at(json_object_get(report, "seconds"), stages[i]), 0);
}

void expect_time(double reported, double exact) {
    cr_expect(reported <= exact && reported >= exact - 1e-9, "%.17g for %.17g", reported, exact);
}

void hide_opencl(void) {
    cr_assert_eq(mkdir("no-vendors", 0700), 0);
    setenv("OCL_ICD_VENDORS", "./no-vendors", 1);
    unsetenv("OCL_ICD_FILENAMES");
}

void write_roof(void) {
    write_text("roof.obj", "v 0 9 0\nv 0 -9 0\nv -9 0 -3\nv 9 0 -3\nf 1 2 3\nf 2 1 4\n");
    write_text("before.obj", "v -2 0.1 -0.2\n");
    write_text("behind.obj", "v 2 0.1 -0.2\n");
}

bool exists(const char *path) {
    return access(path, F_OK) == 0;
}
