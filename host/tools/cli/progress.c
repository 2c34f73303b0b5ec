#include "report.h"

#include "host/system/program.h"

#include <stdio.h>
#include <string.h>

#define SECONDS_BETWEEN_DRAWINGS 0.1
#define FULL "########################"

progress progress_begin(size_t first, size_t last) {
    return (progress){.first = first,
                      .last = last,
                      .began = bk_now(),
                      .is_wanted = bk_has_terminal() && first < last};
}

void progress_draw(progress *bar, size_t frame) {
    const double now = bk_now();
    if (!bar->is_wanted || (bar->is_visible && now - bar->drawn < SECONDS_BETWEEN_DRAWINGS)) return;
    const size_t width = strlen(FULL);
    fprintf(stderr, "\r[%-*.*s] frame %zu of %zu", (int)width, (int)(width * frame / bar->last),
            FULL, frame, bar->last);
    if (frame > bar->first && now > bar->began) {
        const double rate = (double)(frame - bar->first) / (now - bar->began);
        const size_t left = (size_t)((double)(bar->last - frame) / rate);
        fprintf(stderr, ", %.1f a second, %zu:%02zu left", rate, left / 60, left % 60);
    }
    fputs("\033[K", stderr);
    bar->drawn = now;
    bar->is_visible = true;
}

void progress_clear(progress *bar) {
    if (bar->is_visible) fputs("\r\033[K", stderr);
    bar->is_visible = false;
}
