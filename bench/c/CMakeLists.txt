# One program for each allocator, all from the same sources and with the same flags.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/peers)
set(CMAKE_INTERPROCEDURAL_OPTIMIZATION ${can_optimize_across_files})
add_custom_target(c_benchmarks)

set(scheme ${PROJECT_SOURCE_DIR}/examples/scheme)
file(GLOB interpreter CONFIGURE_DEPENDS interpreter.c ${scheme}/*.c)
list(REMOVE_ITEM interpreter ${scheme}/main.c ${scheme}/files.c ${scheme}/collector.c)
set_source_files_properties(${interpreter} PROPERTIES COMPILE_DEFINITIONS PEER_KEEPS_TYPES)
set_source_files_properties(features.c PROPERTIES COMPILE_DEFINITIONS PEER_FINALIZES)
set_source_files_properties(interpreter.c PROPERTIES COMPILE_DEFINITIONS
                            "PEER_KEEPS_TYPES;SUITE=\"${scheme}/programs/suite.scm\"")

# add_allocator(NAME LIBRARY [DEFINITION]...)
function(add_allocator name library)
  set(target bench_${name})
  add_executable(${target} main.c cache.c gcbench.c map.c strings.c trees.c)
  if(NOT "WITHOUT_COLLECTOR" IN_LIST ARGN)
    target_sources(${target} PRIVATE ${interpreter} features.c)
    target_include_directories(${target} PRIVATE ${scheme})
  endif()
  if(NOT name STREQUAL "gari")
    target_include_directories(${target} PRIVATE peers)
  endif()
  target_compile_definitions(${target} PRIVATE ${ARGN})
  target_link_libraries(${target} PRIVATE ${library} Threads::Threads m)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name})
  add_dependencies(c_benchmarks ${target})
endfunction()

add_allocator(gari gari_static)

# Static where there is a choice, as gari is.
find_library(GARI_BOEHM NAMES libgc.a gc)
find_library(GARI_MIMALLOC NAMES libmimalloc.a mimalloc)
if(NOT GARI_BOEHM OR NOT GARI_MIMALLOC)
  message(WARNING "libgc or mimalloc is not installed, so the test examples.peers will fail. "
                  "`make test` installs them.")
  return()
endif()
add_allocator(boehm "${GARI_BOEHM};${CMAKE_DL_LIBS}" PEER="boehm.h" TUNED=0)
add_allocator(boehm_tuned "${GARI_BOEHM};${CMAKE_DL_LIBS}" PEER="boehm.h" TUNED=1)
add_allocator(mimalloc ${GARI_MIMALLOC} PEER="mimalloc_heap.h" WITHOUT_COLLECTOR)
# Lint sees the same code in the tuned build.
set_target_properties(bench_boehm PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
