# Builds for 32-bit ARM boards with Debian's cross compiler. See `boardfit help cross`.
# Debian's default leaves NEON unused; add -mfpu=neon to CMAKE_C_FLAGS if your board's build has it.
set(CMAKE_SYSTEM_PROCESSOR armv7l)
set(CMAKE_LIBRARY_ARCHITECTURE arm-linux-gnueabihf)
include(${CMAKE_CURRENT_LIST_DIR}/common.cmake)
