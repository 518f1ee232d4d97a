spool_add_test(batch_tests SANITIZED
  SOURCES atomic_file_test.cpp batch_test.cpp inputs_test.cpp names_test.cpp options_test.cpp
          page_ranges_test.cpp pull_test.cpp resume_log_test.cpp shard_planner_test.cpp
  LIBRARIES spool::pdf spool_os spool_protocol spool_test_support)
if(NOT WIN32)  # Its keys are of a file time in nanoseconds, which Windows cannot keep.
  target_sources(batch_tests PRIVATE resume_key_test.cpp)
endif()
