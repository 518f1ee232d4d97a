add_executable(stand_in_worker stand_in_worker.cpp)
spool_target(stand_in_worker)
target_link_libraries(stand_in_worker PRIVATE spool_protocol)

spool_add_test(pdf_tests SANITIZED
  SOURCES changed_files_test.cpp documents_test.cpp exports_test.cpp limits_test.cpp
          memory_share_test.cpp partial_pictures_test.cpp parts_test.cpp print_and_stretch_test.cpp
          rendering_test.cpp replies_test.cpp scheduler_test.cpp
          supervision_test.cpp tasks_test.cpp
          print_test.cpp view_test.cpp
  LIBRARIES spool_pdf spool_protocol spool_test_support
  DEPENDS stand_in_worker)
target_compile_definitions(pdf_tests PRIVATE SPOOL_STAND_IN_WORKER="$<TARGET_FILE:stand_in_worker>")
if(SPOOL_SANITIZE)
  target_compile_definitions(pdf_tests PRIVATE SPOOL_SANITIZED)
endif()
if(WIN32)
  return()  # The tests below are of signals, fork and ulimit in the host.
endif()

add_executable(stand_in_host stand_in_host.cpp)
spool_target(stand_in_host)
target_link_libraries(stand_in_host PRIVATE spool_pdf)
add_dependencies(pdf_tests stand_in_host)
target_sources(pdf_tests PRIVATE hosts_test.cpp)
target_compile_definitions(pdf_tests PRIVATE SPOOL_STAND_IN_HOST="$<TARGET_FILE:stand_in_host>")
target_link_options(pdf_tests PRIVATE LINKER:--wrap=recvmsg) # See limits_test.cpp.
