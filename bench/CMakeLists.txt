enable_language(CXX)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench)
set(BUCKRAM_JUDGE_ARCH native CACHE STRING "The processor that the judges are built for")

add_executable(peak_memory peak_memory.c)
add_executable(haptic_ticks haptic_ticks.c)
target_link_libraries(haptic_ticks PRIVATE buckram::buckram)

# The judges are built as their headers say, whatever the build type.
function(buckram_judge name)
  add_executable(${name} judges/${name}.cpp)
  set_target_properties(${name} PROPERTIES
                        CXX_STANDARD 17 CXX_EXTENSIONS OFF POSITION_INDEPENDENT_CODE OFF)
  target_compile_options(${name} PRIVATE -O3 -march=${BUCKRAM_JUDGE_ARCH})
  target_link_libraries(${name} PRIVATE ${ARGN})
endfunction()

find_library(EMBREE_LIBRARY embree3 REQUIRED)
buckram_judge(embree_baseline ${EMBREE_LIBRARY} Threads::Threads)
add_executable(embree_queries embree_queries.c)
target_compile_options(embree_queries PRIVATE -O3 -march=${BUCKRAM_JUDGE_ARCH})
target_link_libraries(embree_queries PRIVATE ${EMBREE_LIBRARY} m)

# scripts/gpu-report.sh brings this judge ready-built to machines that lack CGAL and Boost.
find_path(CGAL_INCLUDE_DIR CGAL/box_intersection_d.h)
if(CGAL_INCLUDE_DIR)
  buckram_judge(count_intersections mpfr gmp)
  buckram_judge(cgal_intersections mpfr gmp)
  target_compile_definitions(cgal_intersections PRIVATE NDEBUG)
  foreach(peer count_intersections cgal_intersections)
    target_include_directories(${peer} SYSTEM PRIVATE ${CGAL_INCLUDE_DIR})
    # CGAL's filters change the rounding mode, and their error bounds assume unfused products.
    target_compile_options(${peer} PRIVATE -frounding-math -ffp-contract=off)
  endforeach()
else()
  message(NOTICE "CGAL was not found, so its two judges are not built")
endif()

find_package(fcl QUIET)
if(fcl_FOUND)
  add_executable(fcl_peer fcl_peer.cpp)
  set_target_properties(fcl_peer PROPERTIES CXX_STANDARD 17 POSITION_INDEPENDENT_CODE OFF)
  target_compile_options(fcl_peer PRIVATE -O3 -march=${BUCKRAM_JUDGE_ARCH})
  # Floats are compiled here. Doubles come from the library, whose matrices are aligned for SSE.
  target_compile_definitions(fcl_peer PRIVATE NDEBUG EIGEN_MAX_ALIGN_BYTES=16)
  target_link_libraries(fcl_peer PRIVATE fcl)
else()
  message(NOTICE "FCL was not found, so its peer is not built")
endif()
