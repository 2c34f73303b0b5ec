// From a file, a pipe or a device to text in memory.
#include "host/base/array.h"
#include "path.h"
#include "text.h"
#include "unicode.h"

#include <inttypes.h>
#include <stdlib.h>

enum { READ_CHUNK = 1 << 16, LARGEST_READ = 1 << 30 };

/// Only a file says how long it is. A pipe may never end, and a device that gives more than could
/// be pasted into a terminal surely does not.
typedef struct size_limit {
    uint64_t mebibytes;
    const char *holder;
} size_limit;

static size_limit limit_for(bk_file_kind kind, size_t most) {
    size_limit limit = {16, "a device"};
    if (kind == BK_KIND_FILE) limit = (size_limit){8192, "a file"};
    if (kind == BK_KIND_PIPE) limit = (size_limit){1024, "a pipe"};
    return most >> 20 < limit.mebibytes ? (size_limit){most >> 20, "such a file"} : limit;
}

static bk_status read_all(int descriptor, const char *path, size_t most, bk_array *bytes,
                          bk_error *error) {
    bk_file_status about;
    if (!bk_examine_open(descriptor, &about)) return BK_CANNOT(error, path, "read", errno);
    const size_limit limit = limit_for(about.kind, most);
    const uint64_t announced = about.kind == BK_KIND_FILE ? about.size : 0;
    const uint64_t most_bytes = limit.mebibytes << 20;
    for (size_t wanted = announced ? (size_t)announced + 1 : READ_CHUNK;; wanted = 1) {
        if (announced > most_bytes || bytes->count > most_bytes)
            return BK_BAD_INPUT(error, path, "%s may hold %" PRIu64 " MiB at most", limit.holder,
                                limit.mebibytes);
        if (!bk_array_reserve(bytes, wanted, 1)) return BK_NO_MEMORY(error, path);
        const size_t room = bytes->capacity - bytes->count;
        const size_t chunk = announced ? LARGEST_READ : READ_CHUNK;
        const ssize_t got =
            read(descriptor, (char *)bytes->data + bytes->count, room < chunk ? room : chunk);
        if (got == 0) return BK_OK;
        if (got > 0) bytes->count += (size_t)got;
        else if (errno != EINTR) return BK_CANNOT(error, path, "read", errno);
    }
}

bk_status bk_text_load_bytes(const char *path, size_t most, bk_text *text, bk_error *error) {
    *text = (bk_text){.path = path};
    const int descriptor = bk_open(path, BK_OPEN_READ);
    if (descriptor < 0) return BK_CANNOT(error, path, "open", errno);
    bk_array bytes = {0};
    const bk_status status = read_all(descriptor, path, most, &bytes, error);
    close(descriptor);
    text->memory = bytes.data;
    if (status == BK_OK) text->rest = (bk_span){text->memory, text->memory + bytes.count};
    else bk_text_free(text);
    return status;
}

/// Replaces UTF-16 that begins with a byte-order mark by UTF-8.
static bk_status convert_utf16(bk_text *text, bk_error *error) {
    const bool is_big_endian = *text->rest.begin == '\xfe';
    bk_span unread = {text->rest.begin + 2, text->rest.end};
    char *converted = malloc(bk_span_length(text->rest) / 2 * 3), *out = converted;
    if (!converted) return BK_NO_MEMORY(error, text->path);
    for (uint32_t character; bk_utf16_take(&unread, is_big_endian, &character);)
        out += bk_utf8_put(character, out);
    const bool is_valid = bk_span_is_empty(unread);
    const size_t offset = bk_span_length(text->rest) - bk_span_length(unread);
    free(text->memory);
    text->memory = converted;
    text->rest = (bk_span){converted, out};
    if (is_valid) return BK_OK;
    return BK_BAD_INPUT(error, text->path, "the UTF-16 is damaged or truncated at byte %zu",
                        offset);
}

bk_status bk_text_decode(bk_text *text, bk_error *error) {
    if (bk_span_starts_with(text->rest, "\xff\xfe") || bk_span_starts_with(text->rest, "\xfe\xff"))
        BK_TRY(convert_utf16(text, error));
    text->rest = bk_span_after_marks(text->rest);
    return BK_OK;
}

bk_status bk_text_load(const char *path, size_t most, bk_text *text, bk_error *error) {
    BK_TRY(bk_text_load_bytes(path, most, text, error));
    const bk_status status = bk_text_decode(text, error);
    if (status != BK_OK) bk_text_free(text);
    return status;
}

void bk_text_free(bk_text *text) {
    free(text->memory);
    text->memory = NULL;
}
