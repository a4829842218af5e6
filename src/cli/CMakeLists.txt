find_package(PkgConfig REQUIRED)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)

# Everything but main, so that the tests can link it.
file(GLOB report_sources CONFIGURE_DEPENDS report/*.c)
add_library(gari_command STATIC
  child.c compare.c compare_json.c compare_text.c environment.c figures.c group_probe.c libraries.c
  log_file.c message.c options.c output.c run.c scratch.c spelling.c statistics.c trial.c witness.c
  ${report_sources})
target_link_libraries(gari_command PUBLIC PkgConfig::JANSSON Threads::Threads m ${CMAKE_DL_LIBS})

# The page's style sheet, as the bytes of an array.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS report/page.css)
file(READ report/page.css page_css HEX)
string(REGEX REPLACE "(..)" "0x\\1," page_css "${page_css}")
file(GENERATE OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/page_css.inc CONTENT "${page_css}\n")
target_include_directories(gari_command PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

add_library(gari_pauses MODULE profiler.c profiler_shell.c)
target_link_libraries(gari_pauses PRIVATE ${CMAKE_DL_LIBS})

add_executable(gari main.c)
target_link_libraries(gari PRIVATE gari_command)
add_dependencies(gari gari_pauses)
