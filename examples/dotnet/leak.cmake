# Include this, after scripts/dotnet.cmake, from a suite that runs the example. It provides the
# target leak_example and the path GARI_LEAK_EXAMPLE.

set(GARI_LEAK_EXAMPLE ${PROJECT_BINARY_DIR}/leak/Leak.dll)
if(NOT TARGET leak_example)
  gari_build_dotnet(${CMAKE_CURRENT_LIST_DIR}/Leak ${GARI_LEAK_EXAMPLE})
  add_custom_target(leak_example ALL DEPENDS ${GARI_LEAK_EXAMPLE})
endif()
