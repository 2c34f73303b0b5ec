buckram_test(motion SOURCES bodies.c test_convex.c test_convex_set.c test_dent.c test_proxy.c
                    test_rigid.c test_rigid_meshes.c
             LIBRARIES test_support buckram_judge)

pkg_check_modules(CCD QUIET IMPORTED_TARGET ccd)
if(CCD_FOUND)
  target_link_libraries(test-motion PRIVATE PkgConfig::CCD)
  target_compile_definitions(test-motion PRIVATE BK_HAS_LIBCCD)
endif()
