#include "formats.h"

#include "little_endian.h"

#include <iconv.h>
#include <limits.h>

bool bk_xml_can_hold(const char *name) {
    iconv_t converter = iconv_open("UTF-32LE", "UTF-8");
    if ((intptr_t)converter == -1) return false;
    char characters[4 * PATH_MAX], *in = (char *)name, *out = characters;
    size_t unread = strlen(name), room = sizeof characters;
    bool fits = iconv(converter, &in, &unread, &out, &room) != (size_t)-1;
    iconv_close(converter);
    for (const char *at = characters; at < out; at += 4) {
        const uint32_t character = bk_little_word(at);
        fits &= character >= ' ' && character != 0xfffe && character != 0xffff;
    }
    return fits;
}

void bk_xml_write_text(bk_output_file *file, const char *text) {
    for (; *text; text++) {
        if (strchr("&<>\"'", *text)) bk_output_file_print(file, "&#%d;", *text);
        else bk_output_file_write(file, text, 1);
    }
}
