file(GLOB sources CONFIGURE_DEPENDS api/*.cpp options/*.cpp supervise/*.cpp schedule/*.cpp
     source/*.cpp wire/*.cpp view/*.cpp print/*.cpp)
add_library(spool_pdf STATIC ${sources})
add_library(spool::pdf ALIAS spool_pdf)
spool_target(spool_pdf)
target_link_libraries(spool_pdf PUBLIC spool_core PRIVATE spool_os spool_protocol ${CMAKE_DL_LIBS})
target_compile_definitions(spool_pdf PRIVATE SPOOL_WORKER_SUBDIR="${SPOOL_WORKER_SUBDIR}")
# These are headers alone, so programs that link the library need not have them.
find_path(SPOOL_XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
find_path(SPOOL_JSON_INCLUDE_DIR nlohmann/json.hpp REQUIRED)
target_include_directories(spool_pdf SYSTEM PRIVATE
  ${SPOOL_XXHASH_INCLUDE_DIR} ${SPOOL_JSON_INCLUDE_DIR})
# Whatever links the library needs the worker at run time. The sanitizer presets borrow one.
if(TARGET spool_worker AND NOT SPOOL_SANITIZE)
  add_dependencies(spool_pdf spool_worker)
endif()

add_subdirectory(batch)
