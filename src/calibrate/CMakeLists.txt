include(work/work.cmake)

target_link_libraries(bf_calibrate PUBLIC bf_work)
target_include_directories(bf_work PRIVATE $<TARGET_PROPERTY:bf_calibrate,INCLUDE_DIRECTORIES>)
get_target_property(sources bf_calibrate SOURCES)
list(REMOVE_ITEM sources ${work_sources})
set_target_properties(bf_calibrate PROPERTIES SOURCES "${sources}")

# The part number of each modelled core, compiled in so that a static build needs no database.
set(cores_file ${PROJECT_SOURCE_DIR}/db/cores.csv)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${cores_file})
file(STRINGS ${cores_file} cores REGEX "^[^,]+,[^,]+,0x")
list(TRANSFORM cores REPLACE "^([^,]+),[^,]+,(0x[0-9a-f]+),.*" "{ARM, \\2, \"\\1\", NULL},\n")
list(FILTER cores INCLUDE REGEX "^{ARM")
list(JOIN cores "" cores)
file(CONFIGURE OUTPUT modelled_cores.inc CONTENT "${cores}")
target_include_directories(bf_calibrate PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

set(loop_options -O2 -fno-sanitize=all -ffp-contract=fast)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^arm" AND CMAKE_SIZEOF_VOID_P EQUAL 4)
  # Thumb's short instructions set flags, which would join the chains.
  # NEON flushes denormals to zero, so GCC keeps floats out of it unless told not to mind.
  list(APPEND loop_options -marm -mfpu=neon -funsafe-math-optimizations)
endif()
set_source_files_properties(loops.c TARGET_DIRECTORY bf_calibrate PROPERTIES COMPILE_OPTIONS "${loop_options}")
