# The collector on a system that refuses its requests, or takes the CPU away.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_executable(faults_test faults_test.c faults.c)
target_link_libraries(faults_test PRIVATE test_core rt)
gari_wrap_calls(faults_test faults.c)
foreach(case reservation commit commit-with-helpers work-buffer helper-start no-membarrier
        no-madvise stalled-helpers stopped-process)
  add_test(NAME faults.${case} COMMAND faults_test ${case})
  set_tests_properties(faults.${case} PROPERTIES TIMEOUT 900)
endforeach()

add_library(sandbox MODULE sandbox.c)
target_link_libraries(sandbox PRIVATE ${CMAKE_DL_LIBS})

include(${PROJECT_SOURCE_DIR}/scripts/dotnet.cmake)
if(NOT GARI_DOTNET_FOUND)
  return()
endif()
foreach(runtime 8 9 10)
  foreach(refused threads runtime-threads system-calls)
    set(name faults.net${runtime}.no-${refused})
    add_test(NAME ${name}
      COMMAND ${CMAKE_COMMAND} -E env LD_PRELOAD=$<TARGET_FILE:sandbox> SANDBOX_REFUSES=${refused}
              ${GARI_DOTNET_${runtime}} ${PROJECT_BINARY_DIR}/behaviour/behaviour.dll
              --runtime ${runtime} --gari $<TARGET_FILE:gari_clr> Hardships.AHeapGrowsAndShrinks)
    set_tests_properties(${name} PROPERTIES LABELS dotnet)
  endforeach()
endforeach()
