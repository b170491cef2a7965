add_executable(fit-counts-evaluator EXCLUDE_FROM_ALL main.c)
target_link_libraries(fit-counts-evaluator PRIVATE bf_model)
add_dependencies(fit-counts-evaluator reference_database)
set_target_properties(fit-counts-evaluator PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
