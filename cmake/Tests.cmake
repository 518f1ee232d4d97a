# How test programs are declared.

# An installed GoogleTest serves only the system's own processor and C++ library.
include(CheckCXXSymbolExists)
check_cxx_symbol_exists(_LIBCPP_VERSION version SPOOL_LIBCXX)
if(CMAKE_CROSSCOMPILING OR SPOOL_LIBCXX)
  set(SPOOL_GOOGLETEST /usr/src/googletest CACHE PATH "The source of GoogleTest")
  set(INSTALL_GTEST OFF)
  add_subdirectory(${SPOOL_GOOGLETEST} googletest EXCLUDE_FROM_ALL)
  foreach(target gtest gtest_main gmock)
    target_compile_options(${target} PRIVATE -O0)
  endforeach()
else()
  find_package(GTest REQUIRED)
endif()
include(GoogleTest)

set(SPOOL_CORPUS "${PROJECT_SOURCE_DIR}/build/corpus" CACHE PATH
    "Real PDFs, as scripts/fetch-corpus lays them out; the tests that need them skip without it")

# Everything that the sanitizer presets build.
add_custom_target(sanitized_tests)

# spool_add_test(NAME [SANITIZED|ASAN] SOURCES file... [LIBRARIES target...] [DEPENDS target...])
# A GoogleTest program. SANITIZED ones also run under the sanitizer presets, with the
# worker of the release build. ASAN ones run under the asan preset only, with its own worker.
function(spool_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "SANITIZED;ASAN" "" "SOURCES;LIBRARIES;DEPENDS")
  add_executable(${name} ${arg_SOURCES})
  spool_target(${name})
  set_target_properties(${name} PROPERTIES UNITY_BUILD ON)  # Most of a file's time is GoogleTest's.
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES} GTest::gmock GTest::gtest_main)
  target_compile_definitions(${name} PRIVATE
    SPOOL_SOURCE_DIR="${PROJECT_SOURCE_DIR}" SPOOL_CORPUS_DIR="${SPOOL_CORPUS}")
  if(NOT SPOOL_SANITIZE OR arg_ASAN)
    # Optimising assertions would double the suite's build time and gain nothing.
    target_compile_options(${name} PRIVATE -O0)
  endif()
  if(arg_DEPENDS)
    add_dependencies(${name} ${arg_DEPENDS})
  endif()
  set(label plain)
  set(environment "")
  if(arg_ASAN AND SPOOL_SANITIZE MATCHES address)
    set(arg_SANITIZED ON)
    set(environment ENVIRONMENT SPOOL_WORKER=${SPOOL_BUILD_WORKER_DIR}/spool-worker)
  endif()
  if(arg_SANITIZED)
    set(label sanitized)
    add_dependencies(sanitized_tests ${name})
  endif()
  # The time-out only turns a hang into a failure.
  gtest_discover_tests(${name} DISCOVERY_TIMEOUT 60
                       PROPERTIES LABELS ${label} TIMEOUT 300 ${environment})
endfunction()
