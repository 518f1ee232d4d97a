if(NOT WIN32)
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(SPOOL_CODECS REQUIRED IMPORTED_TARGET libisal libdeflate libjpeg libwebp libtiff-4)
  pkg_check_modules(SPOOL_HIGHWAY REQUIRED libhwy)
endif()

add_library(spool_image STATIC buffer.cpp damage.cpp deflater.cpp encoder.cpp jpeg.cpp pack.cpp
            png.cpp pnm.cpp row_kernels.cpp tiff.cpp webp.cpp)
spool_target(spool_image)
target_link_libraries(spool_image PRIVATE PkgConfig::SPOOL_CODECS)
# Highway's headers alone: see row_kernels.cpp. That file includes itself, so it is never joined.
target_include_directories(spool_image SYSTEM PRIVATE ${SPOOL_HIGHWAY_INCLUDE_DIRS})
set_source_files_properties(row_kernels.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
                            COMPILE_OPTIONS -O2 COMPILE_DEFINITIONS HWY_IS_DEBUG_BUILD=0)
