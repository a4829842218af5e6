# The random programs of tests/core and tests/soak, with their threads run by scheduler.h.
find_package(PkgConfig REQUIRED)
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
find_program(GARI_PYTHON python3)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS system.c)
file(READ system.c replacements)
string(REGEX MATCHALL "\nREPLACE\\([^,]+, [a-z_]+" replacements "${replacements}")
list(TRANSFORM replacements REPLACE ".*, " "LINKER:--wrap=")

function(add_interleaved name)
  add_executable(${name} scheduler.c system.c ${ARGN})
  target_compile_options(${name} PRIVATE -UNDEBUG -Wno-unused-value
                         "SHELL:-include ${CMAKE_CURRENT_SOURCE_DIR}/points.h")
  target_link_options(${name} PRIVATE LINKER:--wrap=main ${replacements})
endfunction()

add_interleaved(interleaved_core ../core/program.c ../core/shadow.c ../core/shadow_model.c
                ../core/world.c)
gari_add_core(interleaved_core ${PROJECT_SOURCE_DIR}/tests/core)
add_interleaved(interleaved_libgari ../soak/subject.c ../embed/model.c ../embed/support.c)
gari_add_embed(interleaved_libgari)
target_link_libraries(interleaved_libgari PRIVATE PkgConfig::CMOCKA)

set(explore ${GARI_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/explore.py --build-dir ${PROJECT_BINARY_DIR})
add_test(NAME interleave.core COMMAND ${explore} core --seed 1 --runs 600)
add_test(NAME interleave.libgari COMMAND ${explore} libgari --seed 1 --runs 200)
