file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
spool_add_test(page_text_test SANITIZED SOURCES ${sources} LIBRARIES spool_pages spool_test_support)
target_compile_definitions(page_text_test PRIVATE
  SPOOL_TEST_PDFIUM="${SPOOL_BUILD_WORKER_DIR}/libpdfium.so")
