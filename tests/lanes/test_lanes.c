// Machines without AVX-512 still test all that its path has of its own, but for a few intrinsics.
#include "host/context/context.h"
#include "tests/support/samples.h"
#include "tests/support/steps.h"

LIBRARY_SUITE(lanes);

Test(lanes, sixteen_give_the_same_bytes) {
    bk_context *usual = open_backend(BK_BACKEND_CPU), *wide = open_backend(BK_BACKEND_CPU);
    usual->cpu.instruction_set = BK_ISA_PORTABLE;
    wide->cpu.instruction_set = BK_ISA_AVX512;
    random_stream random = random_open(16, 0);
    test_mesh *meshes[] = {sample_generated("layers", 2000), sample_soup(&random, 60, 3),
                           sample_stack(&random, 3, 6, 0.2)};
    meshes[2]->thickness = 0.03;
    for (size_t k = 0; k < 3; k++) {
        const outcome found = detect(wide, meshes[k]), wanted = detect(usual, meshes[k]);
        cr_expect_gt(found.pair_count, 0);
        expect_same_bytes(&found, &wanted, "a detection");
        const outcome resolved = resolve(wide, meshes[k], 2),
                      wanted_resolved = resolve(usual, meshes[k], 2);
        expect_same_bytes(&resolved, &wanted_resolved, "a resolution");
    }
}
