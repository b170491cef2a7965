# Each library becomes a target named dep::NAME.
find_package(PkgConfig REQUIRED)

function(bf_package name module)
  pkg_check_modules(${name} REQUIRED IMPORTED_TARGET GLOBAL ${module})
  add_library(dep::${name} ALIAS PkgConfig::${name})
endfunction()

# For libraries that ship no pkg-config file.
function(bf_library name library)
  find_library(${name}_LIBRARY ${library} REQUIRED)
  add_library(dep::${name} INTERFACE IMPORTED GLOBAL)
  target_link_libraries(dep::${name} INTERFACE ${${name}_LIBRARY})
endfunction()

bf_package(glib glib-2.0)
bf_package(sqlite sqlite3)
bf_package(zstd libzstd)
bf_package(cjson libcjson)
bf_package(elf libelf)
bf_package(dw libdw)
bf_package(seccomp libseccomp)
bf_package(icu icu-uc)
bf_library(csv csv)
bf_library(demangler libstdc++.so.6)
bf_library(pfm pfm)
bf_library(zydis Zydis)
