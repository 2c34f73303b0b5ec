/// A camera that orbits a point, in the viewer's coordinates.
#ifndef BK_VIEWER_CAMERA_H
#define BK_VIEWER_CAMERA_H

#include "shot.h"

#include <cglm/cglm.h>

typedef struct camera {
    vec3 target;
    float distance;
    float yaw, pitch; ///< Degrees. At 0 it looks along -z, or along y if z is up.
    bool z_is_up;
    int width, height; ///< Of the picture, in pixels.
} camera;

void camera_view(const camera *eye, mat4 view);

/// Clips nothing within `reach` of the origin, unless it is very near.
void camera_projection(const camera *eye, float reach, mat4 projection);

// Movements are in pixels, with y downwards.

void camera_orbit(camera *eye, float dx, float dy);

/// Moves a point across the view so that its image moves by that much.
void camera_slide(const camera *eye, float dx, float dy, vec3 point);

void camera_pan(camera *eye, float dx, float dy);

void camera_zoom(camera *eye, float notches);

/// Both points are in the mesh's own coordinates.
void camera_place(camera *eye, const model *shape, const double stand[3], const double target[3]);

/// Keeps the direction, and fills the picture with both ends of the step.
void camera_fit(camera *eye, const model *shape, const shot *picture);

#endif
