#include "journal.h"

#include "host/system/files.h"

#include <string.h>
#include <xxhash.h>

static const char signature[16] = "buckram journal";

/// Comes before an entry's positions.
typedef struct entry_head {
    journal_entry entry;
    uint64_t checksum;
} entry_head;

static uint64_t offset_of(const journal *log, size_t frame) {
    return sizeof signature + frame * (sizeof(entry_head) + log->position_bytes);
}

static uint64_t checksum_of(const journal *log, const journal_entry *entry, const void *positions) {
    return XXH64(positions, log->position_bytes, XXH64(entry, sizeof *entry, 0));
}

static bk_status cannot(const journal *log, const char *action) {
    return BK_FAIL(log->error, BK_ERROR_DISK, log->path, "cannot %s: %s", action,
                   bk_errno_text_of(errno).text);
}

static bool read_at(const journal *log, void *bytes, size_t size, uint64_t offset) {
    for (ssize_t got = 0; size; bytes = (char *)bytes + got, size -= (size_t)got, offset += got)
        if ((got = bk_read_at(log->descriptor, bytes, size, offset)) <= 0) return false;
    return true;
}

static bk_status write_at(const journal *log, const void *bytes, size_t size, uint64_t offset) {
    for (ssize_t put = 0; size; bytes = (const char *)bytes + put, size -= (size_t)put) {
        if ((put = bk_write_at(log->descriptor, bytes, size, offset)) < 0)
            return cannot(log, "write");
        offset += put;
    }
    return BK_OK;
}

static bk_status take_over(const journal *log) {
    if (!bk_lock_file(log->descriptor))
        return BK_BAD_INPUT(log->error, log->path, "another repair is writing this output");
    char found[sizeof signature];
    const ssize_t size = bk_read_at(log->descriptor, found, sizeof found, 0);
    if (size < 0) return cannot(log, "read");
    if (memcmp(found, signature, (size_t)size) != 0)
        return BK_BAD_INPUT(log->error, log->path,
                            "the repair keeps its progress under this name; move this file away");
    return write_at(log, signature, sizeof signature, 0);
}

bk_status journal_open(const char *path, size_t position_bytes, journal *log, bk_error *error) {
    *log = (journal){path, bk_open(path, BK_OPEN_UPDATE), position_bytes, error};
    if (log->descriptor < 0) return cannot(log, "open");
    const bk_status status = take_over(log);
    if (status == BK_OK) return BK_OK;
    close(log->descriptor); // The file is not ours to delete.
    log->descriptor = -1;
    return status;
}

bool journal_read(const journal *log, size_t frame, journal_entry *entry, void *positions) {
    const uint64_t offset = offset_of(log, frame);
    entry_head head;
    if (!read_at(log, &head, sizeof head, offset) || head.entry.inputs != entry->inputs ||
        !read_at(log, positions, log->position_bytes, offset + sizeof head) ||
        head.checksum != checksum_of(log, &head.entry, positions))
        return false;
    *entry = head.entry;
    return true;
}

bk_status journal_write(const journal *log, size_t frame, const journal_entry *entry,
                        const void *positions) {
    const uint64_t offset = offset_of(log, frame);
    const entry_head head = {*entry, checksum_of(log, entry, positions)};
    if (!bk_set_file_size(log->descriptor, offset)) return cannot(log, "write");
    BK_TRY(write_at(log, &head, sizeof head, offset));
    return write_at(log, positions, log->position_bytes, offset + sizeof head);
}

void journal_close(journal *log, bool is_complete) {
    if (log->descriptor < 0) return;
    bk_file_status about;
    if (is_complete || (bk_examine_open(log->descriptor, &about) && about.size < offset_of(log, 1)))
        bk_remove(log->path);
    close(log->descriptor);
}
