add_library(spool_c SHARED arguments.cpp callbacks.cpp cancel.cpp dispatcher.cpp executor.cpp
            float_traps.cpp promise.cpp signals.cpp status.cpp task.cpp)
add_library(spool::c ALIAS spool_c)
spool_target(spool_c)
target_include_directories(spool_c PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_definitions(spool_c PRIVATE SPOOL_VERSION="${PROJECT_VERSION}")
target_link_libraries(spool_c PRIVATE spool_core)
# The soname never changes. The files are small and share their headers, so they compile as one.
# A project in plain C may link it.
set_target_properties(spool_c PROPERTIES OUTPUT_NAME spool SOVERSION 1 UNITY_BUILD ON
                      UNITY_BUILD_BATCH_SIZE 0 INTERFACE_COMPILE_FEATURES ""
                      LIBRARY_OUTPUT_DIRECTORY "$<1:${PROJECT_BINARY_DIR}/lib>")

file(READ libspool.map exports)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS libspool.map)
if(SPOOL_PDF)
  target_sources(spool_c PRIVATE pdf_batch.cpp pdf_options.cpp pdf_renderer.cpp pdf_results.cpp)
  target_sources(spool_c PRIVATE desktop/print.cpp desktop/values.cpp desktop/view.cpp)
  # Keeps the macros of <windows.h> from the rest.
  set_source_files_properties(desktop/print.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION "${WIN32}")
  target_compile_definitions(spool_c PRIVATE SPOOL_WITH_PDF)
  target_link_libraries(spool_c PRIVATE spool_pdf $<$<PLATFORM_ID:Windows>:gdi32>)
else()
  string(REGEX REPLACE " *spool_pdf_[a-z_]+;\n" "" exports "${exports}")
endif()

if(WIN32)
  # The same list, as a module definition file. With one, nothing else is exported.
  string(REGEX MATCHALL "\n +spool_[a-z0-9_]+" names "${exports}")
  string(JOIN "" names ${names})
  file(CONFIGURE OUTPUT spool.def CONTENT "LIBRARY spool.dll\nEXPORTS${names}\n" @ONLY)
  target_sources(spool_c PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/spool.def)
  set_target_properties(spool_c PROPERTIES PREFIX "")
  return()
endif()

set(version_script ${CMAKE_CURRENT_BINARY_DIR}/libspool.map)
file(CONFIGURE OUTPUT ${version_script} CONTENT "${exports}" @ONLY)
set_target_properties(spool_c PROPERTIES LINK_DEPENDS ${version_script})
# nodelete: a thread's error message and the shared executor's callbacks may outlive a dlclose.
target_link_options(spool_c PRIVATE LINKER:--version-script=${version_script} LINKER:-z,nodelete
                    LINKER:--no-undefined-version)
if(NOT SPOOL_SANITIZE)
  target_link_options(spool_c PRIVATE LINKER:-z,defs)
  if(SPOOL_TESTS)
    target_compile_options(spool_c PRIVATE -g)  # For scripts/check-abi, which reads the types.
  endif()
endif()
