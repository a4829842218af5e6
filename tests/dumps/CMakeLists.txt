include(${PROJECT_SOURCE_DIR}/scripts/dotnet.cmake)
if(NOT GARI_DOTNET_FOUND)
  return()
endif()
include(${PROJECT_SOURCE_DIR}/examples/dotnet/leak.cmake)

set(dumps ${PROJECT_BINARY_DIR}/dumps/dumps.dll)
gari_build_dotnet(${CMAKE_CURRENT_SOURCE_DIR} ${dumps})
add_custom_target(dump_tests ALL
  COMMAND ${PROJECT_SOURCE_DIR}/scripts/install-tool.sh dotnet-dump 10.0.750501
          ${PROJECT_BINARY_DIR}/tools
  DEPENDS ${dumps}
  VERBATIM)

function(add_dump_test runtime name)
  add_test(NAME dumps.net${runtime}.${name}
    COMMAND ${GARI_DOTNET_10} ${dumps} ${name} ${PROJECT_BINARY_DIR} ${GARI_DOTNET_${runtime}})
  set_tests_properties(dumps.net${runtime}.${name} PROPERTIES LABELS dotnet)
endfunction()

foreach(runtime 8 9 10)
  foreach(name leak census server marking full)
    add_dump_test(${runtime} ${name})
  endforeach()
endforeach()
# These depend on nothing that differs between runtimes.
foreach(name crash spike anywhere)
  add_dump_test(10 ${name})
endforeach()
