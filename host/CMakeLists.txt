find_path(OPENCL_INCLUDE_DIR CL/cl.h REQUIRED)

set(root ${PROJECT_SOURCE_DIR})
include(${root}/cmake/kernels.cmake)

add_library(buckram_objects OBJECT
  backend/device_kernels.c backend/engine.c backend/heap.c backend/kernel_times.c
  backend/launch.c backend/status.c
  opencl/cache.c opencl/devices.c opencl/dispatch.c opencl/loader.c opencl/opencl.c
  opencl/program.c opencl/entries.c opencl/queue.c opencl/sort.c
  pipeline/adjacency.c pipeline/ccd.c pipeline/collect.c pipeline/contacts.c pipeline/context.c
  pipeline/crowds.c pipeline/detect.c pipeline/device_choice.c pipeline/failsafe.c
  pipeline/fallback.c pipeline/groups.c pipeline/hits.c pipeline/hubs.c pipeline/inherit.c
  pipeline/outcome.c pipeline/positions.c pipeline/resolve.c pipeline/resolve_options.c
  pipeline/result.c pipeline/scene.c pipeline/scene_options.c pipeline/search.c pipeline/self_test.c
  pipeline/shared_buffers.c pipeline/solver.c pipeline/step.c pipeline/surface.c pipeline/topology.c
  pipeline/boxes.c pipeline/clocks.c pipeline/columns.c pipeline/descent.c pipeline/narrow_phase.c
  pipeline/staging.c pipeline/trees.c pipeline/wedges.c pipeline/welds.c
  ${root}/fallback_cpu/cgroup.c
  ${root}/fallback_cpu/cpu.c ${root}/fallback_cpu/loops_portable.c ${root}/fallback_cpu/machine.c
  ${root}/fallback_cpu/pool.c ${root}/fallback_cpu/sort.c)
foreach(program basics trees hits batches response)
  buckram_embed(${program} ${root}/kernels/programs/${program}.cl)
endforeach()
if(is_x86)
  target_sources(buckram_objects PRIVATE
    ${root}/fallback_cpu/loops_avx2.c ${root}/fallback_cpu/loops_avx512.c)
  set_source_files_properties(${root}/fallback_cpu/loops_avx2.c PROPERTIES
    COMPILE_OPTIONS "${avx2_options}")
  set_source_files_properties(${root}/fallback_cpu/loops_avx512.c PROPERTIES
    COMPILE_OPTIONS "-mavx512f;-mavx512dq;-mavx512vl;-mbmi")
endif()

# Each family of queries lists its own sources and modules.
file(GLOB query_lists CONFIGURE_DEPENDS query/*/sources.cmake)
foreach(list IN LISTS query_lists)
  include(${list})
endforeach()

target_include_directories(buckram_objects PRIVATE include ${root})
target_include_directories(buckram_objects SYSTEM PRIVATE ${OPENCL_INCLUDE_DIR})
target_compile_definitions(buckram_objects PRIVATE BK_VERSION="${PROJECT_VERSION}")
target_link_libraries(buckram_objects PRIVATE PkgConfig::BUCKRAM_HWLOC Threads::Threads)

buckram_library(buckram buckram buckram)
foreach(library buckram buckram_static)
  target_link_libraries(${library} PRIVATE
    PkgConfig::BUCKRAM_HWLOC Threads::Threads m ${CMAKE_DL_LIBS})
endforeach()
