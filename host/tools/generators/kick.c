#include "kick.h"

#include "shapes.h"

#define HIP_HEIGHT 0.92
#define LARGEST_SWING 0.09 ///< In turns.
#define SKIRT_SHARE 0.2    ///< Of the swing, which the cloth before the leg follows.

enum { PLEATS = 9 };

/// A closed solid: an ellipsoid whose ends are blunt.
typedef struct figure_limb {
    bk_vec centre, radii;
    double swing; ///< Its share of the kick.
} figure_limb;

static const figure_limb limbs[] = {
    {{0, 1.12, 0}, {0.16, 0.34, 0.13}, 0},
    {{0, 1.56, 0}, {0.085, 0.11, 0.095}, 0},
    {{0.07, 0.48, 0}, {0.075, 0.48, 0.075}, 1},
    {{-0.07, 0.48, 0}, {0.075, 0.48, 0.075}, 0},
};

enum { LIMB_COUNT = sizeof limbs / sizeof *limbs };

/// The point of the unit circle in the plane y = 0.
static bk_vec circle(double turns) {
    return bk_yaw(bk_vec_of(1, 0, 0), turns);
}

static void add_swung(bk_generated_step *pose, bk_vec point, size_t frame, double share) {
    const double swing = LARGEST_SWING * (1 - circle((double)frame / BK_KICK_FRAMES).x) / 2;
    const bk_vec turn = circle(share * swing);
    const double drop = HIP_HEIGHT - point.y, sine = fabs(turn.z);
    point = bk_vec_of(point.x, HIP_HEIGHT - drop * turn.x + point.z * sine,
                      point.z * turn.x + drop * sine);
    bk_add_vertex(pose, (bk_vertex_path){point, point});
}

/// Joins rings of vertices, which run from the top down, by triangles that face outwards.
static void add_tube(bk_generated_step *pose, size_t first, size_t rings, size_t around) {
    for (size_t k = 0; k < (rings - 1) * around; k++) {
        const size_t a = first + k, b = a - k % around + (k + 1) % around;
        bk_add_triangle(pose, a, a + around, b);
        bk_add_triangle(pose, b, a + around, b + around);
    }
}

static size_t side_of_grid(size_t triangles) {
    return (size_t)bk_max(sqrt((double)triangles / 2), 6);
}

static bool add_limb(bk_generated_step *pose, const figure_limb *limb, size_t side, size_t frame) {
    const size_t first = pose->vertex_count, top = first + side * side, last_ring = top - side;
    if (!bk_reserve_mesh(pose, side * side + 2, 2 * side * side)) return false;
    for (size_t ring = 0; ring < side; ring++)
        for (size_t k = 0; k < side; k++) {
            const bk_vec meridian = circle((double)(ring + 1) / (double)(2 * side + 2));
            const bk_vec out =
                bk_vec_scale(circle((double)k / (double)side), sqrt(fabs(meridian.z)));
            const bk_vec offset = {out.x * limb->radii.x, meridian.x * limb->radii.y,
                                   out.z * limb->radii.z};
            add_swung(pose, bk_vec_add(limb->centre, offset), frame, limb->swing);
        }
    for (int sign = 1; sign >= -1; sign -= 2)
        add_swung(pose, bk_vec_step(limb->centre, bk_vec_of(0, limb->radii.y, 0), sign), frame,
                  limb->swing);
    add_tube(pose, first, side, side);
    for (size_t k = 0; k < side; k++) {
        bk_add_triangle(pose, top, first + k, first + (k + 1) % side);
        bk_add_triangle(pose, top + 1, last_ring + (k + 1) % side, last_ring + k);
    }
    return true;
}

bool bk_kick_figure(size_t triangles, size_t frame, bk_generated_step *pose) {
    *pose = (bk_generated_step){0};
    for (size_t k = 0; k < LIMB_COUNT; k++)
        if (!add_limb(pose, limbs + k, side_of_grid(triangles / LIMB_COUNT), frame)) return false;
    return true;
}

bool bk_kick_skirt(size_t triangles, size_t frame, bk_generated_step *pose) {
    *pose = (bk_generated_step){0};
    const size_t rings = side_of_grid(triangles / 3), around = 3 * rings;
    if (!bk_reserve_mesh(pose, rings * around, 2 * rings * around)) return false;
    for (size_t ring = 0; ring < rings; ring++)
        for (size_t k = 0; k < around; k++) {
            const double down = (double)ring / (double)(rings - 1),
                         turns = (double)k / (double)around;
            const double flare = down * (0.09 + 0.012 * circle(PLEATS * turns).x);
            const bk_vec out = circle(turns);
            const bk_vec point = {(0.156 + flare) * out.x, 1.05 - 0.5 * down,
                                  (0.127 + flare) * out.z};
            add_swung(pose, point, frame, SKIRT_SHARE * down * (1 + out.z) / 2);
        }
    add_tube(pose, 0, rings, around);
    return true;
}
