// Meshes as modelling tools write them.
#include "measure.h"

SIM_SUITE(meshes);

static bk_sim *open_mesh(const char *json, bk_sim_mesh mesh) {
    mesh.name = "mesh";
    return open_sim_with(json, (bk_sim_options){.meshes = &mesh, .mesh_count = 1});
}

Test(meshes, an_odd_soup_hangs_together) {
    static const double x[][3] = {{0, 0, 0},       {0.2, 0, 0},   {0.2, 0, 0.2}, {0, 0, 0.2},
                                  {0.1, 0.1, 0.1}, {0.2, 0, 0.1}, {0.4, 0, 0},   {0.2, 0, 0.2},
                                  {0, 0, 0.2},     {0.1, 0, 0.4}};
    static const uint32_t faces[][3] = {
        {0, 1, 2}, {0, 3, 2}, // opposite windings
        {0, 2, 4}, {0, 1, 2}, // a third face at an edge, and a repeated one
        {1, 5, 2}, {1, 6, 5}, // no area, at a T junction
        {3, 3, 0}, {7, 8, 9}, // a repeated corner, and a face beyond a split seam
    };
    const bk_sim_mesh mesh = {.positions = bk_doubles(x, 10, 0),
                              .triangles = bk_indices(faces[0], 8)};
    const char *json = "{'objects':[{'kind':'cloth','mesh':'mesh','pin':0,'drag':5}]}";
    bk_sim *sim = open_mesh(json, mesh);
    advance(sim, 30);
    cr_expect_lt(most_strain(sim, open_mesh(json, mesh)), 0.03);
    cr_expect_eq(distance_between(place(sim, 2), place(sim, 7)), 0);
    cr_expect(lowest(sim) < -0.2 && lowest(sim) > -0.6, "%g", lowest(sim));
}

Test(meshes, shapes_that_are_curved_at_rest_stay_so) {
    bk_sim *sim = open_sim(
        "{'gravity':[0,0,0],'resolution':10,'objects':["
        "{'kind':'cloth','shape':{'type':'torus'},'bending':1},"
        "{'kind':'rod','shape':{'type':'helix','grid':40},'bending':1,'translate':[3,0,0]}]}");
    advance(sim, 5);
    cr_expect_lt(top_speed(sim), 1e-9);
}

Test(meshes, a_net_of_rods_hangs_from_a_junction) {
    static const double x[][3] = {{0, 0, 0},    {0.2, 0, 0},  {0, 0, 0.2},
                                  {-0.2, 0, 0}, {0, 0, -0.2}, {0.4, 0, 0}};
    static const uint32_t edges[][2] = {{0, 1}, {0, 2}, {0, 3}, {4, 0},
                                        {1, 2}, {2, 1}, {1, 5}, {5, 5}};
    const bk_sim_mesh mesh = {.positions = bk_doubles(x, 6, 0), .edges = edges[0], .edge_count = 8};
    const char *json = "{'objects':[{'kind':'rod','mesh':'mesh','pin':0,'drag':5}]}";
    bk_sim *sim = open_mesh(json, mesh);
    advance(sim, 30);
    cr_expect_lt(most_strain(sim, open_mesh(json, mesh)), 1e-3);
    cr_expect_lt(lowest(sim), -0.3);
}

Test(meshes, a_seam_draws_two_panels_together_and_holds_them) {
    bk_sim *sim = open_sim(
        "{'objects':[{'kind':'cloth','shape':{'type':'sheet','size':[0.3,0.3],'grid':[5,5]},'pin':'"
        "left','drag':8},"
        "{'kind':'cloth','shape':{'type':'sheet','size':[0.3,0.3],'grid':[5,5]},'translate':[0.5,0,"
        "0],'drag':8}],"
        "'seams':[{'from':{'object':0,'vertices':'right'},'to':{'object':1,'vertices':'left'}}]}");
    advance(sim, 45);
    for (size_t row = 0; row < 5; row++)
        cr_expect_lt(distance_between(place(sim, 5 * row + 4), place(sim, 25 + 5 * row)), 0.003);
    cr_expect_eq(crossings_of(sim), 0);
}
