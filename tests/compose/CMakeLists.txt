file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
spool_add_test(compose_tests SANITIZED SOURCES ${sources} LIBRARIES core_test_support)
# With no optimisation the compiler makes no tail calls, which coroutines must not need.
target_compile_options(compose_tests PRIVATE -O0)

separate_arguments(misuse_flags NATIVE_COMMAND "${CMAKE_CXX_FLAGS} -std=c++20")
if(CMAKE_CXX_COMPILER_ID MATCHES Clang)
  list(APPEND misuse_flags -ferror-limit=0)  # Or it would stop before the last cases.
endif()

function(expect_compile_error case message)
  add_test(NAME Misuse.${case}
           COMMAND ${CMAKE_CXX_COMPILER} ${misuse_flags} -fsyntax-only -D${case}
                   -I${PROJECT_SOURCE_DIR}/include -x c++ ${CMAKE_CURRENT_SOURCE_DIR}/misuse.cpp.in)
  set_tests_properties(Misuse.${case} PROPERTIES LABELS plain
                       PASS_REGULAR_EXPRESSION "error: static.assert[^\n]*spool: ${message}")
endfunction()
function(expect_compile_errors file message)
  add_test(NAME Misuse.${file}
           COMMAND ${CMAKE_COMMAND} -DCOMPILER=${CMAKE_CXX_COMPILER} "-DFLAGS=${misuse_flags}"
                   -DINCLUDE=${PROJECT_SOURCE_DIR}/include -DMESSAGE=${message}
                   -DSOURCE=${CMAKE_CURRENT_SOURCE_DIR}/${file}.cpp.in
                   -P ${CMAKE_CURRENT_SOURCE_DIR}/expect_errors.cmake)
  set_tests_properties(Misuse.${file} PROPERTIES LABELS plain)
endfunction()
if(NOT CMAKE_CROSSCOMPILING)
  expect_compile_error(wrong_argument "the function of then")
  expect_compile_error(no_awaiter "a Coroutine can await")
  expect_compile_error(spawn_a_copy "a Coroutine runs once")
  expect_compile_errors(never_run "this would make a Coroutine")
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    expect_compile_errors(temporaries "GCC 12 would destroy twice")
  endif()
endif()
