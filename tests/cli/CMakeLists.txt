find_package(nlohmann_json REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(SPOOL_READERS REQUIRED IMPORTED_TARGET libpng libjpeg libwebp libtiff-4)

spool_add_test(cli_tests
  SOURCES endings_test.cpp images_test.cpp inputs_test.cpp long_jobs_test.cpp picture.cpp shell.cpp
          text_test.cpp usage_test.cpp
  LIBRARIES spool_os spool_test_support nlohmann_json::nlohmann_json PkgConfig::SPOOL_READERS
  DEPENDS spool_cli)
target_compile_definitions(cli_tests PRIVATE SPOOL_BIN_DIR="${SPOOL_BUILD_BIN_DIR}")
