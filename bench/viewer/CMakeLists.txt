# The benchmarks may be built without the examples and the tests.
if(NOT TARGET viewer_window)
  add_subdirectory(${PROJECT_SOURCE_DIR}/examples/viewer viewer)
endif()
if(NOT TARGET spool_test_support)
  add_subdirectory(${PROJECT_SOURCE_DIR}/tests/support support)
endif()
find_package(Qt6 REQUIRED COMPONENTS Widgets)

add_executable(bench_viewer main.cpp)
spool_target(bench_viewer)
target_link_libraries(bench_viewer PRIVATE viewer_window spool_test_support)
