#include "table.h"

#include "number.h"

#include <string.h>

#define MINUS_SIGN "\xe2\x88\x92"

static bool is_separator(const bk_table *table, char c) {
    return strchr(table->separators, c);
}

bool bk_table_is_missing_value(bk_span text) {
    static const char *const marks[] = {"n/a",     "na",    "null",   "none",  "#n/a",
                                        "#div/0!", "#ref!", "#name?", "#num!", "#null!",
                                        "#value!", "#nv",   "#n/d",   "#n/b"};
    const bk_span word = bk_span_before(bk_span_before(bk_span_next_word(&text), ','), ';');
    // A spreadsheet names its errors in its user's language, but all are like #WERT! or #NOM?.
    const bool is_error = bk_span_length(word) >= 4 && *word.begin == '#' && word.begin[1] >= 'A' &&
                          word.begin[1] <= 'Z' && word.begin[2] < 'a' &&
                          (word.end[-1] == '!' || word.end[-1] == '?');
    return is_error || bk_span_is_any(word, marks, sizeof marks / sizeof *marks);
}

bk_status bk_table_load(const char *path, bk_table *table, bk_error *error) {
    BK_TRY(bk_text_load(path, SIZE_MAX, &table->text, error));
    bk_text *text = &table->text, ahead = *text;
    bk_span first;
    if (bk_text_next_line(&ahead, &first) && bk_span_length(first) <= sizeof "\"sep=;\"" &&
        (bk_span_starts_with(first, "sep=") || bk_span_starts_with(first, "\"sep=")))
        *text = ahead;
    if (!bk_span_contains(text->rest, '\0')) return BK_OK;
    bk_text_free(text);
    return BK_BAD_INPUT(
        error, path,
        "this is not text, since it holds a zero byte; save a workbook as CSV, and text as UTF-8");
}

bool bk_table_next_row(bk_table *table) {
    table->row_ended = false;
    while (bk_text_next_line(&table->text, &table->row)) {
        // A spreadsheet saves an empty row as its separators, and a line break within its quotes.
        const char *c = table->row.begin;
        while (c < table->row.end && strchr(",;\"| \t\x1a", *c)) c++;
        if (c == table->row.end) continue;
        if (*c != '#' || table->keeps_comments ||
            bk_table_is_missing_value((bk_span){c, table->row.end}))
            return true;
    }
    return false;
}

// Returns the closing quote. A quoted cell may span lines, and then the row grows.
static const char *find_closing_quote(bk_table *table, const char *c) {
    bk_text ahead = table->text;
    for (bk_span line = table->row;; c++) {
        while (c >= line.end)
            if (!bk_text_next_line(&ahead, &line)) return NULL;
        if (*c != '"') continue;
        if (c + 1 < line.end && c[1] == '"') {
            c++;
            continue;
        }
        table->text = ahead;
        table->row.end = line.end;
        return c;
    }
}

bool bk_table_next_cell(bk_table *table, bk_span *cell) {
    if (table->row_ended) return false;
    const char *begin = table->row.begin, *c = begin;
    while (c < table->row.end && *c == ' ')
        c++; // Also where a space is the separator, since more may pad the columns.
    const char *opening = c;
    const char *closing = c < table->row.end && *c == '"' ? find_closing_quote(table, c + 1) : NULL;
    if (closing) c = closing + 1;
    while (c < table->row.end && !is_separator(table, *c)) c++;

    const bool quoted = closing && bk_span_is_empty(bk_span_trim((bk_span){closing + 1, c}));
    *cell = bk_span_trim(quoted ? (bk_span){opening + 1, closing} : (bk_span){begin, c});
    table->row_ended = c == table->row.end;
    table->row.begin = table->row_ended ? c : c + 1;
    return true;
}

