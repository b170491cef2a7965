add_library(bf_sanitizers INTERFACE)
if(BOARDFIT_SANITIZE)
  set(flags -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  # This compiles in two thirds of the time of -O2 -g, and reports still give files and lines.
  target_compile_options(bf_sanitizers INTERFACE ${flags} -O1 -g1)
  target_link_options(bf_sanitizers INTERFACE ${flags})
endif()

# bf_stage(NAME LIBRARY...) makes the library bf_NAME of every C file in and below the current folder but main.c.
# The libraries that a stage names are the only ones it may call, which keeps the data flowing one way.
function(bf_stage name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
  list(FILTER sources EXCLUDE REGEX "/main\\.c$")
  add_library(bf_${name} STATIC ${sources})
  target_link_libraries(bf_${name} PUBLIC bf_sanitizers ${ARGN})
  set_property(GLOBAL APPEND PROPERTY BF_STAGES bf_${name})
endfunction()
