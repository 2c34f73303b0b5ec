// Every allocation of each call fails in turn.
#include "bodies.h"

#include <buckram/dent.h>
#include <stdlib.h>

LIBRARY_SUITE(motion_memory);

typedef struct {
    long until_failure, held;
} ledger;

static void *allocate(void *user, size_t size, size_t alignment) {
    ledger *books = user;
    if (books->until_failure-- == 0) return NULL;
    books->held++;
    return aligned_alloc(alignment, (size / alignment + 1) * alignment);
}

static void release(void *user, void *memory) {
    ((ledger *)user)->held--;
    free(memory);
}

typedef bk_status attempt(bk_context *context, bk_scene *scene, const test_mesh *mesh);

static bk_status sweep(bk_context *context, bk_scene *scene, const test_mesh *mesh) {
    (void)context, (void)mesh;
    return bk_detect_rigid(scene, (bk_move[2]){{.end.rotation = {0, 1, 0, 1}}}, 2, NULL, NULL);
}

static bk_status measure(bk_context *context, bk_scene *scene, const test_mesh *mesh) {
    (void)scene;
    const bk_convex shapes[2] = {{.count = 9}, {.first = 9, .count = 8}};
    return bk_convex_distances(context, mesh_view(mesh, mesh->start), shapes, 2,
                               (const uint32_t[]){0, 1}, 1, NULL, &(double){0}, NULL);
}

static bk_status dent(bk_context *context, bk_scene *scene, const test_mesh *mesh) {
    (void)context;
    const bk_dent_object objects[2] = {{.translate = {0, 1}, .rotate = {0, 1}}};
    const bk_dent_options options = {sizeof options, objects, 2, 0};
    vector dented[17] = {{7, 7, 7}};
    const bk_status status =
        bk_dent(scene, mesh_view(mesh, mesh->start), &options, bk_doubles_out(dented, 17, 0), NULL);
    cr_assert_eq(dented[0].x == 7, status != BK_OK);
    return status;
}

Test(motion_memory, a_failure_is_reported_and_leaks_nothing) {
    test_mesh *mesh = mesh_create(17);
    add_object(mesh, mesh_add_square(mesh, 2, xyz(-1, -1, 0), 2, xyz(0, 0, 0)));
    add_object(mesh, mesh_add_box(mesh, xyz(0.1, 0.2, -0.1), xyz(0.6, 0.6, 0.5)));
    ledger books = {-1, 0};
    bk_context *context = open_context((bk_context_options){.backend = BK_BACKEND_CPU,
                                                            .threads = 1,
                                                            .allocate = allocate,
                                                            .release = release,
                                                            .user = &books});
    const long held = books.held;
    attempt *const attempts[] = {sweep, measure, dent};
    for (int k = 0; k < 3; k++)
        for (long nth = 0, has_failed = true; has_failed; nth++) {
            bk_scene *scene = open_scene(context, mesh);
            books.until_failure = nth;
            const bk_status status = attempts[k](context, scene, mesh);
            has_failed = books.until_failure < 0;
            books.until_failure = -1;
            cr_assert_eq(status, has_failed ? BK_ERROR_MEMORY : BK_OK, "call %d, at %ld", k, nth);
            cr_assert_eq(attempts[k](context, scene, mesh), BK_OK);
            close_scene(scene);
            cr_assert_eq(books.held, held, "call %d, at %ld", k, nth);
        }
    release_all();
}
