#include "host/io/unicode.h"
#include "scratch.h"

#include <string.h>

Test(unicode, the_first_and_last_characters_of_each_length_are_read_and_written) {
    static const struct {
        uint32_t character;
        const char *utf8, *utf16;
    } rows[] = {{0x7f, "\x7f", "\x00\x7f"},
                {0x80, "\xc2\x80", "\x00\x80"},
                {0x7ff, "\xdf\xbf", "\x07\xff"},
                {0x800, "\xe0\xa0\x80", "\x08\x00"},
                {0xffff, "\xef\xbf\xbf", "\xff\xff"},
                {0x10000, "\xf0\x90\x80\x80", "\xd8\x00\xdc\x00"},
                {0x10ffff, "\xf4\x8f\xbf\xbf", "\xdb\xff\xdf\xff"}};
    for (size_t i = 0; i < LENGTH(rows); i++) {
        char bytes[5] = "";
        cr_expect_eq(bk_utf8_put(rows[i].character, bytes), strlen(rows[i].utf8));
        cr_expect_str_eq(bytes, rows[i].utf8);
        uint32_t found = 0;
        bk_span text = bk_span_of(rows[i].utf8);
        cr_expect(bk_utf8_take(&text, &found) && found == rows[i].character);
        cr_expect(bk_span_is_empty(text));
        const size_t size = rows[i].character > 0xffff ? 4 : 2;
        for (size_t swap = 0; swap < 2; swap++) {
            for (size_t k = 0; k < size; k++) bytes[k ^ swap] = rows[i].utf16[k];
            text = (bk_span){bytes, bytes + size};
            cr_expect(bk_utf16_take(&text, !swap, &found) && found == rows[i].character);
            cr_expect(bk_span_is_empty(text));
        }
    }
}

Test(unicode, damaged_text_is_left_uncut) {
    static const char *const utf8[] = {"\x80",
                                       "\xc3",
                                       "\xc3(",
                                       "\xc0\xaf",
                                       "\xe0\x9f\xbf",
                                       "\xed\xa0\x80",
                                       "\xf4\x90\x80\x80",
                                       "\xff\x80\x80\x80\x80\x80\x80\x80"};
    static const char *const utf16[] = {"a", "\xd8\x01", "\xd8\x01\x01\x01", "\xdc\x01\xdc\x01"};
    uint32_t character = 0;
    for (size_t i = 0; i < LENGTH(utf8); i++) {
        bk_span text = bk_span_of(utf8[i]);
        cr_expect(!bk_utf8_take(&text, &character) && text.begin == utf8[i], "row %zu", i);
    }
    for (size_t i = 0; i < LENGTH(utf16); i++) {
        bk_span text = bk_span_of(utf16[i]);
        cr_expect(!bk_utf16_take(&text, true, &character) && text.begin == utf16[i], "row %zu", i);
    }
}
