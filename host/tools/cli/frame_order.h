/// A shell expands f_*.ply to f_1, f_10, f_2, which nobody means.
#ifndef BK_CLI_FRAME_ORDER_H
#define BK_CLI_FRAME_ORDER_H

#include <stdbool.h>
#include <stddef.h>

/// If three or more paths differ only in one number, and are in the order of its digits but not of
/// its value, sorts them by value and returns true. Any other order is taken to be meant.
bool fix_frame_order(const char **paths, size_t count);

#endif
