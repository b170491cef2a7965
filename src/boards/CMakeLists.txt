add_executable(load_reference main.c)
target_link_libraries(load_reference PRIVATE bf_boards)

file(GLOB data CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/db/*.csv ${PROJECT_SOURCE_DIR}/db/schema.sql)
add_custom_command(
  OUTPUT ${PROJECT_BINARY_DIR}/boardfit.db
  COMMAND load_reference ${PROJECT_SOURCE_DIR}/db ${PROJECT_BINARY_DIR}/boardfit.db
  DEPENDS load_reference ${data}
  COMMENT "Checking and loading the reference database")
add_custom_target(reference_database ALL DEPENDS ${PROJECT_BINARY_DIR}/boardfit.db)
