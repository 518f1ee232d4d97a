if(WIN32)
  add_test(NAME windows_command COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/windows_test.py
           ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:spool_cli>)
  set_tests_properties(windows_command PROPERTIES LABELS plain TIMEOUT 600)
  return()
endif()

find_package(nlohmann_json REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(SPOOL_READERS REQUIRED IMPORTED_TARGET libpng libjpeg libwebp libtiff-4)

# It is loaded before any sanitizer's runtime, so it is built without one.
add_library(odd_host MODULE odd_host.cpp)
target_compile_features(odd_host PRIVATE cxx_std_20)
set_target_properties(odd_host PROPERTIES CXX_EXTENSIONS OFF)
target_link_libraries(odd_host PRIVATE ${CMAKE_DL_LIBS})

spool_add_test(cli_tests ASAN
  SOURCES endings_test.cpp facts_test.cpp hosts_test.cpp images_test.cpp inputs_test.cpp long_jobs_test.cpp
          picture.cpp pipeline_test.cpp shell.cpp
          text_test.cpp trace_test.cpp usage_test.cpp
  LIBRARIES spool_os spool_test_support nlohmann_json::nlohmann_json PkgConfig::SPOOL_READERS
  DEPENDS spool_cli odd_host)
target_compile_definitions(cli_tests PRIVATE SPOOL_BIN_DIR="${SPOOL_BUILD_BIN_DIR}"
  SPOOL_ODD_HOST="$<TARGET_FILE:odd_host>")