static bool parse_cell(bk_span cell, double *value) {
    char digits[BK_LONGEST_NUMBER], *out = digits;
    if (bk_span_length(cell) >= sizeof digits) return false;
    if (bk_span_starts_with(cell, "'")) cell.begin++; // A spreadsheet's mark for "keep as text".
    if (bk_span_starts_with(cell, MINUS_SIGN)) {
        cell.begin += strlen(MINUS_SIGN);
        *out++ = '-';
    }
    for (const char *c = cell.begin; c < cell.end; c++) *out++ = (char)(*c == ',' ? '.' : *c);
    return out != digits && bk_parse_real((bk_span){digits, out}, BK_DOUBLE, value);
}

bool bk_table_is_number(bk_span cell) {
    double value = 0;
    return parse_cell(cell, &value);
}

bool bk_table_may_be_grouped(bk_span cell, char mark) {
    const bk_span head = bk_span_before(cell, mark);
    int64_t thousands = 0, units = 0;
    return cell.end - head.end == 4 && bk_parse_integer(head, &thousands) && thousands != 0 &&
           thousands > -1000 && thousands < 1000 &&
           bk_parse_integer((bk_span){head.end + 1, cell.end}, &units);
}

bk_status bk_table_number(bk_table *table, bk_span cell, const char *what, double *value,
                          bk_error *error) {
    const char *path = table->text.path;
    const size_t line = table->text.line;
    if (bk_span_is_empty(cell)) return BK_BAD_LINE(error, path, line, "%s is missing", what);
    if (!parse_cell(cell, value))
        return BK_BAD_LINE(error, path, line, "%s: '%.*s' is not a number", what,
                           BK_SPAN_QUOTE(cell));
    if (bk_non_finite_name(*value))
        return BK_BAD_LINE(error, path, line, "%s is %s", what, bk_non_finite_name(*value));

    if (!table->point.line && bk_span_contains(cell, '.'))
        table->point = (bk_table_example){cell, line};
    if (bk_span_contains(cell, ',')) {
        if (!table->comma.line) table->comma = (bk_table_example){cell, line};
        if (!bk_table_may_be_grouped(cell, ',')) table->comma_is_decimal = true;
    }
    return BK_OK;
}

bk_status bk_table_ambiguous_index(const bk_table *table, bk_span cell, bk_error *error) {
    return BK_TABLE_BAD_ROW(table, error,
                            "'%.*s' is ambiguous; write indices as plain digits, without thousands "
                            "separators, and put a space after a comma between two",
                            BK_SPAN_QUOTE(cell));
}

bk_status bk_table_index(const bk_table *table, bk_span cell, size_t limit, uint32_t *index,
                         bk_error *error) {
    if (bk_table_may_be_grouped(cell, '.') || bk_table_may_be_grouped(cell, ','))
        return bk_table_ambiguous_index(table, cell, error);
    double value = 0;
    if (!parse_cell(cell, &value))
        return BK_TABLE_BAD_ROW(table, error, "vertex index: '%.*s' is not a number",
                                BK_SPAN_QUOTE(cell));
    if (!(value >= 0 && value < (double)limit))
        return BK_TABLE_BAD_ROW(table, error,
                                "vertex index %.*s is out of range; there are %zu vertices",
                                BK_SPAN_QUOTE(cell), limit);
    *index = (uint32_t)value;
    if (*index == value) return BK_OK;
    return BK_TABLE_BAD_ROW(table, error, "vertex index %.*s is not a whole number",
                            BK_SPAN_QUOTE(cell));
}

bk_status bk_table_check_decimal_marks(const bk_table *table, bk_error *error) {
    const bk_table_example comma = table->comma, point = table->point;
    if (comma.line && point.line)
        return BK_BAD_LINE(error, table->text.path, comma.line,
                           "'%.*s' has a comma, but '%.*s' on line %zu has a point; use one "
                           "decimal mark and no thousands separators",
                           BK_SPAN_QUOTE(comma.cell), BK_SPAN_QUOTE(point.cell), point.line);
    if (comma.line && !table->comma_is_decimal)
        return BK_BAD_LINE(error, table->text.path, comma.line,
                           "'%.*s' is ambiguous; use a decimal point and no thousands "
                           "separators",
                           BK_SPAN_QUOTE(comma.cell));
    return BK_OK;
}
