#include "model.h"

#define KEY(name, least, most, excludes_least) \
    { #name, offsetof(bk_sim_material, name), least, most, excludes_least }

const bk_sim_material_key bk_sim_material_keys[] = {
    KEY(thickness, 0, 1e6, false),    KEY(friction, 0, 100, false), KEY(density, 0, 1e9, true),
    KEY(stretch, 0, 1e12, true),      KEY(shear, 0, 1e12, false),   KEY(bending, 0, 1e12, false),
    KEY(damping, 0, 100, false),      KEY(drag, 0, 1e4, false),     KEY(skin_drag, 0, 1e4, false),
    KEY(strain_limit, 0, 100, false), KEY(mass, 0, 1e12, true),     {NULL, 0, 0, 0, false},
};

bk_sim_material bk_sim_default_material(bk_sim_kind kind) {
    static const bk_sim_material cotton = {.thickness = 0.002,
                                           .friction = 0.3,
                                           .density = 0.2,
                                           .stretch = 4000,
                                           .shear = 200,
                                           .bending = 4e-5,
                                           .damping = 0.005,
                                           .drag = 0.05,
                                           .skin_drag = 0.02};
    static const bk_sim_material rope = {.thickness = 0.01,
                                         .friction = 0.3,
                                         .density = 0.1,
                                         .stretch = 1e4,
                                         .bending = 1e-4,
                                         .damping = 0.005,
                                         .drag = 0.2};
    // Its `stretch` is the stiffness of seams to it.
    static const bk_sim_material solid = {
        .thickness = 0.002, .friction = 0.3, .density = 10, .stretch = 1e4};
    if (kind == BK_SIM_RIGID) return solid;
    return kind == BK_SIM_ROD ? rope : cotton;
}
