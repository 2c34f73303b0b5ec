#include "commands.h"

#include <string.h>

void warnings_keep(void *user, bk_log_level level, const char *message) {
    bk_array *texts = &((warnings *)user)->texts;
    if (level != BK_LOG_WARNING) return;
    for (size_t at = 0; at < texts->count; at += strlen((char *)texts->data + at) + 1)
        if (strcmp((char *)texts->data + at, message) == 0) return;
    if (!bk_array_append(texts, message, strlen(message) + 1, 1))
        fprintf(stderr, "buckram: warning: %s\n", message);
}

void warnings_print(warnings *kept) {
    while (kept->printed < kept->texts.count) {
        const char *text = (char *)kept->texts.data + kept->printed;
        fprintf(stderr, "buckram: warning: %s\n", text);
        kept->printed += strlen(text) + 1;
    }
}
