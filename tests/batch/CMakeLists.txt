spool_add_test(batch_tests SANITIZED
  SOURCES atomic_file_test.cpp batch_test.cpp inputs_test.cpp names_test.cpp page_ranges_test.cpp
          resume_log_test.cpp shard_dealer_test.cpp
  LIBRARIES spool::pdf spool_os spool_test_support)
