#include "text.h"

#include <string.h>

#define NO_BREAK_SPACE "\xc2\xa0"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static bool is_blank(char c) {
    // Control-Z ends a text file that DOS tools wrote.
    return c == ' ' || (c >= '\t' && c <= '\r') || c == 0x1a;
}

bk_span bk_span_of(const char *string) {
    return (bk_span){string, string + strlen(string)};
}

// Not tolower: in a Turkish locale, I is not the capital of i.
static int lower_case(char c) {
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

bool bk_span_is(bk_span span, const char *word) {
    for (; span.begin < span.end && *word; span.begin++, word++)
        if (lower_case(*span.begin) != *word) return false;
    return bk_span_is_empty(span) && !*word;
}

bool bk_span_is_like(bk_span span, bk_span word) {
    if (bk_span_length(span) != bk_span_length(word)) return false;
    for (; span.begin < span.end; span.begin++, word.begin++)
        if (lower_case(*span.begin) != *word.begin) return false;
    return true;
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

// The C library of Windows has printed infinity and NaN as 1.#INF, 1.#IND, 1.#QNAN and 1.#J.
static bool is_within_number(const char *mark, bk_span line) {
    return mark - line.begin >= 2 && mark[-2] == '1' && mark[-1] == '.' && mark + 1 < line.end &&
           mark[1] && strchr("IQSJR", mark[1]);
}

bk_span bk_span_before_comment(bk_span line) {
    bk_span content = bk_span_before(line, '#');
    while (content.end < line.end && is_within_number(content.end, line))
        content.end = bk_span_before((bk_span){content.end + 1, line.end}, '#').end;
    return content;
}

bk_span bk_span_after_marks(bk_span span) {
    while (bk_span_starts_with(span, BYTE_ORDER_MARK)) span.begin += strlen(BYTE_ORDER_MARK);
    return span;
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
        *line = bk_span_trim(bk_span_before_comment(*line));
        if (!bk_span_is_empty(*line)) return true;
    }
    return false;
}
