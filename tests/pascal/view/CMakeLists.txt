file(GLOB lcl_backend /usr/lib/lazarus/[0-9]*/lcl/units/*-linux/gtk2)
find_program(SPOOL_LAZBUILD lazbuild)
find_program(SPOOL_XDOTOOL xdotool)
find_program(SPOOL_XVFB_RUN xvfb-run REQUIRED)
find_program(SPOOL_QPDF_PROGRAM qpdf REQUIRED)
if(NOT lcl_backend OR NOT SPOOL_LAZBUILD OR NOT SPOOL_XDOTOOL)
  message(STATUS "Without Lazarus and xdotool (scripts/setup ci), TSpoolPdfView is not tested")
  add_test(NAME PascalView COMMAND false)
  set_tests_properties(PascalView PROPERTIES DISABLED TRUE LABELS pascal)
  return()
endif()

list(GET lcl_backend -1 lcl_backend)
cmake_path(GET lcl_backend PARENT_PATH lcl)
cmake_path(GET lcl FILENAME system)
cmake_path(SET lazarus NORMALIZE ${lcl}/../../..)
set(bindings ${PROJECT_SOURCE_DIR}/bindings/pascal)
spool_add_pascal(PascalView view_test.pas -Mdelphi -Cr -gh -gl -Fu${bindings}/view
                 -Fu${CMAKE_CURRENT_SOURCE_DIR}/.. -Fu${lcl_backend} -Fu${lcl}
                 -Fu${lazarus}components/lazutils/lib/${system}
                 -Fu${lazarus}packager/units/${system})
# One ctest test, so that the whole suite shares a display.
add_test(NAME PascalView
         COMMAND ${SPOOL_XVFB_RUN} --auto-servernum "--server-args=-screen 0 1280x800x24 -dpi 96"
                 ${PascalView_command} ${SPOOL_XDOTOOL} ${SPOOL_QPDF_PROGRAM})
set(environment DBUS_SESSION_BUS_ADDRESS=disabled: NO_AT_BRIDGE=1 MALLOC_PERTURB_=165)
# The LCL leaks one block of its own, for the keyboard map.
set(passed "passed.*\n0 unfreed memory" "passed.*\n1 unfreed memory.*INITKEYBOARDTABLES")
set_tests_properties(PascalView PROPERTIES TIMEOUT 300 LABELS pascal RESOURCE_LOCK xvfb
                     ENVIRONMENT "${environment}" FAIL_REGULAR_EXPRESSION "expected: "
                     PASS_REGULAR_EXPRESSION "${passed}")

# The package and the example, as a user builds them. lazbuild writes beside its sources, so it gets
# a copy.
set(copy ${CMAKE_CURRENT_BINARY_DIR}/checkout)
file(GLOB_RECURSE sources ${bindings}/* ${PROJECT_SOURCE_DIR}/examples/lazarus/*)
add_custom_command(OUTPUT ${copy}/examples/lazarus/viewer DEPENDS ${sources} spool_c VERBATIM
  COMMAND ${CMAKE_COMMAND} -E copy_directory ${bindings} ${copy}/bindings/pascal
  COMMAND ${CMAKE_COMMAND} -E copy_directory ${PROJECT_SOURCE_DIR}/examples/lazarus
          ${copy}/examples/lazarus
  COMMAND ${CMAKE_COMMAND} -E make_directory ${copy}/build/release
  COMMAND ${CMAKE_COMMAND} -E create_symlink $<TARGET_FILE_DIR:spool_c> ${copy}/build/release/lib
  COMMAND ${SPOOL_LAZBUILD} -q -q --pcp=${copy}/settings --lazarusdir=${lazarus}
          ${copy}/examples/lazarus/viewer.lpi)
add_custom_target(example_lazarus ALL DEPENDS ${copy}/examples/lazarus/viewer)
