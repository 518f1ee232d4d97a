file(GLOB sources CONFIGURE_DEPENDS api/*.cpp supervise/*.cpp schedule/*.cpp source/*.cpp wire/*.cpp)
add_library(spool_pdf STATIC ${sources})
add_library(spool::pdf ALIAS spool_pdf)
spool_target(spool_pdf)
target_link_libraries(spool_pdf PUBLIC spool_core PRIVATE spool_os spool_protocol ${CMAKE_DL_LIBS})
target_compile_definitions(spool_pdf PRIVATE SPOOL_WORKER_SUBDIR="${SPOOL_WORKER_SUBDIR}")
# Whatever links the library needs the worker at run time. The sanitizer presets borrow one.
if(TARGET spool_worker AND NOT SPOOL_SANITIZE)
  add_dependencies(spool_pdf spool_worker)
endif()

add_subdirectory(batch)
