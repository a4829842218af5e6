# The log, `gari report`, and the commands in docs/diagnosing.md.
if(NOT GARI_COMMAND)
  return()
endif()
include(${PROJECT_SOURCE_DIR}/tests/common/runners.cmake)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

foreach(program patient writer)
  add_executable(log_${program} ${program}.c)
  target_link_libraries(log_${program} PRIVATE gari_shared)
endforeach()

# add_log_test(NAME PYTHON_TESTS [VARIABLE=VALUE]...)
function(add_log_test name tests)
  gari_add_unittest(log.${name} TESTS ${tests} TIMEOUT 600 ENVIRONMENT ${ARGN})
endfunction()

foreach(part writing reading page trace)
  add_log_test(${part} test_${part})
endforeach()
add_log_test(findings test_findings.C)
add_log_test(guide.c test_guide.C)
gari_add_npm_install(log.install log.page log.trace)

include(${PROJECT_SOURCE_DIR}/scripts/dotnet.cmake)
if(NOT GARI_DOTNET_FOUND)
  return()
endif()

set(patient ${CMAKE_CURRENT_BINARY_DIR}/patient/patient.dll)
gari_build_dotnet(${CMAKE_CURRENT_SOURCE_DIR}/patient ${patient})
add_custom_target(log_dotnet_patient ALL DEPENDS ${patient})

# It uses the dotnet-dump that tests/dumps installs.
add_log_test(guide.dotnet test_guide.Dotnet)
set_tests_properties(log.guide.dotnet PROPERTIES LABELS dotnet)

foreach(major 8 9 10)
  add_log_test(net${major} test_findings.Dotnet TEST_DOTNET=${GARI_DOTNET_${major}})
  set_tests_properties(log.net${major} PROPERTIES LABELS dotnet)
endforeach()
