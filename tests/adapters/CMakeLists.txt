include(${PROJECT_SOURCE_DIR}/cmake/Loops.cmake)

list(TRANSFORM SPOOL_LOOPS PREPEND spool_loop_ OUTPUT_VARIABLE loops)
spool_add_test(adapters_test SANITIZED SOURCES adapters_test.cpp LIBRARIES spool::core ${loops})
# Debian 12's Asio does not see that Clang has standard coroutines.
target_compile_definitions(adapters_test PRIVATE $<$<CXX_COMPILER_ID:Clang>:ASIO_HAS_CO_AWAIT>)
