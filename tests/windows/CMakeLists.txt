# Other suites and those of programs/, cross-built for Windows x64 and run under Wine.
if(NOT CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64" OR CMAKE_CROSSCOMPILING)
  return()
endif()
set(folder ${PROJECT_BINARY_DIR}/windows)

# Tests rather than targets, so that only those who run this suite wait for them.
add_test(NAME windows.build
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/build.sh ${folder} 2 -DGARI_WERROR=${GARI_WERROR})
set_tests_properties(windows.build PROPERTIES FIXTURES_SETUP windows)
add_test(NAME windows.libraries
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/libraries.sh ${PROJECT_SOURCE_DIR}/include
                 ${folder}/gari.dll ${folder}/gari_clr.dll ${folder}/libgari.a)
set_tests_properties(windows.libraries PROPERTIES FIXTURES_REQUIRED windows)

# add_wine_test(NAME PROGRAM [ARGUMENT]...)
function(add_wine_test name program)
  add_test(NAME windows.${name}
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/wine.sh ${PROJECT_BINARY_DIR} ${folder}/${program} ${ARGN})
  set_tests_properties(windows.${name} PROPERTIES FIXTURES_REQUIRED windows RESOURCE_LOCK wine
                       TIMEOUT 1800 ENVIRONMENT GARI_OPTIONS=)
endfunction()

add_wine_test(os os_test.exe "a b" [[c"d]] [[e \\"f\g]] [[h\\i]])
add_wine_test(shadow shadow_model.exe --steps 100000 --threads 3 verify,stress=40,workers=3)
add_wine_test(shadow-defaults shadow_model.exe --steps 300000 --threads 2)
add_wine_test(shadow-limit shadow_model.exe --steps 30000 --threads 3 verify,heap_limit=6MB)
foreach(part marking memory options slices survivors)
  add_wine_test(unit.${part} unit_${part}.exe)
endforeach()
add_wine_test(embed embed_client.exe --short objects weak disposal control threads model reports marking)
add_wine_test(embed.mistakes embed_client.exe mistakes)
add_wine_test(embed.processes embed_client.exe processes)
add_wine_test(embed.first embed_first.exe)
set_tests_properties(windows.embed.first PROPERTIES PASS_REGULAR_EXPRESSION "^9999999 is in generation 1\r?\n$")

include(${PROJECT_SOURCE_DIR}/scripts/dotnet.cmake)
if(NOT GARI_DOTNET_FOUND)
  return()
endif()
add_test(NAME windows.runtimes COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/install-runtimes.sh ${folder})
set_tests_properties(windows.runtimes PROPERTIES FIXTURES_REQUIRED windows
                     FIXTURES_SETUP windows-runtimes LABELS dotnet)

# add_behaviour(NAME RUNTIME ARGUMENT...)
function(add_behaviour name runtime)
  add_wine_test(${name} dotnet${runtime}/dotnet.exe ${PROJECT_BINARY_DIR}/behaviour/behaviour.dll
                --runtime ${runtime} ${ARGN})
  set_tests_properties(windows.${name} PROPERTIES FIXTURES_REQUIRED windows-runtimes LABELS dotnet)
endfunction()
set(gari --gari ${folder}/gari_clr.dll)
add_behaviour(net10.builtin 10 WindowsOnly.)
add_behaviour(net10.default 10 ${gari})
foreach(runtime 8 9 10)
  add_behaviour(net${runtime}.stress ${runtime} ${gari} --options verify,stress=16 WindowsOnly.
                Stores.FromGeneration2 StoresDuringAMark. Compaction.TheStacks Threads.AThreadThatNeverAllocates)
endforeach()
