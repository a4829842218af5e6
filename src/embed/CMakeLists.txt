# libgari. Link to gari::gari, which is static, or to gari::shared.
file(GLOB embed_sources CONFIGURE_DEPENDS *.c)
set(GARI_EMBED_SOURCES ${embed_sources} CACHE INTERNAL "")
function(gari_add_embed target)
  target_sources(${target} PRIVATE ${GARI_EMBED_SOURCES})
  gari_add_core(${target} ${PROJECT_SOURCE_DIR}/src/embed)
  target_include_directories(${target} PUBLIC ${PROJECT_SOURCE_DIR}/include)
endfunction()

# Valgrind's header, if there is one, lets the library say that it reads unwritten words on purpose.
find_path(GARI_VALGRIND_HEADERS valgrind/memcheck.h)
if(GARI_VALGRIND_HEADERS)
  set_source_files_properties(stacks.c PROPERTIES COMPILE_DEFINITIONS GARI_WITH_VALGRIND)
endif()

add_library(gari_objects OBJECT)
gari_add_embed(gari_objects)
# The archive below is made from machine code, whatever a parent project or CFLAGS ask for.
set_target_properties(gari_objects PROPERTIES INTERPROCEDURAL_OPTIMIZATION OFF)
target_compile_options(gari_objects PRIVATE -fno-lto)

add_library(gari_shared SHARED $<TARGET_OBJECTS:gari_objects>)
target_link_options(gari_shared PRIVATE LINKER:--no-undefined
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
if(WIN32)
  set(keep_public --wildcard --keep-global-symbol=gari_*)
  # ld would sort a joined unwind table without its relocations, and longjmp would then go astray.
  set(keep_apart --unique=.pdata*)
else()
  set(keep_public --localize-hidden)
  # It stays loaded, since a thread that has ever attached calls into it when it exits.
  target_link_options(gari_shared PRIVATE LINKER:-Bsymbolic-functions LINKER:-z,nodelete)
endif()
# Clients inline allocation and the barrier, so any minor release may change what they depend on.
set_target_properties(gari_shared PROPERTIES EXPORT_NAME shared VERSION ${PROJECT_VERSION}
                      SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
add_library(gari::shared ALIAS gari_shared)

# An archive ignores visibility, so its objects are joined into one, whose hidden names become local.
add_custom_command(
  OUTPUT libgari.o
  COMMAND ${CMAKE_LINKER} -r ${keep_apart} -o joined.o $<TARGET_OBJECTS:gari_objects>
  COMMAND ${CMAKE_OBJCOPY} ${keep_public} joined.o libgari.o
  DEPENDS gari_objects $<TARGET_OBJECTS:gari_objects>
  COMMAND_EXPAND_LISTS VERBATIM)
add_library(gari_static STATIC libgari.o)
set_target_properties(gari_static PROPERTIES EXPORT_NAME gari)
add_library(gari::gari ALIAS gari_static)

foreach(library gari_shared gari_static)
  set_target_properties(${library} PROPERTIES OUTPUT_NAME gari LINKER_LANGUAGE C
                        ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  target_include_directories(${library} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  target_link_libraries(${library} PUBLIC ${GARI_SYSTEM_LIBRARIES})
endforeach()
