include(${PROJECT_SOURCE_DIR}/cmake/Pdfium.cmake)
include(${PROJECT_SOURCE_DIR}/cmake/Qpdf.cmake)

add_subdirectory(layout)

# A library of its own, so that tests can read pages in their own process.
file(GLOB sources CONFIGURE_DEPENDS draw/*.cpp draw/appearances/*.cpp
     embedded/*.cpp forms/*.cpp parts/*.cpp file/*.cpp fonts/*.cpp images/*.cpp
     images/parse/*.cpp objects/*.cpp paint/*.cpp pdfium/*.cpp text/*.cpp text/page/*.cpp)
add_library(spool_pages STATIC ${sources})
spool_target(spool_pages)
spool_add_kernels(spool_pages images/kernels.cpp)
# images/ repeats PDFium's arithmetic to the last bit.
target_compile_options(spool_pages PRIVATE -ffp-contract=off)
find_path(SPOOL_STB_INCLUDE_DIR stb_truetype.h PATH_SUFFIXES stb REQUIRED)
target_include_directories(spool_pages SYSTEM PRIVATE ${SPOOL_STB_INCLUDE_DIR})
target_link_libraries(spool_pages PUBLIC spool_image spool_layout spool_protocol spool_qpdf
                      PRIVATE PkgConfig::SPOOL_UNICODE)

add_executable(spool_worker content.cpp glyph_name_cache.cpp main.cpp server.cpp)
spool_target(spool_worker)
# For glyph_name_cache.cpp. With a linker that cannot export these, the worker is only slower.
include(CheckLinkerFlag)
set(exports LINKER:--export-dynamic-symbol=FT_Get_Name_Index,--export-dynamic-symbol=FT_Done_Face)
if(NOT WIN32)
  check_linker_flag(CXX ${exports} SPOOL_EXPORTS_SYMBOLS)
endif()
if(SPOOL_EXPORTS_SYMBOLS)
  target_link_options(spool_worker PRIVATE ${exports})
endif()
spool_add_manifest(spool_worker)
target_link_libraries(spool_worker PRIVATE spool_pages spool_os_sandbox spool_os_worker)
set_target_properties(spool_worker PROPERTIES OUTPUT_NAME spool-worker
                      RUNTIME_OUTPUT_DIRECTORY "$<1:${SPOOL_BUILD_WORKER_DIR}>") # No folder for each config.
