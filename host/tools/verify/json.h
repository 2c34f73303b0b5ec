/// The JSON that reports and dumps share. Each function returns NULL if memory runs out.
#ifndef BK_VERIFY_JSON_H
#define BK_VERIFY_JSON_H

#include "compare.h"

#include <jansson.h>

/// These two take both arguments over, either of which may be NULL. Objects under one key are
/// joined in turn.
json_t *bk_json_append(json_t *list, json_t *item);
json_t *bk_json_join(json_t *object, json_t *more);

/// As json_dumps, but it takes the value over.
char *bk_json_print(json_t *value, size_t flags);

/// A string from any bytes: those that are not UTF-8 become U+FFFD.
json_t *bk_json_text(const char *bytes);

/// Sixteen hexadecimal digits.
json_t *bk_json_digest(uint64_t digest);

json_t *bk_json_device(const bk_device_info *device);

/// Where each stage runs on this device.
json_t *bk_json_stages(const bk_device_info *device);

/// A case's name, digests and first difference.
json_t *bk_json_verdict(const bk_case *input, const bk_verdict *verdict);

#endif
