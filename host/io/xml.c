#include "xml.h"

#include <string.h>

/// Takes one character. Returns 0 where the bytes are not the shortest UTF-8 for one.
static uint32_t next_character(const unsigned char **text) {
    static const uint32_t least[] = {0, 0x80, 0x800, 0x10000};
    const unsigned lead = *(*text)++;
    if (lead < 0x80) return lead;
    if (lead < 0xc0 || lead >= 0xf8) return 0;
    const unsigned followers = lead < 0xe0 ? 1 : lead < 0xf0 ? 2 : 3;
    uint32_t character = lead & (0x3fU >> followers);
    for (unsigned i = 0; i < followers; i++) {
        if ((**text & 0xc0) != 0x80) return 0;
        character = character << 6 | (*(*text)++ & 0x3fU);
    }
    return character < least[followers] ? 0 : character;
}

bool bk_xml_can_hold(const char *text) {
    for (const unsigned char *rest = (const unsigned char *)text; *rest;) {
        const uint32_t c = next_character(&rest);
        if (c < ' ' || (c >= 0xd800 && c <= 0xdfff) || c == 0xfffe || c == 0xffff || c > 0x10ffff)
            return false;
    }
    return true;
}

void bk_xml_write_text(bk_output_file *file, const char *text) {
    for (; *text; text++) {
        if (strchr("&<>\"'", *text)) bk_output_file_print(file, "&#%d;", *text);
        else bk_output_file_write(file, text, 1);
    }
}
