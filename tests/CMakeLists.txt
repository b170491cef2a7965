bf_package(cmocka cmocka)
find_program(PYTEST NAMES pytest-3 pytest REQUIRED)
get_property(stages GLOBAL PROPERTY BF_STAGES)

# unit/test_*.c are cmocka programs. Other C files there are helpers that all of them share.
file(GLOB programs CONFIGURE_DEPENDS unit/test_*.c)
file(GLOB helpers CONFIGURE_DEPENDS unit/*.c)
list(REMOVE_ITEM helpers ${programs})
add_library(test_helpers STATIC ${helpers})
target_link_libraries(test_helpers PUBLIC ${stages} dep::cmocka)
target_compile_definitions(test_helpers PUBLIC BF_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
foreach(source IN LISTS programs)
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE test_helpers)
  # Beside boardfit, so that they find the database and the plugin as it does.
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  add_test(NAME unit/${name} COMMAND ${name})
endforeach()

# cli/test_*.py run the built program as a user does.
file(GLOB scripts CONFIGURE_DEPENDS cli/test_*.py)
foreach(script IN LISTS scripts)
  get_filename_component(name ${script} NAME_WE)
  add_test(NAME cli/${name} COMMAND ${PYTEST} -q -m "not long" ${script})
  set_tests_properties(cli/${name} PROPERTIES ENVIRONMENT "BOARDFIT=${PROJECT_BINARY_DIR}/boardfit" TIMEOUT 600
                       SKIP_RETURN_CODE 5) # pytest's status for a file of long tests alone
endforeach()
