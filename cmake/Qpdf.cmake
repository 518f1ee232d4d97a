# qpdf, the worker's object parser, as the target spool_qpdf. Its licence goes beside the worker.

set(SPOOL_QPDF "" CACHE PATH "A folder that scripts/build-qpdf made, to use instead of the system's qpdf")
add_library(spool_qpdf INTERFACE)

# These are linked as objects, since nothing of ours refers to them. Each says why it is needed.
set(crypto ${PROJECT_SOURCE_DIR}/src/worker/objects/crypto)
add_library(spool_qpdf_crypto OBJECT ${crypto}/padding.cpp)
spool_target(spool_qpdf_crypto)
target_link_libraries(spool_qpdf_crypto PRIVATE spool_libqpdf)
add_library(spool_libqpdf INTERFACE)
target_link_libraries(spool_qpdf INTERFACE spool_qpdf_crypto $<TARGET_OBJECTS:spool_qpdf_crypto>
                      spool_libqpdf)

if(NOT WIN32)
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(SPOOL_QPDF_CODECS REQUIRED IMPORTED_TARGET zlib libjpeg)
endif()

# As C++20, Clang rejects a defaulted destructor in qpdf 11.3's JSON.hh, because it instantiates
# vector<JSON> while JSON is incomplete. A copy with an empty body is found first.
function(spool_mend_qpdf_header folder)
  file(READ ${folder}/qpdf/JSON.hh header)
  string(REPLACE "~JSON_array() = default;" "~JSON_array() {}" mended "${header}")
  if(CMAKE_CXX_COMPILER_ID MATCHES "Clang" AND NOT mended STREQUAL header)
    set(copy ${PROJECT_BINARY_DIR}/qpdf-include)
    file(CONFIGURE OUTPUT ${copy}/qpdf/JSON.hh CONTENT "${mended}" @ONLY)
    target_include_directories(spool_libqpdf SYSTEM INTERFACE ${copy})
  endif()
endfunction()

if(SPOOL_QPDF)
  spool_mend_qpdf_header(${SPOOL_QPDF}/include)
  target_include_directories(spool_libqpdf SYSTEM INTERFACE ${SPOOL_QPDF}/include)
  target_link_libraries(spool_libqpdf INTERFACE ${SPOOL_QPDF}/libqpdf.a PkgConfig::SPOOL_QPDF_CODECS)
  target_compile_definitions(spool_libqpdf INTERFACE POINTERHOLDER_TRANSITION=4)
  file(COPY ${SPOOL_QPDF}/licenses/ DESTINATION ${SPOOL_BUILD_WORKER_DIR}/licenses/qpdf)
  return()
endif()

pkg_check_modules(SPOOL_LIBQPDF REQUIRED IMPORTED_TARGET libqpdf>=10.6)
pkg_check_modules(SPOOL_NETTLE REQUIRED IMPORTED_TARGET nettle)
spool_mend_qpdf_header(${SPOOL_LIBQPDF_INCLUDEDIR})
if(SPOOL_LIBQPDF_VERSION VERSION_GREATER_EQUAL 11)
  target_compile_definitions(spool_libqpdf INTERFACE POINTERHOLDER_TRANSITION=4)
endif()

target_sources(spool_qpdf_crypto PRIVATE ${crypto}/nettle.cpp)
target_link_libraries(spool_qpdf_crypto PUBLIC PkgConfig::SPOOL_NETTLE)

# Only the static library can be had without the TLS library that the shared one loads.
set(archive ${SPOOL_LIBQPDF_LIBDIR}/libqpdf.a)
if(NOT EXISTS ${archive})
  message(STATUS "There is no ${archive}. With the shared qpdf, workers start more slowly.")
  target_link_libraries(spool_libqpdf INTERFACE PkgConfig::SPOOL_LIBQPDF)
  return()
endif()
target_include_directories(spool_libqpdf SYSTEM INTERFACE ${SPOOL_LIBQPDF_INCLUDE_DIRS})
target_link_libraries(spool_libqpdf INTERFACE ${archive} PkgConfig::SPOOL_QPDF_CODECS)

set(share ${SPOOL_LIBQPDF_PREFIX}/share)
file(GLOB licenses ${share}/doc/libqpdf-dev/copyright ${share}/common-licenses/Apache-2.0
                   ${share}/licenses/qpdf*/*)
foreach(license IN LISTS licenses)
  cmake_path(GET license FILENAME name)
  configure_file(${license} ${SPOOL_BUILD_WORKER_DIR}/licenses/qpdf/${name} COPYONLY)
endforeach()
