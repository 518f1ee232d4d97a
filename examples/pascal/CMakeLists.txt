include(${PROJECT_SOURCE_DIR}/cmake/Pascal.cmake)

# A sanitized library needs a runtime that fpc does not link.
if(SPOOL_FPC AND SPOOL_PDF AND NOT SPOOL_SANITIZE)
  spool_add_pascal(example_pascal batch.pas)
  if(SPOOL_TESTS)
    add_test(NAME PascalExample.TheBatchLoopFinishes
             COMMAND ${example_pascal_command} ${PROJECT_SOURCE_DIR}/examples/sample.pdf)
    # By its output, since Wine may exit with 0 without starting the program.
    set_tests_properties(PascalExample.TheBatchLoopFinishes PROPERTIES TIMEOUT 300 LABELS pascal
                         PASS_REGULAR_EXPRESSION "(^|\n)saved 4 of 4 pages\r?\n$")
  endif()
endif()
