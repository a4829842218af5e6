# What `make install` installs, and how CPack wraps it. Nothing installed names its prefix, so the
# whole tree can be moved.
set(CMAKE_INSTALL_LIBDIR lib CACHE PATH "Where libgari goes, under the prefix")
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

install(TARGETS gari_static gari_shared EXPORT gari
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/ TYPE INCLUDE)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE TYPE DOC RENAME copyright)

# The command looks for the libraries that .NET loads in ../lib: see src/cli/libraries.c.
get_filename_component(beside_command "${CMAKE_INSTALL_BINDIR}" DIRECTORY)
string(JOIN / beside_command ${beside_command} lib)
if(GARI_CLR)
  install(TARGETS gari_clr DESTINATION ${beside_command})
endif()
if(GARI_COMMAND)
  install(TARGETS gari)
  install(TARGETS gari_pauses DESTINATION ${beside_command})
  configure_file(gari.1.in gari.1 @ONLY)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/gari.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endif()

set(for_cmake ${CMAKE_INSTALL_LIBDIR}/cmake/gari)
install(EXPORT gari NAMESPACE gari:: FILE gari-targets.cmake DESTINATION ${for_cmake})
write_basic_package_version_file(gari-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES gari-config.cmake ${CMAKE_CURRENT_BINARY_DIR}/gari-config-version.cmake
        DESTINATION ${for_cmake})

file(RELATIVE_PATH headers_from_libraries ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
set(system_libraries -pthread)
if(WIN32)
  set(system_libraries -l${GARI_SYSTEM_LIBRARIES})
endif()
configure_file(gari.pc.in gari.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/gari.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

# Only package.sh sets this, since only its builds run on so old a glibc.
if(GARI_PLATFORM)
  set(CPACK_PACKAGE_FILE_NAME gari-${PROJECT_VERSION}-${GARI_PLATFORM})
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "libc6 (>= 2.27), libjansson4 (>= 2.14)")
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${CMAKE_CURRENT_SOURCE_DIR}/debian/triggers)
  set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
  set(CPACK_PACKAGE_CONTACT "The gari authors")
  set(CPACK_PACKAGE_DESCRIPTION "The gari command, the collector that .NET 8, 9 and 10 load,
and libgari with its headers.")
  include(CPack)
endif()
