/// Rotations by + - * / alone, since the C library's trigonometry differs between platforms.
#ifndef BK_SIM_TURN_H
#define BK_SIM_TURN_H

#define BK_SIM_PI 3.141592653589793

typedef struct bk_sim_turn {
    double cosine, sine;
} bk_sim_turn;

/// Within a few units in the last place, and exact at multiples of 90 degrees.
bk_sim_turn bk_sim_turn_of(double degrees);

/// Turns `vector` counter-clockwise about `axis`, which has length 1.
void bk_sim_rotate(const double axis[3], bk_sim_turn turn, double vector[3]);

#endif
