# What only Windows has. The suites of tests/core and tests/capi run there too.

add_library(core_user MODULE core_user.cpp)
target_link_libraries(core_user PRIVATE spool::core)
add_library(c_user MODULE c_user.c)
target_link_libraries(c_user PRIVATE spool::c)
foreach(target core_user c_user)
  spool_target(${target})
  target_compile_options(${target} PRIVATE -O0)
  set_target_properties(${target} PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${SPOOL_BUILD_BIN_DIR})
endforeach()

spool_add_test(windows_tests SOURCES dll_test.cpp handles_test.cpp io_test.cpp
               message_loop_test.cpp os_test.cpp sent_messages_test.cpp
               LIBRARIES core_test_support DEPENDS core_user c_user)

# This one also runs on a machine that has only the files of build/win64/bin.
if(TARGET spool_os_sandbox)
  add_executable(confined_child confined_child.cpp)
  spool_target(confined_child)
  target_link_libraries(confined_child PRIVATE spool_os_sandbox spool_os_worker)
  spool_add_test(windows_os_tests SOURCES files_test.cpp sandbox_test.cpp ../support/files.cpp
                 LIBRARIES spool_os DEPENDS confined_child)
  set_target_properties(confined_child windows_os_tests PROPERTIES
                        RUNTIME_OUTPUT_DIRECTORY ${SPOOL_BUILD_WORKER_DIR})
endif()

if(NOT TARGET capi_test AND NOT SPOOL_PDF)
  file(GLOB sources CONFIGURE_DEPENDS ../capi/*_test.cpp)
  list(FILTER sources EXCLUDE REGEX "/pdf_[a-z_]+\\.cpp$")
  spool_add_test(capi_test SOURCES ${sources} LIBRARIES spool::c)
endif()

# Every public header, but for the adapters that include another library's.
set(root ${PROJECT_SOURCE_DIR}/include)
file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${root} ${root}/spool/*)
list(FILTER headers EXCLUDE REGEX "adapters/(asio|glib|qt|uv)")
set(standard_includes "")
set(public_includes "")
foreach(header IN LISTS headers)
  file(STRINGS ${root}/${header} lines REGEX "^#include <[a-z_]+>$")
  list(APPEND standard_includes ${lines})
  string(APPEND public_includes "#include <${header}>\n")
endforeach()
list(REMOVE_DUPLICATES standard_includes)
list(JOIN standard_includes "\n" standard_includes)
configure_file(headers.cpp.in headers.cpp @ONLY)
add_library(headers_test OBJECT ${CMAKE_CURRENT_BINARY_DIR}/headers.cpp)
spool_target(headers_test)
target_include_directories(headers_test PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_compile_options(headers_test PRIVATE -O0 -pedantic-errors -mlong-double-64)
