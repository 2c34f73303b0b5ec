#include "host/base/error.h"
#include "host/tools/verify/json.h"
#include "tests/support/allocations.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

static bk_status print_long_keys(void *subject, bk_error *error) {
    char *text = bk_json_print(json_incref(subject), 0);
    if (!text) return BK_NO_MEMORY(error, NULL);
    stop_failing(); // A static Jansson allocates through the same calls.
    json_t *again = json_loads(text, 0, NULL);
    cr_expect(json_equal(again, subject), "%s", text);
    json_decref(again);
    free(text);
    return BK_OK;
}

Test(json, a_report_is_whole_or_an_error) {
    char key[300] = "";
    json_t *report = json_object();
    for (size_t length = 10; length < sizeof key; length *= 2) {
        memset(key, 'k', length);
        json_object_set_new(report, key, json_true());
    }
    cr_expect_gt(fail_each_allocation(print_long_keys, report), 1);
    json_decref(report);
}
