cmake_minimum_required(VERSION 3.21)
project(buckram VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Continuous collision detection and response for deforming meshes")

option(BUCKRAM_TESTS "Build the tests (needs Criterion and GMP)" OFF)
option(BUCKRAM_BENCH "Build the benchmark's peers (needs Embree and CGAL)" OFF)
option(BUCKRAM_WERROR "Treat warnings as errors" OFF)
set(BUCKRAM_SANITIZE "" CACHE STRING "Sanitizers, as given to -fsanitize=")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# Bit-identity needs every product rounded on its own, whatever flags an enclosing project sets.
add_compile_options("$<$<COMPILE_LANGUAGE:C>:-fno-fast-math;-ffp-contract=off;-fno-math-errno>")
add_compile_options(
  "$<$<COMPILE_LANGUAGE:C>:-Wall;-Wextra;-Wpedantic;-Wshadow;-Wvla;-Wstrict-prototypes>")
# Wide vectors pass only between inlined functions, so their calling convention does not matter.
add_compile_options("$<$<COMPILE_LANGUAGE:C>:-Wno-psabi>")
add_compile_definitions(_XOPEN_SOURCE=700)
if(BUCKRAM_WERROR)
  add_compile_options("$<$<COMPILE_LANGUAGE:C>:-Werror>")
endif()
if(BUCKRAM_SANITIZE)
  add_compile_options(-fsanitize=${BUCKRAM_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${BUCKRAM_SANITIZE})
endif()

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)

add_subdirectory(host)
add_subdirectory(host/io)
add_subdirectory(host/scenes)
add_subdirectory(host/verify)
add_subdirectory(host/sim)
add_subdirectory(host/cli)
add_subdirectory(examples)
if(BUCKRAM_BENCH)
  add_subdirectory(bench)
endif()
if(BUCKRAM_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
