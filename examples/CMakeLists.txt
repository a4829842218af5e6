# The target `examples` builds them all.
add_custom_target(examples)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)

foreach(name generations builder leaks growing stuttering disposal)
  add_executable(example_${name} ${name}.c)
  set_target_properties(example_${name} PROPERTIES OUTPUT_NAME ${name})
  target_link_libraries(example_${name} PRIVATE gari_static)
  add_dependencies(examples example_${name})
endforeach()

# Optimizing across files lets each allocation see its type as a constant.
file(GLOB scheme_sources CONFIGURE_DEPENDS scheme/*.c)
add_executable(scheme ${scheme_sources})
target_link_libraries(scheme PRIVATE gari_static m)
set_target_properties(scheme PROPERTIES INTERPROCEDURAL_OPTIMIZATION ${can_optimize_across_files})
add_dependencies(examples scheme)

include(${PROJECT_SOURCE_DIR}/scripts/dotnet.cmake)
if(GARI_DOTNET_FOUND)
  include(dotnet/leak.cmake)
  set(stutter ${PROJECT_BINARY_DIR}/stutter/Stutter.dll)
  gari_build_dotnet(${CMAKE_CURRENT_SOURCE_DIR}/dotnet/Stutter ${stutter})
  add_custom_target(stutter_example ALL DEPENDS ${stutter})
  add_dependencies(examples leak_example stutter_example)
endif()
