# This also builds alone, with no library, for any target:
#   cmake -S tools/work -B build/work-arm64 --toolchain $PWD/cmake/toolchains/arm64.cmake
#   cmake --build build/work-arm64
cmake_minimum_required(VERSION 3.18)
include_directories(../../src)
if(CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  project(work LANGUAGES C)
  include(../../src/calibrate/work/work.cmake)
  add_link_options(-static)
endif()

add_executable(work main.c ../../src/profile/host.c)
target_link_libraries(work PRIVATE bf_work)
