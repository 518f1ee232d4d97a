# A sanitized library needs a runtime that fpc does not link.
if(SPOOL_SANITIZE)
  return()
endif()

include(${PROJECT_SOURCE_DIR}/cmake/Pascal.cmake)
if(NOT SPOOL_FPC)
  message(FATAL_ERROR "The tests need Free Pascal (fpc): run scripts/setup test, or windows")
endif()

# Adds each test in the table of SOURCE as SUITE.Name.
function(add_pascal_tests suite source)
  # With range checks, and the heap tracer, which fails a test that leaks.
  spool_add_pascal(${suite} ${source} -Cr -gh ${ARGN})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
  file(READ ${source} text)
  string(REGEX MATCHALL "\\(Name: '[A-Za-z0-9]+" tests "${text}")
  list(TRANSFORM tests REPLACE ".*'" "")
  foreach(test IN LISTS tests)
    add_test(NAME ${suite}.${test}
             COMMAND ${${suite}_command} ${test} ${PROJECT_SOURCE_DIR}/examples/sample.pdf)
    # The C library overwrites what is freed, so that a use of it shows. The tracer's summary comes
    # last, so it shows that the program has both run and ended.
    set_tests_properties(${suite}.${test} PROPERTIES TIMEOUT 300 LABELS pascal
                         ENVIRONMENT GLIBC_TUNABLES=glibc.malloc.tcache_count=0:glibc.malloc.perturb=165
                         FAIL_REGULAR_EXPRESSION "expected: "
                         PASS_REGULAR_EXPRESSION "passed.*\n0 unfreed memory")
  endforeach()
endfunction()

add_pascal_tests(PascalObjfpc objfpc_test.pas -Mobjfpc)
add_pascal_tests(PascalDelphi delphi_test.pas -Mdelphi)
add_pascal_tests(PascalDelphiUnicode delphi_test.pas -Mdelphiunicode)
add_pascal_tests(PascalMainThread main_thread_test.pas -Mdelphi)
add_pascal_tests(PascalLifetimes lifetimes_test.pas -Mdelphi)
add_pascal_tests(PascalResults results_test.pas -Mdelphi)
add_pascal_tests(PascalResultsUnicode results_test.pas -Mdelphiunicode)
# On a stand-in for Delphi's unit Classes.
set(batched -Mdelphiunicode -dSPOOL_BATCHED_QUEUE -Fu${CMAKE_CURRENT_SOURCE_DIR}/batched)
add_pascal_tests(PascalDelphiBatched delphi_test.pas ${batched})
add_pascal_tests(PascalMainThreadBatched main_thread_test.pas ${batched})
add_pascal_tests(PascalLifetimesBatched lifetimes_test.pas ${batched})
if(WIN32)
  add_pascal_tests(PascalWindows windows_test.pas -Mdelphi)
endif()
if(SPOOL_PDF)
  add_pascal_tests(PascalPdf pdf_test.pas -Mdelphi)
  add_pascal_tests(PascalPdfObjfpc pdf_test.pas -Mobjfpc -dOBJFPC)
  add_pascal_tests(PascalPdfUnicode pdf_test.pas -Mdelphiunicode)
  add_pascal_tests(PascalParts parts_test.pas -Mdelphi)
  add_pascal_tests(PascalPartsUnicode parts_test.pas -Mdelphiunicode)
endif()
if(SPOOL_PDF AND NOT WIN32)
  add_subdirectory(view)
endif()
