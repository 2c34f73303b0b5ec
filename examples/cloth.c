// A cloth solver of your own, with bk_resolve in its loop: a sheet held at two corners swings into
// a ridge, and drapes over it. The solver is position-based, and knows nothing of collisions.
#include <buckram/buckram.h>
#include <math.h>
#include <stdio.h>

enum { SIDE = 24, CLOTH = SIDE * SIDE, VERTICES = CLOTH + 6, CELLS = (SIDE - 1) * (SIDE - 1) };
enum { TRIANGLES = 2 * CELLS + 4, STEPS = 120, PASSES = 24 };

static const double step_seconds = 1.0 / 120, spacing = 1.0 / (SIDE - 1);

typedef struct {
    double now[VERTICES][3], next[VERTICES][3], velocity[VERTICES][3];
    uint32_t triangles[TRIANGLES][3];
} world;

static const uint32_t held[] = {0,         SIDE - 1,  CLOTH,     CLOTH + 1,
                                CLOTH + 2, CLOTH + 3, CLOTH + 4, CLOTH + 5};

static int is_free(uint32_t v) {
    return v < CLOTH && v != held[0] && v != held[1];
}

/// Adds the two triangles of a quad whose far side is `across` vertices on.
static uint32_t *add_quad(uint32_t *corners, uint32_t v, uint32_t across) {
    const uint32_t quad[6] = {v, v + across, v + 1, v + 1, v + across, v + across + 1};
    for (int c = 0; c < 6; c++) *corners++ = quad[c];
    return corners;
}

static void build(world *w) {
    uint32_t *corners = (uint32_t *)w->triangles;
    for (uint32_t v = 0; v < CLOTH; v++) {
        const uint32_t column = v % SIDE, row = v / SIDE;
        w->now[v][0] = column * spacing;
        w->now[v][2] = row * spacing;
        if (column + 1 < SIDE && row + 1 < SIDE) corners = add_quad(corners, v, SIDE);
    }
    for (uint32_t v = 0; v < 6; v++) {
        const uint32_t row = v / 2;
        w->now[CLOTH + v][0] = v % 2 ? 1.5 : -0.5;
        w->now[CLOTH + v][1] = row == 1 ? -0.2 : -0.8;
        w->now[CLOTH + v][2] = 0.2 + 0.3 * row;
    }
    add_quad(add_quad(corners, CLOTH, 2), CLOTH + 2, 2);
}

static void keep_length(world *w, uint32_t a, uint32_t b, double rest) {
    double side[3], square = 0;
    for (int k = 0; k < 3; k++) {
        side[k] = w->next[b][k] - w->next[a][k];
        square += side[k] * side[k];
    }
    const double share = (1 - rest / sqrt(square)) / (is_free(a) + is_free(b));
    for (int k = 0; k < 3; k++) {
        w->next[a][k] += is_free(a) * share * side[k];
        w->next[b][k] -= is_free(b) * share * side[k];
    }
}

static void predict(world *w) {
    for (uint32_t v = 0; v < VERTICES; v++) {
        w->velocity[v][1] -= is_free(v) * 9.81 * step_seconds;
        for (int k = 0; k < 3; k++) w->next[v][k] = w->now[v][k] + w->velocity[v][k] * step_seconds;
    }
    for (int pass = 0; pass < PASSES; pass++)
        for (uint32_t v = 0; v < CLOTH; v++) {
            if (v % SIDE + 1 < SIDE) keep_length(w, v, v + 1, spacing);
            if (v + SIDE < CLOTH) keep_length(w, v, v + SIDE, spacing);
        }
}

static bk_status simulate(bk_scene *scene, world *w, bk_error *error) {
    const bk_output velocities = bk_doubles_out(w->velocity, VERTICES, 0);
    bk_resolve_options options = BK_RESOLVE_OPTIONS_INIT;
    options.thickness = 2e-3;
    options.friction = 0.4;
    options.duration = step_seconds;
    options.velocities = &velocities;
    options.flags = BK_RESOLVE_WARM_START;
    bk_status status = BK_OK;
    // BK_PINCHED is a result too: the positions are written, and the run can go on.
    for (int step = 0; step < STEPS && status <= BK_PINCHED; step++) {
        predict(w);
        status =
            bk_resolve(scene, bk_doubles(w->now, VERTICES, 0), bk_doubles(w->next, VERTICES, 0),
                       &options, bk_doubles_out(w->now, VERTICES, 0), error);
    }
    return status;
}

int main(void) {
    static world w;
    build(&w);
    bk_scene_options options = BK_SCENE_OPTIONS_INIT;
    options.prescribed = held;
    options.prescribed_count = sizeof held / sizeof *held;
    bk_context *context = NULL;
    bk_scene *scene = NULL;
    bk_error error;
    bk_status status = bk_context_create(NULL, &context, &error);
    if (status == BK_OK)
        status = bk_scene_create(context, bk_doubles(w.now, VERTICES, 0),
                                 bk_indices((uint32_t *)w.triangles, TRIANGLES), &options, &scene,
                                 &error);
    if (status == BK_OK) status = simulate(scene, &w, &error);
    if (status == BK_OK)
        printf("the hem hangs %s the ridge\n",
               w.now[CLOTH - SIDE / 2][2] > 0.5 ? "beyond" : "before");
    else fprintf(stderr, "%s\n", error.message);
    bk_scene_destroy(scene);
    bk_context_destroy(context);
    return status != BK_OK;
}
