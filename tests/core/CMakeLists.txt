# One suite for both systems. Each file in linux/ says why it is left out on Windows, whose own tests
# are in tests/windows.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/support\\.cpp$")
if(WIN32)
  list(FILTER sources EXCLUDE REGEX "/tests/core/linux/")
  set(system_support ../windows/support.cpp)
else()
  # The core can be built without the renderer, and so without the rest of tests/support.
  set(system_support linux/support.cpp ../support/files.cpp)
endif()

add_library(core_test_support STATIC support.cpp ${system_support})
spool_target(core_test_support)
target_include_directories(core_test_support PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(core_test_support PUBLIC spool::core GTest::gtest)

spool_add_test(core_tests SANITIZED SOURCES ${sources} LIBRARIES core_test_support)
# Even under a sanitizer: the code under test is in the library, which is optimised.
target_compile_options(core_tests PRIVATE -O0)
target_compile_options(core_test_support PRIVATE -O0)
