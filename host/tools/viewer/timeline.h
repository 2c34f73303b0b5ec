/// What the user wants to see of a source, and how that moves on while it plays.
#ifndef BK_VIEWER_TIMELINE_H
#define BK_VIEWER_TIMELINE_H

#include "source.h"

typedef struct timeline {
    const source *origin;
    request wanted;
    double time; ///< Within the step, from 0 to 1.
    bool is_playing;
    float rate; ///< Frames a second.
} timeline;

/// The last frame of files is the end of the last step; any other is the start of its own.
void timeline_seek(timeline *line, double frame);

double timeline_frame(const timeline *line);

/// Pauses, and goes to the next whole frame, or the one before. A simulation cannot go back.
void timeline_step(timeline *line, bool forwards);

typedef enum moment { MOMENT_START, MOMENT_END, MOMENT_RESOLVED, MOMENT_BETWEEN } moment;

/// Pauses there, in the present step. Does nothing where there is no step.
void timeline_go_to(timeline *line, moment when);

moment timeline_moment(const timeline *line);

/// Plays for that long, but into the next step at most, so that slow steps are not skipped. Files
/// start again after the last.
void timeline_play(timeline *line, double seconds);

#endif
