# The renderer's libraries for Windows, under the names that their packages have on Linux.

enable_language(RC)
if(NOT SPOOL_PROGRAMS)
  # The renderer's library needs only these headers. /usr/include must stay off the search path.
  set(SPOOL_XXHASH_INCLUDE_DIR ${PROJECT_BINARY_DIR}/headers)
  set(SPOOL_JSON_INCLUDE_DIR ${SPOOL_XXHASH_INCLUDE_DIR})
  set(SPOOL_HIGHWAY_INCLUDE_DIRS ${SPOOL_XXHASH_INCLUDE_DIR})
  file(COPY /usr/include/xxhash.h /usr/include/nlohmann /usr/include/hwy
       DESTINATION ${SPOOL_XXHASH_INCLUDE_DIR})
  return()
endif()

set(SPOOL_WINDOWS_LIBRARIES ${PROJECT_SOURCE_DIR}/build/windows-libraries CACHE PATH
    "Where the libraries for Windows are kept")
set(gathered ${SPOOL_WINDOWS_LIBRARIES})
execute_process(COMMAND ${PROJECT_SOURCE_DIR}/scripts/windows-dependencies ${gathered}
                COMMAND_ERROR_IS_FATAL ANY)
set(SPOOL_QPDF ${gathered}/qpdf CACHE PATH "")
execute_process(COMMAND flock ${gathered}.lock ${PROJECT_SOURCE_DIR}/scripts/build-qpdf ${gathered}/qpdf
                        ${CMAKE_CURRENT_LIST_DIR}/toolchains/win64.cmake ${gathered}/include
                COMMAND_ERROR_IS_FATAL ANY)

set(SPOOL_XXHASH_INCLUDE_DIR ${gathered}/include)
set(SPOOL_JSON_INCLUDE_DIR ${gathered}/include)
set(SPOOL_STB_INCLUDE_DIR ${gathered}/include)
set(SPOOL_HIGHWAY_INCLUDE_DIRS ${gathered}/include)

function(spool_import name)
  add_library(${name} INTERFACE IMPORTED)
  target_include_directories(${name} INTERFACE ${gathered}/include)
  list(TRANSFORM ARGN PREPEND ${gathered}/lib/)
  target_link_libraries(${name} INTERFACE ${ARGN})
endfunction()

spool_import(PkgConfig::SPOOL_CODECS libisal.a libdeflate.a libjpeg.a libwebp.a libtiff.a)
spool_import(PkgConfig::SPOOL_QPDF_CODECS libz.a libjpeg.a)
spool_import(PkgConfig::SPOOL_UNICODE libfribidi.dll.a libutf8proc.a)
target_compile_definitions(PkgConfig::SPOOL_UNICODE INTERFACE UTF8PROC_STATIC)
spool_import(fmt::fmt-header-only)
target_compile_definitions(fmt::fmt-header-only INTERFACE FMT_HEADER_ONLY)

file(GLOB dlls ${gathered}/bin/*.dll)
file(COPY ${dlls} DESTINATION ${SPOOL_BUILD_WORKER_DIR})
install(FILES ${dlls} DESTINATION ${SPOOL_WORKER_SUBDIR})
install(DIRECTORY ${gathered}/licenses DESTINATION ${SPOOL_WORKER_SUBDIR})
