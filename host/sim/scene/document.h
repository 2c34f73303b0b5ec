/// JSON files as people save them, and the paths in them.
#ifndef BK_SIM_SCENE_DOCUMENT_H
#define BK_SIM_SCENE_DOCUMENT_H

#include "host/io/text.h"
#include "node.h"

enum { BK_MOST_DOCUMENT_BYTES = 64 << 20 };

/// All numbers become reals, and a key may not repeat. `file` is for messages, and may be NULL.
/// The caller releases `*document`, which is NULL on failure.
bk_status bk_document_parse(bk_span text, const char *file, json_t **document, bk_error *error);

/// The same from a file.
bk_status bk_document_load(const char *path, json_t **document, bk_error *error);

/// Checks the optional "version". Call it first, since a newer file's keys would look misspelt.
bool bk_document_check_version(bk_json_node root, uint32_t newest);

/// The node's text as a path from `folder`, which may be NULL. Backslashes part folders, unless a
/// file has that very name. The caller frees it; NULL after an error.
char *bk_node_path(bk_json_node node, const char *folder);

#endif
