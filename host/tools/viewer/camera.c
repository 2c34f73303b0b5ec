#include "camera.h"

#define TANGENT 0.3F ///< Of half the vertical field of view.
#define DEGREES_A_PIXEL 0.35F
#define ZOOM_A_NOTCH 0.87F
#define NEAREST 1e-4F
#define FARTHEST 1e10F
#define MARGIN 1.08F

// Turns the world's axes into the camera's.
static void rotation(const camera *eye, mat4 turn) {
    glm_mat4_identity(turn);
    glm_rotate_x(turn, glm_rad(eye->pitch), turn);
    glm_rotate_y(turn, glm_rad(-eye->yaw), turn);
    if (eye->z_is_up) glm_rotate_x(turn, -GLM_PI_2f, turn);
}

static void add_in_view_axes(const camera *eye, vec3 shift, vec3 point) {
    mat4 turn;
    rotation(eye, turn);
    glm_mat4_transpose(turn);
    glm_mat4_mulv3(turn, shift, 0, shift);
    glm_vec3_add(point, shift, point);
}

void camera_view(const camera *eye, mat4 view) {
    rotation(eye, view);
    glm_translate(view, (vec3){-eye->target[0], -eye->target[1], -eye->target[2]});
    view[3][2] -= eye->distance;
}

static float depth_of(const camera *eye, vec3 point) {
    mat4 view;
    vec3 seen;
    camera_view(eye, view);
    glm_mat4_mulv3(view, point, 1, seen);
    return -seen[2];
}

void camera_projection(const camera *eye, float reach, mat4 projection) {
    const float middle = depth_of(eye, GLM_VEC3_ZERO), radius = 1.2F * reach + 0.1F;
    const float nearest = glm_max(middle - radius, eye->distance / 100);
    glm_perspective(2 * atanf(TANGENT), (float)eye->width / (float)eye->height, nearest,
                    glm_max(middle + radius, 2 * nearest), projection);
}

void camera_orbit(camera *eye, float dx, float dy) {
    eye->yaw = fmodf(eye->yaw - DEGREES_A_PIXEL * dx, 360);
    eye->pitch = glm_clamp(eye->pitch + DEGREES_A_PIXEL * dy, -90, 90);
}

void camera_slide(const camera *eye, float dx, float dy, vec3 point) {
    const float pixel = 2 * TANGENT * depth_of(eye, point) / (float)eye->height;
    add_in_view_axes(eye, (vec3){pixel * dx, -pixel * dy, 0}, point);
}

void camera_pan(camera *eye, float dx, float dy) {
    camera_slide(eye, -dx, -dy, eye->target);
}

void camera_zoom(camera *eye, float notches) {
    eye->distance = glm_clamp(eye->distance * powf(ZOOM_A_NOTCH, notches), NEAREST, FARTHEST);
}

void camera_place(camera *eye, const model *shape, const double stand[3], const double target[3]) {
    double back[3];
    for (int k = 0; k < 3; k++) {
        back[k] = stand[k] - target[k];
        const double scaled = (target[k] - shape->origin[k]) / shape->unit;
        eye->target[k] = (float)fmax(-FARTHEST, fmin(scaled, FARTHEST));
    }
    const double up = back[eye->z_is_up ? 2 : 1], front = eye->z_is_up ? 0 - back[1] : back[2];
    const double level = hypot(back[0], front);
    eye->yaw = glm_deg((float)atan2(back[0], front));
    eye->pitch = glm_deg((float)atan2(up, level));
    eye->distance = (float)fmax(NEAREST, fmin(hypot(level, up) / shape->unit, FARTHEST));
}

void camera_fit(camera *eye, const model *shape, const shot *picture) {
    // Each side of the frustum is pushed in until it touches a vertex. The eye is where opposite
    // sides meet, for the pair of them that meets farther back.
    const float slopes[2] = {TANGENT / MARGIN * (float)eye->width / (float)eye->height,
                             TANGENT / MARGIN};
    vec3 low = {FLT_MAX, FLT_MAX, FLT_MAX}, high = {-FLT_MAX, -FLT_MAX, -FLT_MAX};
    mat4 turn;
    rotation(eye, turn);
    for (size_t i = 0; i < 2 * shape->vertex_count; i++) {
        shot_vertex *vertex = &picture->vertices[i / 2];
        vec3 seen;
        glm_mat4_mulv3(turn, vertex->position[i % 2], 1, seen);
        for (int k = 0; k < 3; k++) {
            const float spread = glm_max(vertex->radius, 0) + (k < 2 ? slopes[k] * seen[2] : 0);
            low[k] = glm_min(low[k], seen[k] - spread);
            high[k] = glm_max(high[k], seen[k] + spread);
        }
    }
    vec3 middle;
    glm_vec3_center(low, high, middle);
    const float back =
        glm_max((high[0] - low[0]) / (2 * slopes[0]), (high[1] - low[1]) / (2 * slopes[1]));
    eye->distance = glm_max(back, high[2] + (high[2] - low[2]) / 10) - middle[2];
    if (eye->distance < NEAREST) eye->distance = 1; // A lone point has no size.
    glm_vec3_zero(eye->target);
    add_in_view_axes(eye, middle, eye->target);
}
