# What tests/windows runs under Wine. Only a build for Windows comes here. The tests themselves use
# mingw-w64's pthreads, and the cmocka.h of this folder.
set(tests ${PROJECT_SOURCE_DIR}/tests)
include_directories(${CMAKE_CURRENT_SOURCE_DIR})
add_link_options(LINKER:--stack,8388608) # As on Linux.

add_executable(dotnet launcher.c)
target_link_options(dotnet PRIVATE -municode)

add_library(stand_in STATIC cmocka.c)
target_link_libraries(stand_in PUBLIC pthread)

add_library(test_core STATIC ${tests}/core/world.c ${tests}/core/program.c ${tests}/core/shadow.c)
gari_add_core(test_core ${tests}/core)
target_include_directories(test_core INTERFACE ${tests}/core)
target_compile_options(test_core INTERFACE -fno-strict-aliasing)
target_link_libraries(test_core PUBLIC stand_in)
add_executable(shadow_model ${tests}/core/shadow_model.c)
target_link_libraries(shadow_model PRIVATE test_core)

foreach(part marking memory options slices survivors)
  add_executable(unit_${part} ${tests}/unit/${part}_test.c ${tests}/unit/fixture.c)
  target_link_libraries(unit_${part} PRIVATE test_core)
endforeach()
gari_wrap_calls(unit_marking ${tests}/unit/marking_test.c)

add_executable(os_test os_test.c strict.c)
target_link_libraries(os_test PRIVATE test_core)

file(GLOB suites CONFIGURE_DEPENDS ${tests}/embed/*_test.c)
list(FILTER suites EXCLUDE REGEX "/processes_test.c$")
add_executable(embed_client ${tests}/embed/main.c ${tests}/embed/model.c ${tests}/embed/support.c
               ${suites} child.c processes_test.c strict.c)
target_include_directories(embed_client PRIVATE ${tests}/embed)
target_link_libraries(embed_client PRIVATE gari_static stand_in)

add_executable(embed_first ${tests}/embed/first_program.c)
target_link_libraries(embed_first PRIVATE gari_shared)
