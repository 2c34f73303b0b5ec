#include "node.h"

#include "host/io/path.h"

#include <stdlib.h>
#include <string.h>

#define SLASH_ADVICE "write the folders of a path with /"

static const char *advice_for(const json_error_t *cause) {
    if (json_error_code(cause) == json_error_invalid_utf8) return "; save the file as UTF-8";
    if (strstr(cause->text, "invalid escape")) return "; " SLASH_ADVICE;
    return strstr(cause->text, "\xe2\x80") ? "; quotes and minus signs must be plain ones" : "";
}

bk_status bk_document_parse(bk_span text, const char *file, json_t **document, bk_error *error) {
    *document = NULL;
    if (bk_span_length(text) > BK_MOST_DOCUMENT_BYTES)
        return BK_BAD_INPUT(error, file, "the JSON may hold %d MiB at most",
                            BK_MOST_DOCUMENT_BYTES >> 20);
    text = bk_span_after_marks(text);
    if (bk_span_is_empty(bk_span_trim(text))) text.end = text.begin;
    else text.end = bk_span_trim(text).end;
    json_error_t cause;
    void *previous = bk_locale_enter(); // Jansson knows decimal marks of one byte only.
    if (!previous) return BK_NO_MEMORY(error, file);
    // Jansson reports some failed allocations as bad syntax, and some without a cause.
    errno = 0;
    *document = json_loadb(text.begin, bk_span_length(text),
                           JSON_REJECT_DUPLICATES | JSON_DECODE_INT_AS_REAL, &cause);
    const bool lacks_memory = errno == ENOMEM;
    bk_locale_leave(previous);
    if (*document) return BK_OK;
    if (lacks_memory || !*cause.text || json_error_code(&cause) == json_error_out_of_memory)
        return BK_NO_MEMORY(error, file);
    if (json_error_code(&cause) == json_error_stack_overflow)
        return BK_BAD_INPUT(error, file,
                            "line %d, column %d: the JSON may be %d levels deep at most",
                            cause.line, cause.column, JSON_PARSER_MAX_DEPTH);
    return BK_BAD_INPUT(error, file, "line %d, column %d: %s%s%s", cause.line, cause.column,
                        json_error_code(&cause) == json_error_duplicate_key ? "" : "not JSON: ",
                        cause.text, advice_for(&cause));
}

bk_status bk_document_load(const char *path, json_t **document, bk_error *error) {
    *document = NULL;
    bk_text text;
    BK_TRY(bk_text_load(path, BK_MOST_DOCUMENT_BYTES, &text, error));
    const bk_status status = bk_document_parse(text.rest, path, document, error);
    bk_text_free(&text);
    return status;
}

bool bk_document_check_version(bk_json_node root, uint32_t newest) {
    const bk_json_node node = bk_node_at(root, "version");
    uint32_t version = newest;
    return bk_node_whole(node, 1, UINT32_MAX, &version) &&
           (version <= newest ||
            BK_NODE_FAIL(node, "the file is of version %u, and this Buckram reads version %u",
                         version, newest));
}

static void turn_backslashes(char *name) {
    for (; *name; name++)
        if (*name == '\\') *name = '/';
}

char *bk_node_path(bk_json_node node, const char *folder) {
    const char *name = "";
    if (!bk_node_text(node, &name)) return NULL;
    char *path = bk_root_length(name) || !folder ? strdup(name) : bk_path_join(folder, name);
    if (!path) (void)BK_NODE_NO_MEMORY(node);
    if (!path || bk_exists(path)) return path;
    turn_backslashes(path + strlen(path) - strlen(name));
    if (!strpbrk(name, "\b\f\n\r\t")) return path;
    free(path);
    (void)BK_NODE_FAIL(
        node, "in \"%.100s\" a backslash has become a control character; " SLASH_ADVICE, name);
    return NULL;
}
