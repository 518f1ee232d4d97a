add_executable(example_win32_pages pages.cpp)
spool_target(example_win32_pages)
spool_add_manifest(example_win32_pages)
target_link_libraries(example_win32_pages PRIVATE spool::pdf gdi32)
target_link_options(example_win32_pages PRIVATE -municode)
if(SPOOL_TESTS)
  add_test(NAME example_win32_pages
           COMMAND example_win32_pages ${PROJECT_SOURCE_DIR}/examples/sample.pdf --exit-when-done)
  set_tests_properties(example_win32_pages PROPERTIES
                       PASS_REGULAR_EXPRESSION "got 4 pages" LABELS plain TIMEOUT 300)
endif()
