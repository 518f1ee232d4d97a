spool_add_test(small_pool_test SANITIZED
               SOURCES small_pool_test.cpp ${PROJECT_SOURCE_DIR}/src/os/linux/worker_small_pool.cpp)
if(SPOOL_SANITIZE MATCHES thread)
  return()  # The worker has one thread.
endif()

find_package(PkgConfig REQUIRED)
pkg_check_modules(SPOOL_TEST_LIBSECCOMP REQUIRED IMPORTED_TARGET libseccomp)
pkg_check_modules(SPOOL_TEST_LIBPNG REQUIRED IMPORTED_TARGET libpng)

add_executable(sandbox_stand_in sandbox_stand_in.cpp)
spool_target(sandbox_stand_in)
target_link_libraries(sandbox_stand_in PRIVATE spool_os_sandbox PkgConfig::SPOOL_TEST_LIBSECCOMP)

spool_add_test(arm_calls_test SOURCES arm_calls_test.cpp
               LIBRARIES spool_os_sandbox PkgConfig::SPOOL_TEST_LIBSECCOMP)
target_link_options(arm_calls_test PRIVATE LINKER:--wrap=seccomp_init,--wrap=seccomp_load)

spool_add_test(worker_test ASAN
  SOURCES appearances_test.cpp
          corpus_test.cpp damage_test.cpp document_test.cpp drawing_test.cpp fetch_test.cpp
          fonts_test.cpp hosts_test.cpp
          limits_test.cpp objects_test.cpp plain_render.cpp sandbox_test.cpp text_test.cpp worker_client.cpp
  LIBRARIES spool_protocol spool_test_support PkgConfig::SPOOL_TEST_LIBPNG
            ${SPOOL_BUILD_WORKER_DIR}/libpdfium.so
  DEPENDS spool_worker sandbox_stand_in spool_cli)
set_target_properties(worker_test PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
string(COMPARE EQUAL "${SPOOL_SANITIZE}" "" limits_memory)
target_compile_definitions(worker_test PRIVATE
  SPOOL_TEST_LIMITS_MEMORY=${limits_memory}
  SPOOL_TEST_WORKER="$<TARGET_FILE:spool_worker>"
  SPOOL_TEST_STAND_IN="$<TARGET_FILE:sandbox_stand_in>"
  SPOOL_TEST_COMMAND="${SPOOL_BUILD_BIN_DIR}/spool"
  SPOOL_TEST_CMAKE="${CMAKE_COMMAND}")
# It goes over every pixel of the corpus.
set_source_files_properties(plain_render.cpp PROPERTIES COMPILE_OPTIONS -O2)

add_subdirectory(text)
add_subdirectory(images)
