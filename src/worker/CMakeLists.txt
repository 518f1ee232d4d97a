include(${PROJECT_SOURCE_DIR}/cmake/Pdfium.cmake)
find_package(PkgConfig REQUIRED)
pkg_check_modules(SPOOL_SECCOMP REQUIRED IMPORTED_TARGET libseccomp)

# A library of its own, so that a stand-in worker can try the same walls.
add_library(spool_sandbox STATIC sandbox.cpp)
spool_target(spool_sandbox)
target_link_libraries(spool_sandbox PUBLIC spool_os PRIVATE PkgConfig::SPOOL_SECCOMP)

file(GLOB sources CONFIGURE_DEPENDS draw/*.cpp layout/*.cpp pdfium/*.cpp text/*.cpp)
add_executable(spool_worker main.cpp memory.cpp process.cpp server.cpp small_pool.cpp ${sources})
spool_target(spool_worker)
target_link_libraries(spool_worker PRIVATE spool_image spool_protocol spool_sandbox ${CMAKE_DL_LIBS})
set_target_properties(spool_worker PROPERTIES OUTPUT_NAME spool-worker
                      RUNTIME_OUTPUT_DIRECTORY "$<1:${SPOOL_BUILD_WORKER_DIR}>") # No folder for each config.
if(SPOOL_SANITIZE)
  target_compile_definitions(spool_worker PRIVATE SPOOL_SANITIZED)
endif()
