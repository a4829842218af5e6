if(NOT GARI_COMMAND)
  return()
endif()
find_package(PkgConfig REQUIRED)
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
include(${PROJECT_SOURCE_DIR}/tests/common/runners.cmake)

# Test programs stay out of the build folder's top level.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

foreach(part statistics compare_text)
  add_executable(command_${part}_test ${part}_test.c)
  target_link_libraries(command_${part}_test PRIVATE gari_command PkgConfig::CMOCKA)
  add_test(NAME command.${part} COMMAND command_${part}_test)
endforeach()

add_library(mock_collector MODULE mock_collector.c)
add_executable(mock_runtime mock_runtime.c)
target_link_libraries(mock_runtime PRIVATE ${CMAKE_DL_LIBS})

# add_end_to_end_test(NAME PYTHON_TESTS [VARIABLE=VALUE]...)
function(add_end_to_end_test name tests)
  gari_add_unittest(command.${name} TESTS ${tests} ENVIRONMENT TEST_GARI=$<TARGET_FILE:gari>
    TEST_PROFILER=$<TARGET_FILE:gari_pauses> TEST_MOCK_RUNTIME=$<TARGET_FILE:mock_runtime>
    TEST_MOCK_COLLECTOR=$<TARGET_FILE:mock_collector> ${ARGN})
endfunction()

foreach(part arguments run signals compare)
  add_end_to_end_test(${part} test_${part})
endforeach()

include(${PROJECT_SOURCE_DIR}/scripts/dotnet.cmake)
if(NOT GARI_DOTNET_FOUND)
  return()
endif()

set(subject ${CMAKE_CURRENT_BINARY_DIR}/subject/subject.dll)
gari_build_dotnet(${CMAKE_CURRENT_SOURCE_DIR}/subject ${subject})
add_custom_target(command_subject ALL DEPENDS ${subject})

function(add_dotnet_test name class major)
  add_end_to_end_test(${name} test_dotnet.${class}
    TEST_DOTNET=${GARI_DOTNET_${major}} TEST_DOTNET_MAJOR=${major} TEST_SUBJECT=${subject})
  set_tests_properties(command.${name} PROPERTIES LABELS dotnet)
endfunction()

foreach(major 8 9 10)
  add_dotnet_test(net${major} Runtime ${major})
endforeach()
add_dotnet_test(sdk Sdk 10)
