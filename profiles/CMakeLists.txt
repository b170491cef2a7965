# The example programs, built as a release would be. This folder is also a project of its own, for cross builds.
cmake_minimum_required(VERSION 3.18)
project(examples C)
find_package(Threads REQUIRED)

foreach(name audio_chain control_loop image_edges logger route_batch)
  add_executable(${name} ${name}.c)
  target_compile_options(${name} PRIVATE -O2)
  target_include_directories(${name} PRIVATE ../include)
  target_link_libraries(${name} PRIVATE m Threads::Threads)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/examples)
endforeach()
