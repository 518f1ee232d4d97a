spool_add_test(capi_test SANITIZED LIBRARIES spool::c spool_test_support
               SOURCES abi_test.cpp callbacks_test.cpp hosts_test.cpp pdf_test.cpp tasks_test.cpp)
set_target_properties(capi_test PROPERTIES UNITY_BUILD ON)

# A sanitized library needs a runtime that fpc does not link.
if(NOT SPOOL_SANITIZE)
  include(${PROJECT_SOURCE_DIR}/cmake/Pascal.cmake)
  if(NOT SPOOL_FPC)
    message(FATAL_ERROR "The tests need Free Pascal (fpc): run scripts/setup test")
  endif()
  # With range checks, and the heap tracer, which fails a test that leaks.
  spool_add_pascal(pascal_test pascal_test.pas -Cr -gh)
  file(STRINGS pascal_test.pas tests REGEX "\\(Name: '")
  string(REGEX MATCHALL "@[A-Za-z]+" tests "${tests}")
  list(TRANSFORM tests REPLACE "@" "")
  foreach(test IN LISTS tests)
    add_test(NAME Pascal.${test} COMMAND ${CMAKE_CURRENT_BINARY_DIR}/pascal_test ${test}
             ${PROJECT_SOURCE_DIR}/examples/sample.pdf)
    # The C library overwrites what is freed, so that a use of it shows.
    set_tests_properties(Pascal.${test} PROPERTIES TIMEOUT 300
                         ENVIRONMENT GLIBC_TUNABLES=glibc.malloc.tcache_count=0:glibc.malloc.perturb=165
                         FAIL_REGULAR_EXPRESSION "[1-9][0-9]* unfreed memory")
  endforeach()
endif()
