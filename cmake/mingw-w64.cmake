# A toolchain file: builds for 64-bit Windows with Debian's MinGW-w64. Name the folder of the
# dependencies in CMAKE_FIND_ROOT_PATH.
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR AMD64)
set(CMAKE_C_COMPILER x86_64-w64-mingw32-gcc)
# This compiler would link msvcrt.dll, which has no locale for a single thread. The specs take the
# Universal C Runtime instead, as MSVC, Python and Blender do.
set(CMAKE_C_FLAGS_INIT "\"-specs=${CMAKE_CURRENT_LIST_DIR}/mingw-w64.specs\"")
set(CMAKE_CROSSCOMPILING_EMULATOR wine)

set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_TRY_COMPILE_PLATFORM_VARIABLES CMAKE_FIND_ROOT_PATH) # They read this file again.
list(TRANSFORM CMAKE_FIND_ROOT_PATH APPEND /lib/pkgconfig OUTPUT_VARIABLE pkg_config_folders)
list(JOIN pkg_config_folders : pkg_config_folders)
set(ENV{PKG_CONFIG_LIBDIR} "${pkg_config_folders}")
set(ENV{PKG_CONFIG_PATH} "")
