# The examples, the code in docs/embedding.md and the C benchmarks, run as a user would run them.
add_subdirectory(${PROJECT_SOURCE_DIR}/examples examples)
add_subdirectory(${PROJECT_SOURCE_DIR}/bench/c bench)
include(${PROJECT_SOURCE_DIR}/tests/common/runners.cmake)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)

set(guide ${PROJECT_SOURCE_DIR}/docs/embedding.md)
add_custom_command(OUTPUT guide.inc DEPENDS ${guide} VERBATIM
  COMMAND sed -n -e "/^```c$/,/^```$/!d" -e "/^```/!w guide.inc" ${guide})
add_executable(guide guide.c guide.inc)
target_include_directories(guide PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(guide PRIVATE gari_static)

# add_example_test(NAME GARI_OPTIONS PYTHON_TESTS...)
function(add_example_test name options)
  gari_add_unittest(examples.${name} TESTS ${ARGN} ENVIRONMENT GARI_OPTIONS=${options})
endfunction()

set(in_every_mode test_scheme.Language test_scheme.Mistakes test_scheme.Files test_short.AnyMode)
add_example_test(defaults "" test_scheme test_short)
add_example_test(verify verify ${in_every_mode} test_scheme.Programs)
add_example_test(stress verify,stress=50 ${in_every_mode})
add_example_test(peers "" test_peers)
