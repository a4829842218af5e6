# The behaviour tests as Native AOT programs. That of .NET 8 cannot load a collector.

# An application's linker compiles this. The target puts it before the lint.
add_library(native_aot_loader OBJECT ${PROJECT_SOURCE_DIR}/packaging/nuget/native_aot.c)

include(${PROJECT_SOURCE_DIR}/scripts/dotnet.cmake)
if(NOT GARI_DOTNET_FOUND)
  return()
endif()

# The two runtimes differ little, so on the older only these are stressed.
set(stressed_on_9 Handles. InteriorPointers. Stores. SyncBlocks. Threads.)

foreach(runtime 9 10)
  # A test rather than a target, so that only those who run these tests wait for it.
  set(folder ${PROJECT_BINARY_DIR}/aot${runtime})
  add_test(NAME aot.net${runtime}.publish
    COMMAND ${GARI_DOTNET_10} publish ${CMAKE_CURRENT_SOURCE_DIR} --nologo --disable-build-servers
            -property:Major=${runtime} --output ${folder} --artifacts-path ${folder}/artifacts)
  set_tests_properties(aot.net${runtime}.publish PROPERTIES LABELS dotnet FIXTURES_SETUP aot${runtime})

  set(run ${folder}/behaviour --runtime ${runtime} --gari ${PROJECT_BINARY_DIR}/libgari_clr.so)
  add_test(NAME aot.net${runtime}.default COMMAND ${run})
  add_test(NAME aot.net${runtime}.stress COMMAND ${run} --options verify,stress=16 ${stressed_on_${runtime}})
  set_tests_properties(aot.net${runtime}.default aot.net${runtime}.stress
    PROPERTIES LABELS dotnet FIXTURES_REQUIRED aot${runtime})
endforeach()
