# `cpack` makes one Debian package of all components.
set(CPACK_GENERATOR DEB)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The Buckram authors")
set(CPACK_PACKAGE_DESCRIPTION
    "Buckram finds every collision in a step of a deforming mesh, and returns end
positions that are free of them, on the CPU or through OpenCL. This package
holds the libraries, their headers and the program.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
# OpenCL and gnuplot are looked for at run time. The rest serves opencl.h and the static libraries.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "ocl-icd-libopencl1 | libopencl1, gnuplot-nox | gnuplot")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS
    "opencl-icd, opencl-c-headers, libhwloc-dev, libjansson-dev, libxxhash-dev, pkg-config")
# Otherwise the packager's umask would decide who may enter /usr/include/buckram.
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
include(CPack)
