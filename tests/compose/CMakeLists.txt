file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
spool_add_test(compose_tests SANITIZED SOURCES ${sources} LIBRARIES core_test_support)
# With no optimisation the compiler makes no tail calls, which coroutines must not need.
target_compile_options(compose_tests PRIVATE -O0)
