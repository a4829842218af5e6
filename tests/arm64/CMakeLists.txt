# Other suites, cross-built for Linux arm64 and run under qemu-user with each size of page. On an
# arm64 machine they run by themselves.

# These two are for the cross build. Here they are only put before the lint.
add_library(pages SHARED pages.c)
target_link_libraries(pages PRIVATE ${CMAKE_DL_LIBS})
find_package(PkgConfig REQUIRED)
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
add_executable(platform_test platform_test.c ../embed/support.c)
target_include_directories(platform_test PRIVATE ../embed)
target_link_libraries(platform_test PRIVATE gari_static PkgConfig::CMOCKA)

set(unit_parts corruption limits marking memory options slices survivors)
if(CMAKE_CROSSCOMPILING)
  list(TRANSFORM unit_parts PREPEND unit_)
  add_custom_target(emulated)
  add_dependencies(emulated pages platform_test gari_clr shadow_model embed_client ${unit_parts})
  return()
endif()
find_program(GARI_MICROMAMBA micromamba)
if(NOT CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64" OR (NOT GARI_MICROMAMBA AND NOT "$ENV{CI}" STREQUAL "true"))
  return() # `make test` says when micromamba is missing.
endif()

set(folder ${PROJECT_BINARY_DIR}/arm64)
set(built ${folder}/built)
set(build ${CMAKE_CURRENT_SOURCE_DIR}/build.sh ${folder})

# Tests rather than targets, so that only those who run this suite wait for them.
add_test(NAME arm64.build COMMAND ${build} c -DGARI_WERROR=${GARI_WERROR})
set_tests_properties(arm64.build PROPERTIES FIXTURES_SETUP arm64)

# add_emulated(NAME PAGE_KB [QEMU_OPTION]... PROGRAM [ARGUMENT]...)
# Each size of page has an address space that kernels pair it with, and a processor: the Cortex-A72
# lacks the atomic instructions of ARMv8.1, without which .NET 10 uses another barrier.
set(machine_4 QEMU_CPU=neoverse-n1 QEMU_RESERVED_VA=512G)
set(machine_16 QEMU_CPU=neoverse-n1)
set(machine_64 QEMU_CPU=cortex-a72 QEMU_RESERVED_VA=4096G)
function(add_emulated name page_kb)
  set(name arm64.${page_kb}k.${name})
  add_test(NAME ${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/emulate.sh ${folder} ${ARGN})
  set_tests_properties(${name} PROPERTIES FIXTURES_REQUIRED arm64 TIMEOUT 900
                       ENVIRONMENT "GARI_OPTIONS=;TEST_PAGE_KB=${page_kb};${machine_${page_kb}}")
endfunction()

set(paged -E LD_PRELOAD=${built}/libpages.so)
set(client ${paged} ${built}/tests/embed/embed_client --short)
foreach(page_kb 4 16 64)
  add_emulated(shadow ${page_kb} ${paged} ${built}/shadow_model --seed ${page_kb} --steps 30000
               --threads 3 verify,stress=40,workers=3)
  add_emulated(shadow-limit ${page_kb} ${paged} ${built}/shadow_model --seed ${page_kb} --steps 30000
               --threads 3 verify,heap_limit=6MB)
  add_emulated(unit.memory ${page_kb} ${paged} ${built}/tests/unit/unit_memory)
  add_emulated(embed ${page_kb} ${client} objects weak disposal control marking)
  add_emulated(platform ${page_kb} -R 512G ${paged} ${built}/platform_test)
endforeach()
# The size of a page matters less to these. qemu cannot run `processes`, which forks among threads.
list(REMOVE_ITEM unit_parts memory)
foreach(part ${unit_parts})
  add_emulated(unit.${part} 64 ${paged} ${built}/tests/unit/unit_${part})
endforeach()
add_emulated(embed-rest 16 ${client} threads mistakes model reports)

include(${PROJECT_SOURCE_DIR}/scripts/dotnet.cmake)
if(NOT GARI_DOTNET_FOUND)
  return()
endif()
add_test(NAME arm64.runtimes COMMAND ${build} dotnet)
set_tests_properties(arm64.runtimes PROPERTIES FIXTURES_REQUIRED arm64 FIXTURES_SETUP arm64-runtimes
                     LABELS dotnet)

# Each test costs seconds to start, so these are those of the barrier, of stopping threads and of roots.
function(add_behaviour runtime page_kb)
  add_emulated(net${runtime} ${page_kb} ${folder}/dotnet${runtime}/dotnet
               ${PROJECT_BINARY_DIR}/behaviour/behaviour.dll --runtime ${runtime}
               --gari ${built}/libgari_clr.so --options verify,stress=16
               Stores.FromGeneration2 StoresDuringAMark.ByAssignment Compaction.TheStacks
               Threads.AThreadThatNeverAllocates ${ARGN})
  set_tests_properties(arm64.${page_kb}k.net${runtime} PROPERTIES FIXTURES_REQUIRED arm64-runtimes
                       LABELS dotnet)
endfunction()
add_behaviour(10 4 StoresDuringAMark.ByArrayCopy Stores.RandomStores)
add_behaviour(10 64 LargeObjects.AreZeroed)
add_behaviour(9 16)
add_behaviour(8 64)
