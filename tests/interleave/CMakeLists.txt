# The random programs of tests/core and tests/soak, and pool.c, with their threads run by scheduler.h.
find_package(PkgConfig REQUIRED)
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
find_program(GARI_PYTHON python3)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

# A library of objects, for programs whose every file is compiled with points.h.
function(add_interleaved name)
  add_library(${name} OBJECT scheduler.c system.c ${ARGN})
  target_compile_options(${name} PUBLIC -UNDEBUG -fno-strict-aliasing -Wno-unused-value
                         "SHELL:-include ${CMAKE_CURRENT_SOURCE_DIR}/points.h")
  target_link_options(${name} PUBLIC LINKER:--wrap=main)
  gari_wrap_calls(${name} system.c)
endfunction()

add_interleaved(core_with_points ../core/world.c ../core/inspected.c)
target_compile_definitions(core_with_points PUBLIC HOST_IS_INSPECTED=1)
gari_add_core(core_with_points ${PROJECT_SOURCE_DIR}/tests/core)
target_include_directories(core_with_points INTERFACE ../core)
add_executable(interleaved_core ../core/program.c ../core/shadow.c ../core/shadow_model.c)
target_link_libraries(interleaved_core PRIVATE core_with_points)
add_executable(interleaved_pool pool.c)
target_link_libraries(interleaved_pool PRIVATE core_with_points)

add_interleaved(libgari_with_points)
gari_add_embed(libgari_with_points)
add_executable(interleaved_libgari ../soak/subject.c ../embed/model.c ../embed/support.c)
target_link_libraries(interleaved_libgari PRIVATE libgari_with_points PkgConfig::CMOCKA)

set(explore ${GARI_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/explore.py --build-dir ${PROJECT_BINARY_DIR})
add_test(NAME interleave.core COMMAND ${explore} core --seed 1 --runs 600)
add_test(NAME interleave.libgari COMMAND ${explore} libgari --seed 1 --runs 200)
add_test(NAME interleave.pool COMMAND ${explore} pool --seed 1 --runs 200)
