# gari_wrap_calls(TARGET SOURCE): links with --wrap for each function that SOURCE defines with WRAP.
function(gari_wrap_calls target source)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
  file(READ ${source} text)
  string(REGEX MATCHALL "\nWRAP\\([^,]+, [a-z_]+" options "${text}")
  list(TRANSFORM options REPLACE ".*, " "LINKER:--wrap=")
  target_link_options(${target} PUBLIC ${options})
endfunction()
