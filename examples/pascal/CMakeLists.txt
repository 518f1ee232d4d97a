include(${PROJECT_SOURCE_DIR}/cmake/Pascal.cmake)

# A sanitized library needs a runtime that fpc does not link.
if(SPOOL_FPC AND SPOOL_PDF AND NOT SPOOL_SANITIZE)
  spool_add_pascal(example_pascal batch.pas)
  if(SPOOL_TESTS)
    add_test(NAME PascalExample.TheBatchLoopFinishes
             COMMAND ${CMAKE_CURRENT_BINARY_DIR}/example_pascal ${PROJECT_SOURCE_DIR}/examples/sample.pdf)
    set_tests_properties(PascalExample.TheBatchLoopFinishes PROPERTIES TIMEOUT 300)
  endif()
endif()
