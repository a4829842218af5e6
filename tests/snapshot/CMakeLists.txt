# Heap snapshots, read by the parser of Chrome DevTools.
include(${PROJECT_SOURCE_DIR}/tests/common/runners.cmake)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_executable(snapshot_heaps heaps.c)
target_link_libraries(snapshot_heaps PRIVATE gari_static)

add_test(NAME snapshot.devtools COMMAND node ${CMAKE_CURRENT_SOURCE_DIR}/snapshots.test.mjs
         $<TARGET_FILE:snapshot_heaps> $<TARGET_FILE:example_growing>)
set_tests_properties(snapshot.devtools PROPERTIES TIMEOUT 200 ENVIRONMENT GARI_OPTIONS=)
gari_add_npm_install(snapshot.install snapshot.devtools)

# Debian 12 and Ubuntu 24.04 have Node.js 18. In CI the test runs whatever the version, and fails.
set(least_node 20.19)
execute_process(COMMAND node --print process.versions.node OUTPUT_VARIABLE node_version
                OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
if(node_version AND node_version VERSION_LESS least_node AND NOT "$ENV{CI}" STREQUAL "true")
  message("Left out: the test snapshot.devtools, which needs Node.js ${least_node}, not ${node_version}.")
  set_tests_properties(snapshot.install snapshot.devtools PROPERTIES DISABLED ON)
endif()
