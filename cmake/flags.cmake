# How everything under the root is compiled. None of it reaches an enclosing project.
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_UNITY_BUILD OFF) # Files share the names of static functions, and differ in their flags.
add_compile_definitions(_XOPEN_SOURCE=700)

# Bit-identity needs every product rounded on its own, whatever flags an enclosing project sets.
# SHELL: keeps CMake from dropping a flag as the duplicate of an earlier one.
add_compile_options("$<$<COMPILE_LANGUAGE:C>:SHELL:-fno-fast-math -ffp-contract=off -fno-math-errno>")
# Linked with fast math, a library would flush denormals in every process that loads it.
# No later flag takes that back from -Ofast.
add_link_options("SHELL:-fno-fast-math -fno-unsafe-math-optimizations")
foreach(type "" ${CMAKE_BUILD_TYPE} ${CMAKE_CONFIGURATION_TYPES})
  string(TOUPPER "CMAKE_C_FLAGS_${type}" flags)
  string(REGEX REPLACE "_$" "" flags ${flags})
  string(REPLACE "-Ofast" "-O3" ${flags} "${${flags}}")
endforeach()

# GCC reuses a local array's address, as an integer, when the array's scope is entered again. It then
# takes the array for dead, and gives its place on the stack to another that is in use.
add_compile_options("$<$<COMPILE_LANG_AND_ID:C,GNU>:-fstack-reuse=none>")

add_compile_options(
  "$<$<COMPILE_LANGUAGE:C>:-Wall;-Wextra;-Wpedantic;-Wshadow;-Wvla;-Wstrict-prototypes>")
# Wide vectors pass only between inlined functions, so their calling convention does not matter.
add_compile_options("$<$<COMPILE_LANGUAGE:C>:-Wno-psabi>")
if(BUCKRAM_WERROR)
  add_compile_options("$<$<COMPILE_LANGUAGE:C>:-Werror>")
endif()
if(BUCKRAM_FUZZ)
  set(BUCKRAM_SANITIZE address,undefined)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()
if(BUCKRAM_SANITIZE)
  add_compile_options(-fsanitize=${BUCKRAM_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${BUCKRAM_SANITIZE})
endif()
