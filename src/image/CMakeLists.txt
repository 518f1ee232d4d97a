if(NOT WIN32)
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(SPOOL_CODECS REQUIRED IMPORTED_TARGET libisal libdeflate libjpeg libwebp libtiff-4)
endif()

add_library(spool_image STATIC buffer.cpp damage/codecs.cpp damage/inflate.cpp damage/jpeg.cpp
            deflater.cpp encoder.cpp ink.cpp jpeg/jpeg.cpp
            jpeg/reader.cpp jpeg/scan.cpp pack.cpp png.cpp pnm.cpp row_kernels.cpp tiff.cpp webp.cpp)
spool_target(spool_image)
target_link_libraries(spool_image PRIVATE PkgConfig::SPOOL_CODECS)
spool_add_kernels(spool_image jpeg/scan.cpp row_kernels.cpp)
