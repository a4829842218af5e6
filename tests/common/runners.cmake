# Include this from a suite that has tests in Python, or needs packages from npm.
find_program(GARI_PYTHON python3)

# gari_add_unittest(NAME TESTS PYTHON_TEST... [TIMEOUT SECONDS] [ENVIRONMENT VARIABLE=VALUE...])
# The tests are in the suite's folder. They find the build folder in TEST_BUILD, and may import from
# tests/common and bench.
function(gari_add_unittest name)
  cmake_parse_arguments(PARSE_ARGV 1 given "" TIMEOUT "TESTS;ENVIRONMENT")
  if(NOT given_TIMEOUT)
    set(given_TIMEOUT 300)
  endif()
  add_test(NAME ${name} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    COMMAND ${CMAKE_COMMAND} -E env TEST_BUILD=${PROJECT_BINARY_DIR} ${given_ENVIRONMENT}
            PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/common:${PROJECT_SOURCE_DIR}/bench
            ${GARI_PYTHON} -B -m unittest --verbose ${given_TESTS})
  set_tests_properties(${name} PROPERTIES TIMEOUT ${given_TIMEOUT})
endfunction()

# gari_add_npm_install(NAME TEST...): a step that installs the suite's package.json in its build
# folder before those tests run.
function(gari_add_npm_install name)
  configure_file(package.json . COPYONLY)
  configure_file(package-lock.json . COPYONLY)
  add_test(NAME ${name} COMMAND npm ci --ignore-scripts --no-audit --no-fund)
  set_tests_properties(${name} PROPERTIES TIMEOUT 300 FIXTURES_SETUP ${name})
  set_tests_properties(${ARGN} PROPERTIES FIXTURES_REQUIRED ${name})
endfunction()
