#include "text.h"

#include "array.h"
#include "error.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define NO_BREAK_SPACE "\xc2\xa0"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum { READ_CHUNK = 1 << 16 };

static bool is_blank(char c) {
    // Control-Z ends a text file that DOS tools wrote.
    return c == ' ' || (c >= '\t' && c <= '\r') || c == 0x1a;
}

bk_span bk_span_of(const char *string) {
    return (bk_span){string, string + strlen(string)};
}

bool bk_span_is(bk_span span, const char *word) {
    // Not strcasecmp: in a Turkish locale, I is not the capital of i.
    for (; span.begin < span.end && *word; span.begin++, word++) {
        const char c = *span.begin;
        if ((c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c) != *word) return false;
    }
    return bk_span_is_empty(span) && !*word;
}

bool bk_span_is_any(bk_span span, const char *const *words, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (bk_span_is(span, words[i])) return true;
    return false;
}

bool bk_span_starts_with(bk_span span, const char *prefix) {
    const size_t length = strlen(prefix);
    return bk_span_length(span) >= length && memcmp(span.begin, prefix, length) == 0;
}

bk_span bk_span_before(bk_span span, char mark) {
    const char *found = memchr(span.begin, mark, bk_span_length(span));
    return found ? (bk_span){span.begin, found} : span;
}

bk_span bk_span_trim(bk_span span) {
    while (span.begin < span.end) {
        if (is_blank(*span.begin)) span.begin++;
        else if (is_blank(span.end[-1])) span.end--;
        else if (bk_span_starts_with(span, NO_BREAK_SPACE)) span.begin += 2;
        else if (bk_span_length(span) >= 2 && !memcmp(span.end - 2, NO_BREAK_SPACE, 2))
            span.end -= 2;
        else break;
    }
    return span;
}

bk_span bk_span_next_word(bk_span *rest) {
    const char *c = rest->begin;
    while (c < rest->end && is_blank(*c)) c++;
    const char *begin = c;
    while (c < rest->end && !is_blank(*c)) c++;
    rest->begin = c;
    return (bk_span){begin, c};
}

static bk_status read_all(FILE *file, const char *path, bk_io_array *bytes, bk_error *error) {
    struct stat about;
    const bool sized = fstat(fileno(file), &about) == 0 && S_ISREG(about.st_mode);
    size_t chunk = sized ? (size_t)about.st_size + 1 : READ_CHUNK;
    for (; !feof(file); chunk = READ_CHUNK) {
        if (!bk_io_array_reserve(bytes, chunk, 1)) return BK_IO_NO_MEMORY(error, path);
        bytes->count += fread((char *)bytes->data + bytes->count, 1, chunk, file);
        if (ferror(file))
            return BK_IO_BAD_INPUT(error, path, "cannot read: %s", bk_io_errno_text(errno).text);
    }
    return BK_OK;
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
    char *converted = malloc(3 * units + 1), *out = converted;
    if (!converted) return BK_IO_NO_MEMORY(error, text->path);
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

bk_status bk_text_decode(bk_text *text, bk_error *error) {
    const bool big_endian = bk_span_starts_with(text->rest, "\xfe\xff");
    if (big_endian || bk_span_starts_with(text->rest, "\xff\xfe"))
        BK_IO_TRY(convert_utf16(text, big_endian, error));
    while (bk_span_starts_with(text->rest, BYTE_ORDER_MARK)) text->rest.begin += 3;
    return BK_OK;
}

bk_status bk_text_load_bytes(const char *path, bk_text *text, bk_error *error) {
    *text = (bk_text){.path = path};
    FILE *file = fopen(path, "rbe");
    if (!file) return BK_IO_BAD_INPUT(error, path, "cannot open: %s", bk_io_errno_text(errno).text);
    bk_io_array bytes = {0};
    const bk_status status = read_all(file, path, &bytes, error);
    fclose(file);
    text->memory = bytes.data;
    if (status == BK_OK) text->rest = (bk_span){text->memory, text->memory + bytes.count};
    else bk_text_free(text);
    return status;
}

bk_status bk_text_load(const char *path, bk_text *text, bk_error *error) {
    BK_IO_TRY(bk_text_load_bytes(path, text, error));
    const bk_status status = bk_text_decode(text, error);
    if (status != BK_OK) bk_text_free(text);
    return status;
}

void bk_text_free(bk_text *text) {
    free(text->memory);
    text->memory = NULL;
}

bool bk_text_next_line(bk_text *text, bk_span *line) {
    if (bk_span_is_empty(text->rest)) return false;
    const char *c = text->rest.begin, *end = text->rest.end;
    while (c < end && *c != '\n' && *c != '\r') c++;
    *line = (bk_span){text->rest.begin, c};
    if (c < end && *c == '\r') c++;
    if (c < end && *c == '\n') c++;
    text->rest.begin = c;
    text->line++;
    return true;
}

bool bk_text_next_content(bk_text *text, bk_span *line) {
    while (bk_text_next_line(text, line)) {
        *line = bk_span_trim(bk_span_before(*line, '#'));
        if (!bk_span_is_empty(*line)) return true;
    }
    return false;
}
