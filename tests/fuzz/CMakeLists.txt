# libFuzzer programs, which tools/fuzz builds and runs. They stand beside the reference database, as boardfit does.
function(bf_fuzzer name)
  add_executable(fuzz_${name} fuzz_${name}.c)
  target_link_libraries(fuzz_${name} PRIVATE ${ARGN})
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  set_target_properties(fuzz_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  if(bf_report IN_LIST ARGN)
    target_sources(fuzz_${name} PRIVATE answering.c)
    add_dependencies(fuzz_${name} reference_database)
  endif()
endfunction()

# Tracing comparisons helps to get through a parser, and only slows the model's arithmetic.
target_compile_options(bf_model PRIVATE -fno-sanitize-coverage=trace-cmp)

bf_fuzzer(boards bf_report)
bf_fuzzer(decode bf_arch)
bf_fuzzer(import bf_report)
bf_fuzzer(profile bf_report)
bf_fuzzer(spec bf_report)
