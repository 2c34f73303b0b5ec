// Obstacles whose contacts come from a field or a hull.
#include "measure.h"

#include "host/sim/physics/proxies.h"

SIM_SUITE(proxies);

static bk_sim *open_drape(const char *shape, const char *contacts) {
    return open_scene_of(
        "{'objects':[{" SOFT_CLOTH ",'shape':{'type':'sheet','size':[0.6,0.6],'grid':[13,13]},"
        "'translate':[0.01,0.23,0],'thickness':0.01,'friction':0.8},"
        "{'kind':'obstacle','thickness':0.01,'friction':0.8,'shape':%s,'contacts':'%s'}]}",
        shape, contacts);
}

/// The cloth's edges are five times its thickness, so its faces have to feel ridges and corners.
Test(proxies, cloth_rests_on_a_field_as_on_the_mesh) {
    const char *const shapes[] = {"{'type':'sphere','radius':0.2}",
                                  "{'type':'box','size':[0.33,0.4,0.23]}"};
    for (int k = 0; k < 2; k++) {
        bk_sim *mesh = open_drape(shapes[k], "mesh"), *field = open_drape(shapes[k], "field");
        advance(mesh, 20);
        advance(field, 20);
        cr_expect_float_eq(mean_place(field, 0, 1), mean_place(mesh, 0, 1), 0.01, "%g for %g",
                           mean_place(field, 0, 1), mean_place(mesh, 0, 1));
        cr_expect_float_eq(place(field, 84)[1], place(mesh, 84)[1], 0.003);
        cr_expect_eq(crossings_of(field), 0);
        // One round a step means that the certificate had nothing to mend.
        cr_expect_eq(bk_sim_count(field, BK_SIM_COUNT_ROUNDS),
                     bk_sim_count(field, BK_SIM_COUNT_STEPS));
    }
}

Test(proxies, a_hull_closes_a_ring_and_carries_a_rod_as_it_turns_and_rises) {
    bk_sim *sim = open_scene_of("{'objects':[{'kind':'rod','shape':{'type':'polyline','points':[[-"
                                "0.1,0.06,0],[0.1,0.06,0]],'grid':5},'friction':1},"
                                "{'kind':'obstacle','shape':{'type':'torus','radius':0.3,'tube_"
                                "radius':0.05},'contacts':'hull','thickness':0.01,"
                                "'friction':1,'motion':{'smooth':true,'keys':[{'time':0.1},{'time':"
                                "1,'degrees':90,'translate':[0.1,0.2,0]}]}}]}");
    advance(sim, 33);
    cr_expect_lt(distance_between(place(sim, 4), (const double[]){0.1, 0.26, -0.1}), 0.004,
                 "%g %g %g", place(sim, 4)[0], place(sim, 4)[1], place(sim, 4)[2]);
}

Test(proxies, a_checkpoint_continues_to_the_same_bytes) {
    const char *shape = "{'type':'box','size':[0.33,0.4,0.23]}";
    bk_sim *whole = open_drape(shape, "hull"), *resumed = open_drape(shape, "hull");
    advance(whole, 6);
    const void *bytes;
    size_t size;
    cr_assert_eq(bk_sim_save(whole, &bytes, &size, NULL), BK_OK);
    cr_assert_eq(bk_sim_restore(resumed, bytes, size, NULL), BK_OK);
    cr_expect_neq(bk_sim_restore(open_drape(shape, "mesh"), bytes, size, NULL), BK_OK);
    advance(whole, 2);
    advance(resumed, 2);
    cr_expect(same_state(whole, resumed));
}

Test(proxies, obstacles_that_cannot_have_one_are_refused) {
    expect_bad_object(SMALL_SHEET ",'contacts':'field'", "only for obstacles");
    expect_bad_object("'kind':'obstacle','shape':{'type':'tube'},'contacts':'field'", "not closed");
    expect_bad_object("'kind':'obstacle','shape':{'type':'plane'},'contacts':'hull'", "flat");
    expect_bad_object("'kind':'obstacle','shape':{'type':'box'},'tolerance':0.1",
                      "needs \"contacts\"");
    expect_bad_object("'kind':'obstacle','shape':{'type':'box'},'contacts':'hull',"
                      "'motion':{'keys':[{'time':1,'scale':2}]}",
                      "rigid");
}

/// With few bits most of the points are repeated or coplanar.
Test(proxies, a_hull_is_closed_and_has_every_point_below_every_face) {
    enum { POINTS = 300 };
    for (unsigned seed = 0; seed < 12; seed++) {
        random_stream random = random_open(seed, 0);
        bk_vec points[POINTS];
        for (int p = 0; p < POINTS; p++) {
            const vector x = random_vector(&random, seed % 3 ? (int)seed % 3 : 30);
            points[p] = seed % 2 ? bk_vec_unit((bk_vec){x.x, x.y, x.z}) : (bk_vec){x.x, x.y, x.z};
        }
        bk_arena arena = {0};
        bk_hull_mesh hull;
        cr_assert(bk_hull_of(points, POINTS, 0, &arena, &hull) && hull.count >= 4);
        bk_vec total = {0, 0, 0};
        double highest = 0;
        for (size_t f = 0; f < hull.count; f++) {
            const uint32_t *v = hull.triangles[f];
            const bk_vec area = bk_vec_cross(bk_vec_sub(points[v[1]], points[v[0]]),
                                             bk_vec_sub(points[v[2]], points[v[0]]));
            total = bk_vec_add(total, area);
            for (int p = 0; p < POINTS; p++)
                highest = bk_max(highest, bk_vec_dot(area, bk_vec_sub(points[p], points[v[0]])));
        }
        cr_expect(bk_vec_length(total) < 1e-12 && highest < 1e-4, "seed %u: %g", seed, highest);
        bk_arena_free(&arena);
    }
}
