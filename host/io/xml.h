/// Users' text in XML.
#ifndef BK_IO_XML_H
#define BK_IO_XML_H

#include "output_file.h"

/// Whether the text is UTF-8 without control characters or others that XML has no way to spell.
bool bk_xml_can_hold(const char *text);

/// Writes such text so that it stays text, also within an attribute.
void bk_xml_write_text(bk_output_file *file, const char *text);

#endif
