file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
# The core can be built without the renderer, and so without the rest of tests/support.
spool_add_test(core_tests SANITIZED SOURCES ${sources} ../support/files.cpp LIBRARIES spool::core)
# Even under a sanitizer: the code under test is in the library, which is optimised.
target_compile_options(core_tests PRIVATE -O0)
