/// A place in a scene's JSON, and checked reads from it whose errors name that place.
///
/// Every function that returns bool returns false once it has reported an error. A read from an
/// absent node succeeds and leaves its output alone, which so holds the default.
#ifndef BK_SIM_SCENE_NODE_H
#define BK_SIM_SCENE_NODE_H

#include "host/io/text.h"
#include "host/system/system.h"

#include <jansson.h>

#define BK_SIM_MOST_LENGTH 1e6
#define BK_SIM_MOST_DEGREES 1e9

typedef struct bk_json_node {
    json_t *value;    ///< NULL if absent.
    const char *file; ///< May be NULL.
    bk_error *error;  ///< Never NULL.
    char path[96];
} bk_json_node;

typedef struct bk_range {
    double least, most;
    bool excludes_least;
} bk_range;

#define BK_RANGE(least, most) ((bk_range){least, most, false})
#define BK_RANGE_POSITIVE ((bk_range){0, BK_SIM_MOST_LENGTH, true})
#define BK_RANGE_COORDINATE BK_RANGE(-BK_SIM_MOST_LENGTH, BK_SIM_MOST_LENGTH)
#define BK_RANGE_DEGREES BK_RANGE(-BK_SIM_MOST_DEGREES, BK_SIM_MOST_DEGREES)

/// A list of words as the functions below take it, ended by NULL.
#define BK_WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

bk_json_node bk_node_at(bk_json_node object, const char *key);
bk_json_node bk_node_item(bk_json_node list, size_t index);

BK_PRINTF(3, 4) void bk_node_describe(bk_json_node node, bk_status status, const char *format, ...);

// These yield false. As macros they show that to static analysis.
#define BK_NODE_FAIL(node, ...) (bk_node_describe(node, BK_ERROR_INPUT, __VA_ARGS__), false)
#define BK_NODE_NO_MEMORY(node) (bk_node_describe(node, BK_ERROR_MEMORY, "out of memory"), false)

/// Reports "must be WANTED, not ...", with what is there.
bool bk_node_refuse(bk_json_node node, const char *wanted);

bool bk_node_require(bk_json_node node);

/// Checks that the node is an object with no keys but these and "comment".
bool bk_node_keys(bk_json_node node, const char *const *keys);

/// Checks that the node is a list of at least `least` items.
bool bk_node_list(bk_json_node node, size_t least);

bool bk_node_number(bk_json_node node, bk_range range, double *value);
bool bk_node_whole(bk_json_node node, uint32_t least, uint32_t most, uint32_t *value);
bool bk_node_flag(bk_json_node node, bool *value);

/// The text is the document's.
bool bk_node_text(bk_json_node node, const char **value);

/// Finds the node's text among `words`.
bool bk_node_choice(bk_json_node node, const char *const *words, int *index);

/// A list of exactly `count` numbers.
bool bk_node_numbers(bk_json_node node, size_t count, bk_range range, double *values);

bool bk_node_point(bk_json_node node, double point[3]);

/// Three numbers that are not all 0, brought to length 1.
bool bk_node_direction(bk_json_node node, double direction[3]);

/// `count` positive numbers, or one that stands for all.
bool bk_node_sizes(bk_json_node node, size_t count, double *sizes);

// document.c: JSON files as people save them, and the paths in them.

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
