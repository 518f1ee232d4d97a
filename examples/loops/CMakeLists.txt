include(${PROJECT_SOURCE_DIR}/cmake/Loops.cmake)

foreach(loop IN LISTS SPOOL_LOOPS)
  add_executable(example_${loop} ${loop}.cpp)
  spool_target(example_${loop})
  target_compile_options(example_${loop} PRIVATE -O0)
  target_link_libraries(example_${loop} PRIVATE spool::core spool_loop_${loop})
  if(SPOOL_TESTS)
    add_test(NAME LoopExample.${loop} COMMAND example_${loop})
    set_tests_properties(LoopExample.${loop} PROPERTIES TIMEOUT 300
                         PASS_REGULAR_EXPRESSION "The answer is 42")
  endif()
endforeach()
