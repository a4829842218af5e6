# Tests of one part of the core each, on the small C host of tests/core.
find_package(PkgConfig REQUIRED)
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_library(unit_fixture STATIC fixture.c)
target_link_libraries(unit_fixture PUBLIC test_core PkgConfig::CMOCKA)

foreach(part corruption graphs limits marking memory options policy slices survivors)
  add_executable(unit_${part} ${part}_test.c)
  target_link_libraries(unit_${part} PRIVATE unit_fixture)
  add_test(NAME unit.${part} COMMAND unit_${part})
  # Lost work and lost wake-ups show as hangs.
  set_tests_properties(unit.${part} PROPERTIES TIMEOUT 300)
endforeach()
gari_wrap_calls(unit_marking marking_test.c)

add_executable(unit_closing closing_test.c fixture.c)
target_link_libraries(unit_closing PRIVATE test_core_inspected PkgConfig::CMOCKA)
gari_wrap_calls(unit_closing closing_test.c)
add_test(NAME unit.closing COMMAND unit_closing)
