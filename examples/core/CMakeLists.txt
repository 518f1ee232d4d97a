# Each program prints what its .out file holds, and a test checks that.
foreach(name replies back_pressure cancellation waits deadlocks composing)
  add_executable(example_${name} ${name}.cpp)
  spool_target(example_${name})
  target_link_libraries(example_${name} PRIVATE spool::core)
  if(SPOOL_TESTS)
    add_test(NAME Examples.${name}
      COMMAND bash -o pipefail -c [["$@" | diff -u --strip-trailing-cr "$0" -]]
              ${CMAKE_CURRENT_SOURCE_DIR}/${name}.out ${CMAKE_CROSSCOMPILING_EMULATOR}
              $<TARGET_FILE:example_${name}>)
    set_tests_properties(Examples.${name} PROPERTIES TIMEOUT 300)
  endif()
endforeach()
