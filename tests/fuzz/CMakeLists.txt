# libFuzzer programs, which tools/fuzz builds and runs. fuzz_STAGE.c is for the stage of that name.
file(GLOB targets CONFIGURE_DEPENDS fuzz_*.c)
foreach(source IN LISTS targets)
  get_filename_component(name ${source} NAME_WE)
  string(REPLACE fuzz_ bf_ stage ${name})
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE ${stage})
  target_link_options(${name} PRIVATE -fsanitize=fuzzer)
endforeach()
