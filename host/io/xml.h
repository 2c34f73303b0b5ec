/// Users' text in XML.
#ifndef BK_IO_XML_H
#define BK_IO_XML_H

#include "output_file.h"

/// Whether a file's name is UTF-8 without control characters or others that XML cannot spell.
bool bk_xml_can_hold(const char *name);

/// Writes such text so that it stays text, also within an attribute.
void bk_xml_write_text(bk_output_file *file, const char *text);

#endif
