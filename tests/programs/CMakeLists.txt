include(${PROJECT_SOURCE_DIR}/scripts/dotnet.cmake)
if(NOT GARI_DOTNET_FOUND)
  return()
endif()
include(${PROJECT_SOURCE_DIR}/tests/common/runners.cmake)

set(powershell ${PROJECT_BINARY_DIR}/powershell)
set(powershell_version 7.6.10)
add_custom_command(OUTPUT ${powershell}/${powershell_version}.stamp
  COMMAND ${CMAKE_COMMAND} -E remove_directory ${powershell}
  COMMAND ${GARI_DOTNET_10} tool install PowerShell --version ${powershell_version}
          --tool-path ${powershell}
  COMMAND ${CMAKE_COMMAND} -E touch ${powershell}/${powershell_version}.stamp
  COMMENT "Installing PowerShell ${powershell_version} from NuGet into ${powershell}"
  VERBATIM)
add_custom_target(powershell_tool ALL DEPENDS ${powershell}/${powershell_version}.stamp)

set(suite ${PROJECT_BINARY_DIR}/suite/suite.dll)
gari_build_dotnet(${CMAKE_CURRENT_SOURCE_DIR}/suite ${suite} ${PROJECT_SOURCE_DIR}/bench/libraries/Database.cs)
add_custom_target(xunit_suite ALL DEPENDS ${suite})

foreach(program csc fsc build powershell service xunit tls efcore plugins)
  add_test(NAME programs.${program}
    COMMAND ${GARI_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/same_results.py
            --build-dir ${PROJECT_BINARY_DIR} ${program})
  set_tests_properties(programs.${program} PROPERTIES LABELS dotnet)
endforeach()
