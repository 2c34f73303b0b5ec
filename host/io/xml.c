#include "formats.h"

#include "unicode.h"

bool bk_xml_can_hold(const char *name) {
    bk_span unread = bk_span_of(name);
    for (uint32_t character; bk_utf8_take(&unread, &character);)
        if (character < ' ' || character == 0xfffe || character == 0xffff) return false;
    return bk_span_is_empty(unread);
}

void bk_xml_write_text(bk_output_file *file, const char *text) {
    for (; *text; text++) {
        if (strchr("&<>\"'", *text)) bk_output_file_print(file, "&#%d;", *text);
        else bk_output_file_write(file, text, 1);
    }
}
