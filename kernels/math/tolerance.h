// The double solver's error bounds and tolerances. docs/internals/detection.md derives each.
#ifndef BK_KERNELS_MATH_TOLERANCE_H
#define BK_KERNELS_MATH_TOLERANCE_H

// Tests set this to zero to show that they notice.
#ifndef BK_SOLVER_ERROR_SCALE
#define BK_SOLVER_ERROR_SCALE 1
#endif

/// Rounding in a clearance or a volume, as a share of the sizes that it is made from.
#define BK_ROUNDING (0x1p-46 * BK_SOLVER_ERROR_SCALE)
/// The march calls a pair a hit within this share of its extent, or this share of the thickness.
#define BK_TOLERANCE (0x1p-43 * BK_SOLVER_ERROR_SCALE)
#define BK_THICKNESS_TOLERANCE (0x1p-10 * BK_SOLVER_ERROR_SCALE)
/// No hit is reported farther off than this share of the extent; 1e-12 is promised.
#define BK_PROMISED_TOLERANCE 0x1p-40
/// A shorter vector, in a pair scaled to 1, gives no direction: its square might underflow.
#define BK_LEAST_SQUARE 0x1p-600
/// Advances after which the march gives up and reports a hit.
#define BK_WORK_CAP 256

#endif
