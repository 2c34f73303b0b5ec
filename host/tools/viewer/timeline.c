#include "timeline.h"

#include <math.h>

void timeline_seek(timeline *line, double frame) {
    const double steps = (double)line->origin->steps;
    frame = fmax(frame, 0);
    double step = floor(frame);
    if (!source_is_live(line->origin)) {
        frame = fmin(frame, steps);
        step = fmax(fmin(step, steps - 1), 0);
    }
    line->wanted.step = (size_t)step;
    line->time = frame - step;
}

double timeline_frame(const timeline *line) {
    return (double)line->wanted.step + (source_is_live(line->origin) ? 0 : line->time);
}

void timeline_step(timeline *line, bool forwards) {
    const double frame = timeline_frame(line);
    line->is_playing = false;
    if (forwards) timeline_seek(line, floor(frame) + 1);
    else if (!source_is_live(line->origin)) timeline_seek(line, ceil(frame) - 1);
}

void timeline_go_to(timeline *line, moment when) {
    if (line->origin->steps == 0) return;
    line->is_playing = false;
    line->time = when == MOMENT_START ? 0 : 1;
    line->wanted.resolved = when == MOMENT_RESOLVED;
}

moment timeline_moment(const timeline *line) {
    if (line->wanted.resolved) return MOMENT_RESOLVED;
    if (line->time == 0) return MOMENT_START;
    return line->time == 1 ? MOMENT_END : MOMENT_BETWEEN;
}

void timeline_play(timeline *line, double seconds) {
    line->time += seconds * line->rate;
    if (line->time < 1) return;
    line->time = line->time < 2 ? line->time - 1 : 0;
    line->wanted.step++;
    if (!source_is_live(line->origin) && line->wanted.step >= line->origin->steps)
        line->wanted.step = 0;
}
