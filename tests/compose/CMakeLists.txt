file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
spool_add_test(compose_tests SANITIZED SOURCES ${sources} LIBRARIES core_test_support)
# With no optimisation the compiler makes no tail calls, which coroutines must not need.
target_compile_options(compose_tests PRIVATE -O0)

function(expect_compile_error case message)
  add_test(NAME Misuse.${case}
           COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 -fsyntax-only -D${case}
                   -I${PROJECT_SOURCE_DIR}/include -x c++ ${CMAKE_CURRENT_SOURCE_DIR}/misuse.cpp.in)
  set_tests_properties(Misuse.${case} PROPERTIES LABELS plain
                       PASS_REGULAR_EXPRESSION "error: static.assert[^\n]*spool: ${message}")
endfunction()
if(NOT CMAKE_CROSSCOMPILING)
  expect_compile_error(wrong_argument "the function of then")
  expect_compile_error(foreign_awaiter "a Coroutine can await")
  expect_compile_error(spawn_a_copy "a Coroutine runs once")
endif()
