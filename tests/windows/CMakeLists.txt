# Stands in for Criterion and for POSIX, so that the same test sources run on Windows.
foreach(header glob.h spawn.h sys/resource.h sys/wait.h)
  file(CONFIGURE OUTPUT include/${header} CONTENT "// posix.h has what the tests need of this.\n")
endforeach()

add_library(test_runner STATIC posix.c runner.c without_opencl.c)
target_include_directories(test_runner SYSTEM PUBLIC . ${CMAKE_CURRENT_BINARY_DIR}/include)
# ISO C wants an argument for every "...", and Criterion's messages are optional.
target_compile_options(test_runner PUBLIC
  "SHELL:-include ${CMAKE_CURRENT_SOURCE_DIR}/posix.h" -Wno-pedantic)
target_link_libraries(test_runner PUBLIC buckram_static pthread)
target_link_options(test_runner INTERFACE LINKER:--wrap=bk_context_create,--wrap=bk_device_list_create)
# Debian's pthread was compiled for msvcrt.dll, where this has another name.
target_link_options(test_runner INTERFACE
  LINKER:--undefined=__intrinsic_setjmp,--defsym=_setjmp=__intrinsic_setjmp)

add_library(PkgConfig::CRITERION INTERFACE IMPORTED GLOBAL)
target_link_libraries(PkgConfig::CRITERION INTERFACE test_runner)
