add_executable(fit-evaluator evaluator.c)
target_link_libraries(fit-evaluator PRIVATE bf_model)
add_dependencies(fit-evaluator reference_database)
set_target_properties(fit-evaluator PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
