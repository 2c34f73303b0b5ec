# The clients are built against an installation. This compiles them here too, for the linters.
add_library(install_clients OBJECT client/resolve.c client/simulate.c)
target_link_libraries(install_clients PRIVATE buckram::buckram)

# A client of sanitized libraries would need the sanitizers' runtime.
if(BUCKRAM_INSTALL AND NOT BUCKRAM_SANITIZE)
  add_test(NAME install COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/installed.sh ${PROJECT_BINARY_DIR})
  set_tests_properties(install PROPERTIES ENVIRONMENT "CC=${CMAKE_C_COMPILER}")
endif()
