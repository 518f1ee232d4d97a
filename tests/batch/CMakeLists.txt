spool_add_test(batch_tests SANITIZED
  SOURCES atomic_file_test.cpp batch_test.cpp inputs_test.cpp names_test.cpp page_ranges_test.cpp
          resume_key_test.cpp resume_log_test.cpp shard_planner_test.cpp
  LIBRARIES spool::pdf spool_os spool_protocol spool_test_support)
