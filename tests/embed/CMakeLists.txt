# libgari as its clients use it: as it ships, under each checker, and rebuilt with assertions.
find_package(PkgConfig REQUIRED)
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

function(add_embed_test name)
  add_test(NAME embed.${name} COMMAND ${ARGN})
  set_tests_properties(embed.${name} PROPERTIES TIMEOUT 300
                       ENVIRONMENT "GARI_OPTIONS=;ASAN_OPTIONS=detect_stack_use_after_return=1")
endfunction()

# add_client(NAME LIBRARY [FLAG]...); with no library, it is compiled in with the same flags.
file(GLOB suites CONFIGURE_DEPENDS *_test.c)
function(add_client name library)
  add_executable(${name} child.c main.c model.c support.c ${suites})
  if(library)
    target_link_libraries(${name} PRIVATE ${library})
  else()
    gari_add_embed(${name})
  endif()
  target_link_libraries(${name} PRIVATE PkgConfig::CMOCKA)
  target_compile_options(${name} PRIVATE ${ARGN})
  target_link_options(${name} PRIVATE ${ARGN})
endfunction()
add_client(embed_client gari_static)
add_client(embed_client_asan gari_shared -fsanitize=address -DUNDER_ASAN)
add_client(embed_asan "" -UNDEBUG -fsanitize=address,undefined -fno-sanitize-recover=all)
add_client(embed_tsan "" -UNDEBUG -fsanitize=thread)

foreach(suite objects weak disposal control threads processes mistakes model reports marking)
  add_embed_test(${suite} embed_client ${suite})
endforeach()
add_embed_test(client-asan embed_client_asan --short objects weak disposal control threads processes)
add_embed_test(asan embed_asan --short objects weak disposal control threads model reports)
add_embed_test(tsan embed_tsan --short disposal threads model reports)
add_embed_test(valgrind valgrind -q --error-exitcode=1 --leak-check=full --fair-sched=yes
               $<TARGET_FILE:embed_client> --short objects weak disposal threads reports)

add_executable(embed_first first_program.c)
target_link_libraries(embed_first PRIVATE gari_shared)
add_embed_test(first embed_first)
set_tests_properties(embed.first PROPERTIES PASS_REGULAR_EXPRESSION "^9999999 is in generation 1\n$")
add_embed_test(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.sh ${PROJECT_SOURCE_DIR}/include
               $<TARGET_FILE:gari_static> $<TARGET_FILE:gari_shared>)

include(CheckLanguage)
if(NOT CMAKE_CXX_COMPILER) # It may have been installed since the last look.
  unset(CMAKE_CXX_COMPILER CACHE)
endif()
check_language(CXX)
if(CMAKE_CXX_COMPILER)
  enable_language(CXX)
  get_directory_property(warnings COMPILE_OPTIONS)
  add_executable(embed_cpp cpp_test.cpp)
  list(FILTER warnings EXCLUDE REGEX "-prototypes")
  set_target_properties(embed_cpp PROPERTIES CXX_STANDARD 17 COMPILE_OPTIONS "${warnings}")
  target_link_libraries(embed_cpp PRIVATE gari_static)
endif()
add_embed_test(cpp embed_cpp)
