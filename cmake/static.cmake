# The one-file boardfit that tools/static builds for boards. Debian has no static cJSON or Zydis, so it only calibrates
# and records natively; src/static stands in for the rest.
add_compile_options(-ffunction-sections -fdata-sections)

find_package(PkgConfig REQUIRED)
pkg_check_modules(libraries REQUIRED glib-2.0 libelf libzstd sqlite3)
include_directories(SYSTEM ${libraries_INCLUDE_DIRS})

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/boards/*.c src/caveats/*.c src/profile/*.c src/record/*.c src/util/*.c)
list(FILTER sources EXCLUDE REGEX "/src/record/qemu/|/src/boards/(main|load)\\.c$")
foreach(name arch/arch isa/uop elf/executable report/board_calibration report/board_rows report/table
        report/text util/quantity
        cli/cmd_calibrate cli/destination cli/help cli/options cli/output cli/recording)
  list(APPEND sources src/${name}.c)
endforeach()
add_library(bf_static STATIC ${sources})

# src/calibrate sets its own flags, and names these two stages.
add_library(bf_profile ALIAS bf_static)
add_library(bf_util ALIAS bf_static)
add_subdirectory(src/calibrate)

file(GLOB stand_ins CONFIGURE_DEPENDS src/static/*.c)
add_executable(boardfit src/cli/main.c ${stand_ins})
target_link_libraries(bf_static PUBLIC bf_calibrate ${libraries_STATIC_LIBRARIES} csv pfm)
target_link_libraries(boardfit PRIVATE bf_static)
target_link_options(boardfit PRIVATE -static -s LINKER:--gc-sections)
