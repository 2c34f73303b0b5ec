# Somebody else's project. It takes Buckram from BUCKRAM_SOURCE if that is set, else as installed.
cmake_minimum_required(VERSION 3.21)
project(client C CXX)

if(BUCKRAM_SOURCE)
  include(FetchContent)
  FetchContent_Declare(buckram SOURCE_DIR ${BUCKRAM_SOURCE})
  FetchContent_MakeAvailable(buckram)
else()
  find_package(buckram 0.1 REQUIRED COMPONENTS io sim)
endif()

foreach(kind "" _static)
  add_executable(resolve${kind} resolve.c)
  target_link_libraries(resolve${kind} PRIVATE buckram::buckram${kind} buckram::io${kind})
  if(TARGET buckram::sim)
    add_executable(simulate${kind} simulate.c)
    target_link_libraries(simulate${kind} PRIVATE buckram::sim${kind} buckram::io${kind})
  endif()
endforeach()

add_executable(first first.cpp)
target_link_libraries(first PRIVATE buckram::buckram)
