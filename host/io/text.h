/// A file in memory, and the lines and words in it.
#ifndef BK_IO_TEXT_H
#define BK_IO_TEXT_H

#include <buckram/buckram.h>
#include <stdbool.h>

typedef struct bk_span {
    const char *begin, *end;
} bk_span;

/// The arguments for "%.*s" that quote a span, or the beginning of a long one.
#define BK_SPAN_QUOTE(span) \
    (int)(bk_span_length(span) < 40 ? bk_span_length(span) : 40), (span).begin

static inline size_t bk_span_length(bk_span span) {
    return (size_t)(span.end - span.begin);
}

static inline bool bk_span_is_empty(bk_span span) {
    return span.begin == span.end;
}

bk_span bk_span_of(const char *string);

/// Compares with a lower-case word, ignoring the span's case.
bool bk_span_is(bk_span span, const char *word);

/// The same for a word that is a span.
bool bk_span_is_like(bk_span span, bk_span word);

/// The same for any of several words.
bool bk_span_is_any(bk_span span, const char *const *words, size_t count);

/// Whether the span begins with these very bytes.
bool bk_span_starts_with(bk_span span, const char *prefix);

/// The part before the first `mark`, or all of it.
bk_span bk_span_before(bk_span span, char mark);

static inline bool bk_span_contains(bk_span span, char mark) {
    return bk_span_before(span, mark).end != span.end;
}

/// The part before a `#` that begins a comment.
bk_span bk_span_before_comment(bk_span line);

/// Drops the byte-order marks that UTF-8 may begin with.
bk_span bk_span_after_marks(bk_span span);

/// Drops blanks, no-break spaces among them, from both ends.
bk_span bk_span_trim(bk_span span);

/// Takes the next run of non-blanks from `rest`. Empty at the end.
bk_span bk_span_next_word(bk_span *rest);

/// To look ahead, read from a copy of this struct: the original stays where it was.
typedef struct bk_text {
    const char *path;
    char *memory;
    bk_span rest; ///< What has not been read.
    size_t line;  ///< The number of the last line read.
} bk_text;

/// Reads a whole file or pipe. It drops a byte-order mark, and turns UTF-16 that has one into
/// UTF-8. `most` may lower the limit on the size; else it is SIZE_MAX.
bk_status bk_text_load(const char *path, size_t most, bk_text *text, bk_error *error);

/// The same, but it leaves the bytes as they are.
bk_status bk_text_load_bytes(const char *path, size_t most, bk_text *text, bk_error *error);

/// Turns such bytes into text, as bk_text_load does. Free the text even if this fails.
bk_status bk_text_decode(bk_text *text, bk_error *error);

void bk_text_free(bk_text *text);

/// Takes a line that ends in LF, CRLF, CR or the end of the file. False if none is left.
bool bk_text_next_line(bk_text *text, bk_span *line);

/// Takes the next line that has more than blanks and a `#` comment, without those.
bool bk_text_next_content(bk_text *text, bk_span *line);

#endif
