find_path(OPENCL_INCLUDE_DIR ${buckram_opencl_header} REQUIRED)

set(root ${PROJECT_SOURCE_DIR})
include(${root}/cmake/kernels.cmake)

set(folders api backend context detect query repair respond scene truncate ${root}/fallback_cpu)
list(TRANSFORM folders APPEND /*.c)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folders})
add_library(buckram_objects OBJECT ${sources} system/${buckram_system}/threads.c)
foreach(program basics trees hits batches posed response terms)
  buckram_program(${program} avx2 avx512)
endforeach()
foreach(program convex intersections nearest rigid truncation)
  buckram_program(${program} avx2)
endforeach()

target_include_directories(buckram_objects SYSTEM PRIVATE ${OPENCL_INCLUDE_DIR})
target_compile_definitions(buckram_objects PRIVATE BK_VERSION="${PROJECT_VERSION}")
target_link_libraries(buckram_objects PRIVATE PkgConfig::BUCKRAM_HWLOC Threads::Threads)

buckram_library(buckram buckram buckram)
foreach(library buckram buckram_static)
  target_link_libraries(${library} PRIVATE
    PkgConfig::BUCKRAM_HWLOC Threads::Threads m)
endforeach()
