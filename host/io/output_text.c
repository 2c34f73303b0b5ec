// Bytes, text and numbers into an output's buffer.
#include "number.h"
#include "output_state.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void bk_output_flush(bk_output_file *file) {
    for (size_t done = 0; done < file->buffered && !file->failure;) {
        const ssize_t written = write(file->descriptor, file->buffer + done, file->buffered - done);
        if (written > 0) done += (size_t)written;
        else if (written == 0 || errno != EINTR) file->failure = written ? errno : EIO;
    }
    file->buffered = 0;
}

static uint64_t seek(bk_output_file *file, int origin) {
    bk_output_flush(file);
    const off_t offset = lseek(file->descriptor, 0, origin);
    if (offset < 0 && !file->failure) file->failure = errno;
    return offset < 0 ? 0 : (uint64_t)offset;
}

uint64_t bk_output_file_offset(bk_output_file *file) {
    return seek(file, SEEK_CUR);
}

void bk_output_file_rewind(bk_output_file *file) {
    seek(file, SEEK_SET);
}

void bk_output_file_write(bk_output_file *file, const void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        if (file->buffered == BK_OUTPUT_BUFFER_SIZE) bk_output_flush(file);
        const size_t room = BK_OUTPUT_BUFFER_SIZE - file->buffered,
                     part = size - done < room ? size - done : room;
        memcpy(file->buffer + file->buffered, (const char *)bytes + done, part);
        file->buffered += part;
        done += part;
    }
}

void bk_output_file_text(bk_output_file *file, const char *text) {
    for (; *text; text++) {
        if (file->buffered == BK_OUTPUT_BUFFER_SIZE) bk_output_flush(file);
        file->buffer[file->buffered++] = *text;
    }
}

void bk_output_file_print(bk_output_file *file, const char *format, ...) {
    if (file->failure) return;
    void *previous = bk_locale_enter();
    if (!previous) {
        file->failure = ENOMEM;
        return;
    }
    va_list arguments, again;
    va_start(arguments, format);
    va_copy(again, arguments);
    const size_t room = BK_OUTPUT_BUFFER_SIZE - file->buffered;
    const int length = vsnprintf(file->buffer + file->buffered, room, format, arguments);
    if (length >= 0 && (size_t)length < room) {
        file->buffered += (size_t)length;
    } else {
        char *text = length < 0 ? NULL : malloc((size_t)length + 1);
        if (text) vsnprintf(text, (size_t)length + 1, format, again);
        if (text) bk_output_file_write(file, text, (size_t)length);
        else file->failure = ENOMEM;
        free(text);
    }
    va_end(again);
    va_end(arguments);
    bk_locale_leave(previous);
}

static char *room_for_number(bk_output_file *file, const char *before) {
    bk_output_file_text(file, before);
    if (BK_OUTPUT_BUFFER_SIZE - file->buffered < BK_MOST_DIGITS) bk_output_flush(file);
    return file->buffer + file->buffered;
}

void bk_output_file_real(bk_output_file *file, const char *before, double value) {
    const size_t length = bk_format_real(value, room_for_number(file, before));
    file->buffered += length;
    if (length == 0) bk_output_file_print(file, "%.17g", value);
}

void bk_output_file_index(bk_output_file *file, const char *before, uint32_t index) {
    char *room = room_for_number(file, before);
    if (index == UINT32_MAX) bk_output_file_text(file, "-1");
    else file->buffered += bk_format_index(index, room);
}

void bk_output_file_cells(bk_output_file *file, const double *values, size_t count) {
    for (size_t i = 0; i < count; i++) bk_output_file_real(file, ",", values[i]);
}

void bk_output_file_index_cells(bk_output_file *file, const uint32_t *indices, size_t count) {
    for (size_t i = 0; i < count; i++) bk_output_file_index(file, ",", indices[i]);
}
