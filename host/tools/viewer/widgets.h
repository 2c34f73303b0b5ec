/// The little of Dear ImGui that the panel needs, for C. No text is taken as a format.
#ifndef BK_VIEWER_WIDGETS_H
#define BK_VIEWER_WIDGETS_H

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

struct GLFWwindow;

/// The window's context must be current. Its earlier callbacks go on hearing all events.
bool widgets_open(struct GLFWwindow *window);
void widgets_close(void);

int widgets_panel_pixels(struct GLFWwindow *window);

/// The widgets between these two fill the left edge of the current framebuffer, of that size.
void widgets_begin(struct GLFWwindow *window, int width, int height);
void widgets_end(void);

void widgets_text(const char *text);
void widgets_hint(const char *text);
void widgets_alarm(const char *text);
void widgets_rule(void);
void widgets_same_line(void);
void widgets_switch(const char *label, bool *is_on);

// These return whether the user acted on them.

bool widgets_button(const char *label);
bool widgets_choice(const char *label, bool is_chosen);
bool widgets_slider(const char *label, float *value, float least, float most, bool logarithmic);

#ifdef __cplusplus
}
#endif

#endif
