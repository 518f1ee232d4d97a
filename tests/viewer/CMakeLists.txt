find_package(Qt6 REQUIRED COMPONENTS Test Widgets)
find_program(SPOOL_XVFB_RUN xvfb-run REQUIRED)

# One ctest test, so that the whole suite shares a display.
add_executable(viewer_test viewer_test.cpp)
spool_target(viewer_test)
target_compile_options(viewer_test PRIVATE -O0)
target_compile_definitions(viewer_test PRIVATE SPOOL_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(viewer_test PRIVATE viewer_window spool_test_support Qt6::Test GTest::gtest_main)
add_test(NAME Viewer COMMAND ${SPOOL_XVFB_RUN} --auto-servernum "--server-args=-screen 0 1280x800x24"
         $<TARGET_FILE:viewer_test>)
# Apart from the user's desktop, and with freed memory overwritten, so that a late reply crashes.
set(environment QT_QPA_PLATFORM=xcb QT_SCALE_FACTOR=1 DBUS_SESSION_BUS_ADDRESS=disabled:
    MALLOC_PERTURB_=165)
set_tests_properties(Viewer PROPERTIES TIMEOUT 300 RESOURCE_LOCK xvfb ENVIRONMENT "${environment}")
