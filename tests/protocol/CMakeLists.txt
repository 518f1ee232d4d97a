spool_add_test(protocol_test SANITIZED SOURCES codec_test.cpp geometry_test.cpp transport_test.cpp
               LIBRARIES spool_protocol spool_test_support)
set_target_properties(protocol_test PROPERTIES UNITY_BUILD ON)
