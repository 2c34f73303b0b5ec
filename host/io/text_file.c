// From a file, a pipe or a device to text in memory.
#include "host/base/array.h"
#include "path.h"
#include "text.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { READ_CHUNK = 1 << 16, LARGEST_READ = 1 << 30 };

/// Only a file says how long it is. A pipe may never end, and a device that gives more than could
/// be pasted into a terminal surely does not.
typedef struct size_limit {
    uint64_t mebibytes;
    const char *holder;
} size_limit;

static size_limit limit_for(mode_t mode, size_t most) {
    size_limit limit = {16, "a device"};
    if (S_ISREG(mode)) limit = (size_limit){8192, "a file"};
    if (S_ISFIFO(mode) || S_ISSOCK(mode)) limit = (size_limit){1024, "a pipe"};
    return most >> 20 < limit.mebibytes ? (size_limit){most >> 20, "such a file"} : limit;
}

static bk_status read_all(int descriptor, const char *path, size_t most, bk_array *bytes,
                          bk_error *error) {
    struct stat about;
    if (fstat(descriptor, &about) != 0) return BK_CANNOT(error, path, "read", errno);
    const size_limit limit = limit_for(about.st_mode, most);
    const uint64_t announced = S_ISREG(about.st_mode) ? (uint64_t)about.st_size : 0;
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
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    if (descriptor < 0) return BK_CANNOT(error, path, "open", errno);
    bk_array bytes = {0};
    const bk_status status = read_all(descriptor, path, most, &bytes, error);
    close(descriptor);
    text->memory = bytes.data;
    if (status == BK_OK) text->rest = (bk_span){text->memory, text->memory + bytes.count};
    else bk_text_free(text);
    return status;
}

static uint32_t utf16_unit(const char *bytes, bool big_endian) {
    const uint32_t first = (unsigned char)bytes[0], second = (unsigned char)bytes[1];
    return big_endian ? first << 8 | second : second << 8 | first;
}

static char *put_utf8(char *out, uint32_t character) {
    static const uint32_t leads[] = {0, 0xc0, 0xe0, 0xf0};
    int followers = (character >= 0x80) + (character >= 0x800) + (character >= 0x10000);
    *out++ = (char)(leads[followers] | character >> 6 * followers);
    while (followers--) *out++ = (char)(0x80 | (character >> 6 * followers & 0x3f));
    return out;
}

static bk_status convert_utf16(bk_text *text, bool big_endian, bk_error *error) {
    const char *in = text->rest.begin;
    const size_t units = bk_span_length(text->rest) / 2;
    if (!bk_span_is_empty(bk_span_trim((bk_span){in + 2 * units, text->rest.end})))
        return BK_BAD_INPUT(error, text->path, "the file is truncated within a UTF-16 character");
    char *converted = malloc(3 * units + 1), *out = converted;
    if (!converted) return BK_NO_MEMORY(error, text->path);
    for (size_t i = 0; i < units; i++) {
        uint32_t character = utf16_unit(in + 2 * i, big_endian);
        const uint32_t next = i + 1 < units ? utf16_unit(in + 2 * i + 2, big_endian) : 0;
        if ((character & 0xfc00) == 0xd800 && (next & 0xfc00) == 0xdc00) {
            character = 0x10000 + ((character & 0x3ff) << 10 | (next & 0x3ff));
            i++;
        }
        out = put_utf8(out, character);
    }
    free(text->memory);
    text->memory = converted;
    text->rest = (bk_span){converted, out};
    return BK_OK;
}

// Without a mark, UTF-16 shows in the zeros beside its first two characters.
static bool is_utf16(bk_span bytes, bool big_endian) {
    if (bk_span_starts_with(bytes, big_endian ? "\xfe\xff" : "\xff\xfe")) return true;
    if (bk_span_length(bytes) < 4) return false;
    const uint32_t first = utf16_unit(bytes.begin, big_endian);
    const uint32_t second = utf16_unit(bytes.begin + 2, big_endian);
    return first >= '\t' && first < 0x80 && second >= '\t' && second < 0x80;
}

bk_status bk_text_decode(bk_text *text, bk_error *error) {
    const bool big_endian = is_utf16(text->rest, true);
    if (big_endian || is_utf16(text->rest, false)) BK_TRY(convert_utf16(text, big_endian, error));
    text->rest = bk_span_after_marks(text->rest);
    return BK_OK;
}

bk_status bk_text_load(const char *path, bk_text *text, bk_error *error) {
    BK_TRY(bk_text_load_bytes(path, SIZE_MAX, text, error));
    const bk_status status = bk_text_decode(text, error);
    if (status != BK_OK) bk_text_free(text);
    return status;
}

void bk_text_free(bk_text *text) {
    free(text->memory);
    text->memory = NULL;
}
