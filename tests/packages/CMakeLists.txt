# Every way of installing gari, each tried outside the checkout on a real program.
if(NOT GARI_INSTALL OR NOT GARI_COMMAND)
  return()
endif()
find_program(GARI_PYTHON python3)
include(${PROJECT_SOURCE_DIR}/scripts/dotnet.cmake)

# add_package_test(NAME PYTHON_TESTS [PROPERTY VALUE]...)
function(add_package_test name tests)
  add_test(NAME packages.${name} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    COMMAND ${CMAKE_COMMAND} -E env TEST_BUILD=${PROJECT_BINARY_DIR} TEST_VERSION=${PROJECT_VERSION}
            ${GARI_PYTHON} -B -m unittest --verbose ${tests})
  set_tests_properties(packages.${name} PROPERTIES TIMEOUT 1800 ${ARGN})
endfunction()

# test_musl.py compiles these itself. The target puts them before the lint.
add_library(musl_helpers OBJECT musl/glibc_names.c musl/launcher.c)

add_package_test(fetch-content test_fetch_content)
if(NOT GARI_DOTNET_FOUND)
  return()
endif()
add_package_test(install test_trees.Installed LABELS dotnet)

if(NOT CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  return() # Packages are made only there.
endif()
find_program(GARI_MICROMAMBA micromamba)
if(NOT GARI_MICROMAMBA AND NOT "$ENV{CI}" STREQUAL "true")
  return() # `make test` says so.
endif()
# A test rather than a target, so that only those who run these tests wait for it.
add_test(NAME packages.make COMMAND ${PROJECT_SOURCE_DIR}/packaging/package.sh ${PROJECT_BINARY_DIR} 2)
set_tests_properties(packages.make PROPERTIES FIXTURES_SETUP packages LABELS dotnet)
set(packaged FIXTURES_REQUIRED packages LABELS dotnet)
add_package_test(tarball test_trees.Tarball ${packaged})
add_package_test(debian test_trees.Debian ${packaged})
add_package_test(musl test_musl ${packaged})
add_package_test(arm64 test_arm64 ${packaged})
add_package_test(windows test_windows ${packaged})
add_package_test(nuget test_nuget ${packaged})
# For the emulator.
set_property(TEST packages.arm64 packages.nuget APPEND PROPERTY FIXTURES_REQUIRED arm64)
