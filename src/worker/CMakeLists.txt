include(${PROJECT_SOURCE_DIR}/cmake/Pdfium.cmake)

add_subdirectory(layout)

file(GLOB sources CONFIGURE_DEPENDS draw/*.cpp fonts/*.cpp pdfium/*.cpp text/*.cpp)
add_executable(spool_worker main.cpp server.cpp ${sources})
spool_target(spool_worker)
find_path(SPOOL_STB_INCLUDE_DIR stb_truetype.h PATH_SUFFIXES stb REQUIRED)
target_include_directories(spool_worker SYSTEM PRIVATE ${SPOOL_STB_INCLUDE_DIR})
target_link_libraries(spool_worker PRIVATE spool_image spool_layout spool_protocol spool_os_sandbox spool_os_worker)
set_target_properties(spool_worker PROPERTIES OUTPUT_NAME spool-worker
                      RUNTIME_OUTPUT_DIRECTORY "$<1:${SPOOL_BUILD_WORKER_DIR}>") # No folder for each config.
