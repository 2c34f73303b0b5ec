#include "node.h"

#include "host/base/error.h"
#include "host/base/vector.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { LONGEST_WORD = 40 };

bk_json_node bk_node_at(bk_json_node object, const char *key) {
    const size_t used = strlen(object.path);
    snprintf(object.path + used, sizeof object.path - used, "%s%.*s", used ? "." : "", LONGEST_WORD,
             key);
    object.value = json_object_get(object.value, key);
    return object;
}

bk_json_node bk_node_item(bk_json_node list, size_t index) {
    const size_t used = strlen(list.path);
    snprintf(list.path + used, sizeof list.path - used, "[%zu]", index);
    list.value = json_array_get(list.value, index);
    return list;
}

void bk_node_describe(bk_json_node node, bk_status status, const char *format, ...) {
    char cause[sizeof node.error->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    bk_fail_at(node.error, status, node.file, 0, "%s: %s", *node.path ? node.path : "the scene",
               cause);
}

bool bk_node_refuse(bk_json_node node, const char *wanted) {
    const json_t *value = node.value;
    if (json_is_number(value))
        return BK_NODE_FAIL(node, "must be %s, not %.10g", wanted, json_number_value(value));
    if (json_is_string(value))
        return BK_NODE_FAIL(node, "must be %s, not \"%.*s\"", wanted, LONGEST_WORD,
                            json_string_value(value));
    if (json_is_array(value))
        return BK_NODE_FAIL(node, "must be %s, not a list of %zu", wanted, json_array_size(value));
    if (json_is_boolean(value))
        return BK_NODE_FAIL(node, "must be %s, not %s", wanted,
                            json_is_true(value) ? "true" : "false");
    return BK_NODE_FAIL(node, "must be %s, not %s", wanted,
                        json_is_object(value) ? "an object" : "null");
}

bool bk_node_require(bk_json_node node) {
    return node.value || BK_NODE_FAIL(node, "is missing");
}

static int folded(char letter) {
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

// Levenshtein's distance between the words' beginnings, without regard to case.
static size_t edit_distance(const char *a, const char *b) {
    const size_t a_length = strnlen(a, LONGEST_WORD), b_length = strnlen(b, LONGEST_WORD);
    size_t row[LONGEST_WORD + 1] = {0};
    for (size_t j = 0; j <= b_length; j++) row[j] = j;
    for (size_t i = 1; i <= a_length; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= b_length; j++) {
            const size_t replaced = diagonal + (folded(a[i - 1]) != folded(b[j - 1]));
            const size_t inserted = 1 + (row[j] < row[j - 1] ? row[j] : row[j - 1]);
            diagonal = row[j];
            row[j] = replaced < inserted ? replaced : inserted;
        }
    }
    return row[b_length];
}

static const char *nearest_word(const char *word, const char *const *words) {
    const char *nearest = words[0];
    for (; *words; words++)
        if (edit_distance(word, *words) < edit_distance(word, nearest)) nearest = *words;
    return nearest;
}

static int find_word(const char *word, const char *const *words) {
    for (int i = 0; words[i]; i++)
        if (strcmp(word, words[i]) == 0) return i;
    return -1;
}

bool bk_node_keys(bk_json_node node, const char *const *keys) {
    if (!node.value) return true;
    if (!json_is_object(node.value)) return bk_node_refuse(node, "an object, {...}");
    for (void *at = json_object_iter(node.value); at; at = json_object_iter_next(node.value, at)) {
        const char *key = json_object_iter_key(at);
        if (find_word(key, keys) < 0 && strcmp(key, "comment") != 0)
            return BK_NODE_FAIL(bk_node_at(node, key), "unknown key; the nearest is \"%s\"",
                                nearest_word(key, keys));
    }
    return true;
}

bool bk_node_list(bk_json_node node, size_t least) {
    if (!node.value || (json_is_array(node.value) && json_array_size(node.value) >= least))
        return true;
    char wanted[64] = "a list, [...]";
    if (least) snprintf(wanted, sizeof wanted, "a list of at least %zu", least);
    return bk_node_refuse(node, wanted);
}

bool bk_node_number(bk_json_node node, bk_range range, double *value) {
    if (!node.value) return true;
    const double number = json_number_value(node.value);
    if (json_is_number(node.value) && number <= range.most &&
        (range.excludes_least ? number > range.least : number >= range.least)) {
        *value = number + 0.0; // Negative zero would give the same scene another fingerprint.
        return true;
    }
    char wanted[96];
    snprintf(wanted, sizeof wanted, "a number %s %.10g %s %.10g",
             range.excludes_least ? "above" : "from", range.least,
             range.excludes_least ? "and at most" : "to", range.most);
    return bk_node_refuse(node, wanted);
}

bool bk_node_whole(bk_json_node node, uint32_t least, uint32_t most, uint32_t *value) {
    if (!node.value) return true;
    const double number = json_number_value(node.value);
    if (json_is_number(node.value) && number >= least && number <= most &&
        number == floor(number)) {
        *value = (uint32_t)number;
        return true;
    }
    char wanted[64];
    snprintf(wanted, sizeof wanted, "a whole number from %u to %u", least, most);
    return bk_node_refuse(node, wanted);
}

bool bk_node_flag(bk_json_node node, bool *value) {
    if (!node.value) return true;
    if (!json_is_boolean(node.value)) return bk_node_refuse(node, "true or false");
    *value = json_is_true(node.value);
    return true;
}

bool bk_node_text(bk_json_node node, const char **value) {
    if (!node.value) return true;
    if (!json_string_length(node.value)) return bk_node_refuse(node, "some text in quotes");
    *value = json_string_value(node.value);
    return true;
}

bool bk_node_choice(bk_json_node node, const char *const *words, int *index) {
    if (!node.value) return true;
    const char *text = json_string_value(node.value);
    const int found = text ? find_word(text, words) : -1;
    if (found >= 0) {
        *index = found;
        return true;
    }
    char wanted[200] = "";
    for (size_t i = 0; words[i]; i++) {
        const size_t used = strlen(wanted);
        const char *last_separator = words[i + 1] ? ", " : " or ";
        snprintf(wanted + used, sizeof wanted - used, "%s\"%s\"", i ? last_separator : "",
                 words[i]);
    }
    return bk_node_refuse(node, wanted);
}

bool bk_node_numbers(bk_json_node node, size_t count, bk_range range, double *values) {
    if (!node.value) return true;
    if (json_array_size(node.value) != count) {
        char wanted[64];
        snprintf(wanted, sizeof wanted, "a list of %zu numbers", count);
        return bk_node_refuse(node, wanted);
    }
    for (size_t i = 0; i < count; i++)
        if (!bk_node_number(bk_node_item(node, i), range, &values[i])) return false;
    return true;
}

bool bk_node_point(bk_json_node node, double point[3]) {
    return bk_node_numbers(node, 3, BK_RANGE_COORDINATE, point);
}

bool bk_node_direction(bk_json_node node, double direction[3]) {
    if (!bk_node_point(node, direction)) return false;
    const double length = bk_vec_length(bk_vec_at(direction));
    if (length < 1e-100) return BK_NODE_FAIL(node, "has no direction");
    for (int k = 0; k < 3; k++) direction[k] /= length;
    return true;
}

bool bk_node_sizes(bk_json_node node, size_t count, double *sizes) {
    if (!json_is_number(node.value)) return bk_node_numbers(node, count, BK_RANGE_POSITIVE, sizes);
    if (!bk_node_number(node, BK_RANGE_POSITIVE, sizes)) return false;
    for (size_t i = 1; i < count; i++) sizes[i] = sizes[0];
    return true;
}
