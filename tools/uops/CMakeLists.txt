add_executable(uops main.c)
target_link_libraries(uops PRIVATE bf_profile)
set_target_properties(uops PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
