# libgari_clr.so or gari_clr.dll, the collector that .NET loads.
file(GLOB dotnet_sources CONFIGURE_DEPENDS *.c)
if(WIN32)
  add_library(gari_clr MODULE ${dotnet_sources}) # It needs no import library.
else()
  add_library(gari_clr SHARED ${dotnet_sources})
endif()
gari_add_core(gari_clr ${CMAKE_CURRENT_SOURCE_DIR})
target_link_options(gari_clr PRIVATE LINKER:--no-undefined
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(gari_clr PROPERTIES INTERPROCEDURAL_OPTIMIZATION ${can_optimize_across_files})
