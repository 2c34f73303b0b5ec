# What differs between systems in the build, as host/system does in the sources.
set(buckram_system posix)
set(buckram_system_libraries ${CMAKE_DL_LIBS})
set(buckram_opencl_header CL/cl.h)
set(buckram_own_folder $ORIGIN) # For a library that finds another beside itself.

if(CMAKE_C_COMPILER_FRONTEND_VARIANT STREQUAL MSVC OR MSVC)
  message(FATAL_ERROR "Buckram needs the vector types of GCC or Clang. Build it with MinGW-w64, and "
                      "use its DLLs from MSVC: see docs/reference/windows-and-macos.md.")
elseif(WIN32)
  set(buckram_system windows)
  set(buckram_system_libraries advapi32)
  # MinGW's printf rounds as glibc's does, which not every release of Windows' does.
  add_compile_definitions(_WIN32_WINNT=0x0A00 _FILE_OFFSET_BITS=64 __USE_MINGW_ANSI_STDIO=1)
  # Unoptimised code would call MinGW's sqrt, which rounds twice.
  add_compile_definitions(sqrt=__builtin_sqrt)
  # GCC aligns Windows' stack to 16 bytes, and then moves wider vectors as if it were aligned to them.
  add_compile_options($<$<C_COMPILER_ID:GNU>:-Wa$<COMMA>-muse-unaligned-vector-move>)
  # Nothing of MinGW's has to be installed beside a library or the program.
  add_link_options(-static)
elseif(APPLE)
  set(buckram_opencl_header OpenCL/cl.h)
  set(buckram_own_folder @loader_path)
endif()

# Makes a DLL export what the headers declare with BK_API. A mark in the sources would also make the
# static libraries export it, since both are linked from the same objects.
function(buckram_export target)
  if(NOT WIN32)
    return()
  endif()
  set(names "")
  foreach(header IN LISTS ARGN)
    file(READ ${header} text)
    string(REGEX MATCHALL "\nBK_API [^(;]+\\(" declarations "${text}")
    list(TRANSFORM declarations REPLACE ".*[ *\n]([a-z0-9_]+)\\($" "\\1\n")
    string(APPEND names ${declarations})
  endforeach()
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
  file(CONFIGURE OUTPUT ${target}.def CONTENT "EXPORTS\n${names}")
  target_sources(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${target}.def)
  target_compile_definitions(${target} INTERFACE BK_DLL)
endfunction()
