spool_add_test(capi_test SANITIZED LIBRARIES spool::c spool_test_support
               SOURCES abi_test.cpp callbacks_test.cpp compose_test.cpp hosts_test.cpp pdf_test.cpp
                       pdf_requests_test.cpp tasks_test.cpp)
set_target_properties(capi_test PROPERTIES UNITY_BUILD ON)
if(NOT WIN32)
  target_compile_definitions(capi_test PRIVATE SPOOL_COMMAND="$<TARGET_FILE:spool_cli>")
  add_dependencies(capi_test spool_cli)
endif()
