# A client of sanitized libraries would need the sanitizers' runtime.
if(NOT BUCKRAM_SANITIZE)
  add_test(NAME docs COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/test_manual.py)
  set_tests_properties(docs PROPERTIES DEPENDS verify ENVIRONMENT
    "BUCKRAM_BUILD=${PROJECT_BINARY_DIR};XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/cache")
endif()
