buckram_test(physics
  SOURCES measure.c test_contact.c test_identity.c test_meshes.c test_pinches.c test_theory.c
          test_cases.c test_forces.c test_garments.c test_proxies.c
          ../sim/scenes.c ../scenes/crossings.c
  LIBRARIES buckram_sim_static test_support)
