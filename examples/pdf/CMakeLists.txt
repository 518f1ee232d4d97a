# Each example, and what it must print for the sample.
function(spool_add_pdf_example name expected)
  add_executable(example_pdf_${name} ${name}.cpp)
  spool_target(example_pdf_${name})
  target_link_libraries(example_pdf_${name} PRIVATE spool::pdf)
  if(SPOOL_TESTS)
    add_test(NAME example_pdf_${name}
             COMMAND example_pdf_${name} ${PROJECT_SOURCE_DIR}/examples/sample.pdf)
    set_tests_properties(example_pdf_${name} PROPERTIES
                         PASS_REGULAR_EXPRESSION "${expected}" LABELS plain TIMEOUT 300)
  endif()
endfunction()

spool_add_pdf_example(first_page "pages, and the first is [1-9][0-9]+ x [1-9][0-9]+ pixels")
spool_add_pdf_example(export_pages "wrote page-1.png.*, 0 failed")
spool_add_pdf_example(pipeline "painted 1275 pixels")
spool_add_pdf_example(tiles "drew 4 tiles")
spool_add_pdf_example(replies "page 3 is 1275 pixels wide")
if(SPOOL_TESTS)
  set_tests_properties(example_pdf_replies PROPERTIES WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endif()
