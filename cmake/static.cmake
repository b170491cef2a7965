# The one-file boardfit that tools/static builds for boards. It only calibrates and records natively, since Debian has
# no static cJSON or Zydis. Every stage is compiled as usual, and the linker takes what those two commands need.
add_compile_options(-ffunction-sections -fdata-sections)
add_compile_definitions(BF_WITHOUT_DECODERS)
add_subdirectory(src EXCLUDE_FROM_ALL)

# replacements.c defines the list of commands and the tracer, so the linker leaves the stages' own out.
add_executable(boardfit-static src/cli/main.c src/cli/static/replacements.c)
pkg_check_modules(archives REQUIRED glib-2.0 libelf libzstd sqlite3)
target_link_libraries(bf_util PUBLIC ${archives_STATIC_LIBRARIES} csv pfm)
target_link_libraries(boardfit-static PRIVATE bf_cli)
target_link_options(boardfit-static PRIVATE -static -s LINKER:--gc-sections)
